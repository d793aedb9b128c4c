"""Still pictures. Beside its own, each takes the options of docs/chart.md: size, ratio, theme, format, title..."""

import ctypes
from collections.abc import Iterable, Mapping
from ctypes import c_size_t, c_void_p
from typing import Any

import numpy as np

from .._library import Buffer, InputError, call, text
from . import _native
from ._image import Image
from ._tables import numbers_of, table_of
from ._times import holds_times, times_of


def candles(
    data: Any = None,
    *,
    time: Any = None,
    open: Any = None,
    high: Any = None,
    low: Any = None,
    close: Any = None,
    volume: Any = None,
    **options: Any,
) -> Image:
    """Draws a DataFrame, a mapping of columns, a list of records, an array of rows, or columns given one by one."""
    if isinstance(volume, bool):
        options["show_volume"], volume = volume, None
    table = table_of(data, time=time, open=open, high=high, low=low, close=close, volume=volume)
    native = _native.options_of(**options)
    native.is_numbered = table.is_numbered
    rows = table.candles
    return _native.draw("chart_candles", c_void_p(rows.ctypes.data), c_size_t(len(rows)), options=native)


def batch(tables: Iterable[Any] | Mapping[Any, Any], *, device: str = "auto", **options: Any) -> list[Image]:
    """Draws many tables on every core, or on a GPU. The keys of a mapping are their titles."""
    titled = tables.items() if isinstance(tables, Mapping) else ((None, data) for data in tables)
    read = [(text(title), table_of(data)) for title, data in titled]
    native = _native.options_of(**options)
    native.is_numbered = any(table.is_numbered for _, table in read)
    lists = (_native.CandleList * len(read))(
        *(_native.CandleList(table.candles.ctypes.data, len(table.candles), title) for title, table in read)
    )
    buffers = (Buffer * len(read))()
    call("chart_batch", lists, c_size_t(len(read)), ctypes.byref(native), text(device), buffers)
    return [_native.image_of(buffer, native) for buffer in buffers]


def _named_series(y: Any) -> list[tuple[Any, Any]]:
    if isinstance(y, Mapping):
        return list(y.items())
    if hasattr(y, "columns"):
        return [(name, y[name]) for name in y.columns]
    values = numbers_of(y, "y")
    return [(None, column) for column in values.T] if values.ndim == 2 else [(getattr(y, "name", None), values)]


def lines(y: Any, x: Any = None, *, mark: str = "line", **options: Any) -> Image:
    """Draws an array, the columns of a table, or a mapping of names to arrays. `x` is by default a table's index."""
    if x is None and hasattr(y, "iloc"):
        x = y.index
    if x is not None and np.ndim(x) != 1:
        raise InputError(f"x has the shape {np.shape(x)}, and must be a row")
    if getattr(getattr(x, "dtype", None), "kind", None) == "m":
        x = np.asarray(x) / np.timedelta64(1, "s")
        options.setdefault("x_scale", "elapsed")
    if x is not None and holds_times(x):
        x = times_of(x).for_labels() / 1e9
        options.setdefault("x_scale", "time")
    places = None if x is None else numbers_of(x, "x")
    named = [(name, numbers_of(values, "y" if name is None else repr(name))) for name, values in _named_series(y)]
    for _, values in named:
        if values.ndim != 1 or (places is not None and places.shape != values.shape):
            raise InputError(f"y has the shape {values.shape}, and must be a row as long as x")
    across = None if places is None else places.ctypes.data
    series = (_native.Series * len(named))(
        *(_native.Series(text(name), text(mark), across, values.ctypes.data, len(values)) for name, values in named)
    )
    return _native.draw("chart_plot", series, c_size_t(len(named)), options=_native.options_of(**options))


def scatter(x: Any, y: Any, **options: Any) -> Image:
    return lines(y, x, mark="points", **options)


def heat_map(
    values: Any, *, extent: tuple[float, float, float, float] | None = None, unit: str | None = None, **options: Any
) -> Image:
    """Draws a matrix with its first row at the bottom. `extent` is its left, right, bottom and top."""
    cells = numbers_of(values, "the values", "f4")
    if cells.ndim != 2 or (extent is not None and len(extent) != 4):
        raise InputError(f"a heat map needs a matrix and an extent of four numbers, and has {cells.shape} and {extent}")
    edges = None if extent is None else (ctypes.c_double * 4)(*extent)
    return _native.draw(
        "chart_heat_map",
        c_void_p(cells.ctypes.data),
        *map(c_size_t, cells.shape),
        edges,
        text(unit),
        options=_native.options_of(**options),
    )
