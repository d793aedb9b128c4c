"""Tables of prices, in all the forms that Python holds them in, as the library's candles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._library import InputError
from ._times import holds_times, on_days, times_of

_PRICES = ("open", "high", "low", "close")
_CANDLE = np.dtype([("time", "i8"), *((name, "f8") for name in (*_PRICES, "volume"))])
# The first that a table has counts.
_NAMES = {
    "time": ("datetime", "timestamp", "date", "time", "open_time", "start", "t"),
    "open": ("open", "o"),
    "high": ("high", "h"),
    "low": ("low", "l"),
    "close": ("close", "last", "price", "adj close", "c"),
    "volume": ("volume", "vol", "v"),
}
_LEAST_EPOCH = 1e8


@dataclass(frozen=True)
class Table:
    candles: Any  # oldest first, on the clock of the labels
    is_numbered: bool = False  # it came without times
    offset_ns: int = 0  # of that clock from UTC


def numbers_of(values: Any, name: str, kind: str = "f8") -> Any:
    try:
        # pandas' own missing value is no NaN.
        is_pandas = hasattr(values, "iloc") and not isinstance(getattr(values, "dtype", None), np.dtype)
        array = values.to_numpy(dtype=kind, na_value=np.nan) if is_pandas else values
        if np.iscomplexobj(array):
            raise TypeError("they are complex")
        return np.ascontiguousarray(array.astype(kind).filled(np.nan) if np.ma.is_masked(array) else array, dtype=kind)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers: {error}") from error


def _by_name(names: Sequence[Any], table: Any) -> dict[str, Any]:
    """A name may have several levels, as yfinance's have."""

    def matching(wanted: str) -> list[Any]:
        return [name for name in names if wanted in _spellings(name)]

    found = {}
    for role, known in _NAMES.items():
        matches: list[Any] = next(filter(None, map(matching, known)), [])
        if len(matches) > 1:
            raise InputError(f"the table has several columns for the {role}: {matches[:4]}; choose one symbol")
        if matches:
            found[role] = table[matches[0]]
            if matches == matching("date") and matching("time"):
                found[role] = on_days(found[role], table[matching("time")[0]])
    if "close" not in found:
        raise InputError(f"the table has no column named close, only {list(names)[:12]}")
    return found


def _spellings(name: Any) -> list[str]:
    if not isinstance(name, tuple):
        return [str(name).strip("<> \t\ufeff").lower()]
    # A level of one letter is a ticker.
    return [str(level).strip().lower() for level in name if len(str(level)) > 1]


def _by_place(array: Any) -> dict[str, Any]:
    if array.ndim == 1:
        return {"close": array}
    if array.ndim != 2 or not 4 <= array.shape[1] <= 6:
        raise InputError(f"an array of shape {array.shape} is not rows of [time,] open, high, low, close[, volume]")
    first = array[:, 0]
    has_time = array.shape[1] == 6 or (array.shape[1] == 5 and (holds_times(first) or _are_epochs(first, array[:, 1])))
    return dict(zip(tuple(_NAMES)[0 if has_time else 1 :], array.T, strict=False))


def _are_epochs(first: Any, second: Any) -> bool:
    """An open is never above the high beside it."""
    times, prices = numbers_of(first, "the times"), numbers_of(second, "the prices")
    return bool(np.all((times > _LEAST_EPOCH) & (times > prices)))


def _columns_of(data: Any) -> dict[str, Any]:
    if data is None:
        return {}
    if isinstance(data, Mapping):
        return _by_name(list(data), data)
    if hasattr(data, "columns") or hasattr(data, "iloc"):
        columns = _by_name(list(data.columns), data) if hasattr(data, "columns") else {"close": data}
        index = getattr(data, "index", None)
        is_time = index is not None and (holds_times(index) or type(index).__name__ == "PeriodIndex")
        if is_time or ("time" not in columns and str(getattr(index, "name", "")).lower() in _NAMES["time"]):
            columns["time"] = index
        return columns
    if isinstance(data, Sequence) and data and isinstance(data[0], Mapping):
        return _columns_of({name: [row.get(name) for row in data] for name in data[0]})
    if isinstance(data, str | bytes):
        raise InputError("give a table, and not the name of a file; `warpglass chart FILE` reads files")
    array = np.asarray(data)
    return _by_name(array.dtype.names, array) if array.dtype.names else _by_place(array)


def table_of(data: Any, **given: Any) -> Table:
    columns = _columns_of(data) | {role: values for role, values in given.items() if values is not None}
    if "close" not in columns:
        raise InputError("a chart of candles needs a table, or at least close=")
    times = times_of(columns.pop("time")) if "time" in columns else None
    arrays = {role: numbers_of(values, role) for role, values in columns.items()}
    close = arrays["close"]
    arrays["time"] = times.for_labels() if times else np.arange(close.size)
    for role, array in arrays.items():
        if array.shape != (close.size,):
            raise InputError(f"{role} has the shape {array.shape}, and must be a row of {close.size} like the close")

    candles = np.empty(close.size, _CANDLE)
    start = arrays.get("open", close)
    candles["time"], candles["open"], candles["close"] = arrays["time"], start, close
    candles["high"] = arrays["high"] if "high" in arrays else np.maximum(start, close)
    candles["low"] = arrays["low"] if "low" in arrays else np.minimum(start, close)
    candles["volume"] = arrays.get("volume", np.nan)
    only_close = np.isnan(candles["open"]) & np.isnan(candles["high"]) & np.isnan(candles["low"])
    for role in ("open", "high", "low") if only_close.any() else ():
        candles[role][only_close] = close[only_close]
    if np.any(candles["time"][1:] < candles["time"][:-1]):
        candles = candles[np.argsort(candles["time"], kind="stable")]
    return Table(candles, times is None, times.newest_offset() if times else 0)
