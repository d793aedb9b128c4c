"""The structs and functions of warpglass/chart.h."""

import ctypes
import operator
from collections.abc import Iterable
from ctypes import c_char_p, c_double, c_int32, c_size_t, c_void_p
from typing import Any

from .._library import Buffer, InputError, call, text
from ._image import Image

_AXIS_TEXTS = ("x_scale", "x_label", "x_unit", "y_scale", "y_label", "y_unit")
_USUAL_SIZE = (1400, 600)


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("width", c_int32),
        ("height", c_int32),
        ("ratio", c_double),
        *((name, c_char_p) for name in ("theme", "format", "title", "subtitle", "indicators")),
        ("last", c_double),
        *((name, c_int32) for name in ("hides_volume", "is_numbered", "utc_offset_s")),
        *((name, c_char_p) for name in _AXIS_TEXTS),
    )


class CandleList(ctypes.Structure):
    _fields_ = (("candles", c_void_p), ("count", c_size_t), ("title", c_char_p))


class Series(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("mark", c_char_p), ("x", c_void_p), ("y", c_void_p), ("count", c_size_t))


class ServerOptions(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("address", c_char_p), ("port", c_int32), ("allowed_hosts", c_char_p))


def indicator_names(indicators: str | Iterable[str]) -> list[str]:
    return [name for name in (indicators.split(",") if isinstance(indicators, str) else indicators) if name]


def options_of(
    *,
    size: tuple[int, int] = _USUAL_SIZE,
    ratio: float = 1,
    theme: str = "dark",
    format: str = "webp",
    title: str | None = None,
    subtitle: str | None = None,
    indicators: str | Iterable[str] = (),
    last: float | None = None,
    show_volume: bool = True,
    **axes: str | None,
) -> Options:
    """The options that every picture takes as keywords."""
    if unknown := axes.keys() - _AXIS_TEXTS:
        raise TypeError(f"a chart has no option {min(unknown)!r}")
    width, height = map(operator.index, size)
    # The library takes 0 for its default, and ctypes would cut a huge number down to a small one.
    if not (0 < width < 2**31 and 0 < height < 2**31 and ratio > 0):
        raise InputError(f"a chart cannot be {width} x {height} at a ratio of {ratio}")
    texts = {"theme": theme, "format": format, "title": title, "subtitle": subtitle, **axes}
    return Options(
        size=ctypes.sizeof(Options),
        width=width,
        height=height,
        ratio=ratio,
        indicators=text(",".join(indicator_names(indicators))),
        last=last or 0,
        hides_volume=not show_volume,
        **{name: text(value) for name, value in texts.items()},
    )


def image_of(buffer: Buffer, options: Options) -> Image:
    image = Image(buffer.take())
    image.width = options.width
    return image


def draw(name: str, *arguments: Any, options: Options) -> Image:
    buffer = Buffer()
    call(name, *arguments, ctypes.byref(options), ctypes.byref(buffer))
    return image_of(buffer, options)
