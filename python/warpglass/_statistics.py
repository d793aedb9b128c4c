"""The statistics of a recording's ranges and counters."""

import ctypes
import dataclasses
from ctypes import POINTER, c_char_p, c_double, c_int64, c_size_t
from typing import Any

from . import _library


@dataclasses.dataclass(frozen=True)
class RangeStatistics:
    """Of the ranges of one name within the same enclosing ones."""

    name: str
    #: The enclosing names and its own: "step/forward".
    path: str
    depth: int
    count: int
    total_ns: int
    #: In no range within it.
    self_ns: int
    #: Of the work that was launched within it.
    device_ns: int
    mean_ns: int
    min_ns: int
    median_ns: int
    p95_ns: int
    p99_ns: int
    max_ns: int


@dataclasses.dataclass(frozen=True)
class CounterStatistics:
    """Of the finite values that `log` was given under one name."""

    name: str
    count: int
    total: float
    mean: float
    min: float
    median: float
    p95: float
    p99: float
    max: float
    last: float


@dataclasses.dataclass(frozen=True)
class Statistics:
    #: By path, each after the one that encloses it.
    ranges: dict[str, RangeStatistics]
    counters: dict[str, CounterStatistics]


def _list_of(row: Any) -> Any:
    """The classes above have the members of their C structs, in order."""
    types: dict[object, Any] = {str: c_char_p, int: c_int64, float: c_double}
    fields = [(field.name, types[field.type]) for field in dataclasses.fields(row)]
    return POINTER(POINTER(type(row.__name__, (ctypes.Structure,), {"_fields_": fields})))


class _NativeStatistics(ctypes.Structure):
    _fields_ = (
        ("ranges", _list_of(RangeStatistics)),
        ("range_count", c_size_t),
        ("counters", _list_of(CounterStatistics)),
        ("counter_count", c_size_t),
    )


def _values_of(native: Any) -> list[Any]:
    values = (getattr(native, name) for name, _ in native._fields_)
    return [value.decode(errors="replace") if isinstance(value, bytes) else value for value in values]


def statistics_of(recording: ctypes.c_void_p) -> Statistics:
    made = POINTER(_NativeStatistics)()
    _library.call("recording_statistics", recording, ctypes.byref(made))
    try:
        found = made.contents
        ranges = (RangeStatistics(*_values_of(each.contents)) for each in found.ranges[: found.range_count])
        counters = (CounterStatistics(*_values_of(each.contents)) for each in found.counters[: found.counter_count])
        return Statistics({each.path: each for each in ranges}, {each.name: each for each in counters})
    finally:
        _library.load().warpglass_statistics_free(made)
