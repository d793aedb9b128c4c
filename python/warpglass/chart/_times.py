"""Times in all the forms that Python holds them in, as nanoseconds since 1970."""

import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._library import InputError

_SECOND = 10**9
# Of int64 nanoseconds, less a margin.
_MOST_SECONDS = 9e9


@dataclass(frozen=True)
class Times:
    utc: Any
    #: What the clocks of their zone showed, as if that were UTC. Times without a zone are taken as UTC.
    local: Any

    def for_labels(self) -> Any:
        """The local times, unless the clocks went back among them. Then all are in the zone of the newest."""
        if self.local is self.utc or len(self.utc) == 0:
            return self.utc
        order = np.argsort(self.utc, kind="stable")
        goes_back = np.any((np.diff(self.local[order]) <= 0) & (np.diff(self.utc[order]) > 0))
        return self.utc + self.newest_offset() if goes_back else self.local

    def newest_offset(self) -> int:
        if len(self.utc) == 0:
            return 0
        newest = np.argmax(self.utc)
        return int(self.local[newest] - self.utc[newest])


def holds_times(values: Any) -> bool:
    if getattr(getattr(values, "dtype", None), "kind", None) == "M":
        return True
    return len(values) > 0 and isinstance(next(iter(values)), datetime.date | np.datetime64)


def _from_datetime64(values: Any) -> Any:
    if np.isnat(values).any():
        raise InputError(f"time {np.argmax(np.isnat(values))} is missing")
    if values.dtype != "datetime64[ns]" and np.any(np.abs(values.astype("datetime64[s]").view("i8")) > _MOST_SECONDS):
        raise InputError("a time is outside the years 1685 to 2255")
    return values.astype("datetime64[ns]", copy=False).view("i8")


def _from_packed_days(values: Any) -> Any:
    """None unless all are dates written as 20240102. As seconds, those would lie in the summer of 1970."""
    if len(values) == 0 or not np.all((values >= 18_000_101) & (values <= 22_001_231) & (values % 1 == 0)):
        return None
    try:
        days = [datetime.date(day // 10_000, day // 100 % 100, day % 100) for day in map(int, values)]
    except ValueError:
        return None
    return _from_datetime64(np.array(days, dtype="datetime64[D]"))


def _from_epoch(values: Any) -> Any:
    """Seconds, milliseconds, microseconds or nanoseconds, told apart by their size."""
    if (days := _from_packed_days(values)) is not None:
        return days
    largest = float(np.abs(values).max(initial=0))
    unit = next((unit for unit in (_SECOND, 10**6, 10**3, 1) if largest * unit <= _MOST_SECONDS * _SECOND), None)
    if unit is None:
        raise InputError(f"{largest} is not a time")
    whole = np.floor(values) if values.dtype.kind == "f" else values
    return whole.astype("i8") * unit + np.rint((values - whole) * float(unit)).astype("i8")


def _moment(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return datetime.datetime.fromisoformat(value.replace("Z", "+00:00"))
    except ValueError:
        raise InputError(f"{value!r} is not a time in ISO 8601; convert it with pandas.to_datetime") from None


def _from_objects(values: Any) -> Times:
    moments = [_moment(value) for value in values.tolist()]
    if all(isinstance(moment, int | float) for moment in moments):
        return times_of(np.array(moments))
    offsets = [moment.utcoffset() if getattr(moment, "tzinfo", None) else None for moment in moments]
    naive = [moment.replace(tzinfo=None) if getattr(moment, "tzinfo", None) else moment for moment in moments]
    try:
        local = _from_datetime64(np.array(naive, dtype="datetime64[us]"))
    except (TypeError, ValueError) as error:
        raise InputError(f"the times cannot be read: {error}") from error
    return Times(local - np.array([int(each.total_seconds()) * _SECOND if each else 0 for each in offsets]), local)


def times_of(values: Any) -> Times:
    # pandas would hand a zoned column over as one object for each row.
    if getattr(getattr(values, "dtype", None), "tz", None) is not None:
        zoned = getattr(values, "dt", values)
        utc, local = np.asarray(zoned.tz_convert(None)), np.asarray(zoned.tz_localize(None))
        return Times(_from_datetime64(utc), _from_datetime64(local))
    array = np.asarray(values.to_timestamp() if type(values).__name__ == "PeriodIndex" else values)
    if array.dtype.kind not in "Miuf":
        return _from_objects(array)
    times = _from_datetime64(array) if array.dtype.kind == "M" else _from_epoch(array)
    return Times(times, times)


def _nanoseconds_into_day(clock: Any) -> int:
    """Of "9:30", "09:30:00.5", 93000 or a datetime.time."""
    text = str(clock)
    if text.isdigit():
        text = f"{int(text) // 10_000}:{int(text) // 100 % 100}:{int(text) % 100}"
    hours, minutes, seconds, *_ = *map(float, text.split(":")), 0
    if not (0 <= hours < 24 and 0 <= minutes < 60 and 0 <= seconds < 61):
        raise ValueError(f"{clock!r} is not a time of day")
    return round((3600 * hours + 60 * minutes + seconds) * _SECOND)


def on_days(days: Any, clocks: Any) -> Any:
    """The times of a table that has a column of dates, and another of times of day or of whole times."""
    local = times_of(days).local
    if np.any(local % (86_400 * _SECOND)):
        return days
    try:
        into_day = np.array([_nanoseconds_into_day(clock) for clock in np.asarray(clocks).tolist()], dtype="i8")
    except ValueError:
        return clocks
    return (local + into_day).view("datetime64[ns]")
