"""Ranges, marks and logged values."""

import atexit
import contextlib
import functools
import os
import time
from collections.abc import Callable, Mapping
from typing import ParamSpec, SupportsFloat, TypeVar

from . import _readback, _recorder

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# From then on `watch` leaves the counting to the program.
has_logged_step = False
has_logged = False  # since `log_with_next`
_riding_along: dict[str, SupportsFloat] = {}
os.register_at_fork(after_in_child=_riding_along.clear)


def is_recorded() -> bool:
    """Whether a recorder takes this process's values now. Work that serves only `log` can be skipped when not."""
    return _recorder.current is not None and not _recorder.is_being_compiled() and _recorder.current.takes_values() != 0


class range:
    """Names a stretch of this thread's time: `with warpglass.range("load"):`, or `@warpglass.range("load")`."""

    __slots__ = ("_name", "_open")

    def __init__(self, name: str) -> None:
        self._name = name
        self._open: list[_recorder.OpenRange] = []

    def __enter__(self) -> None:
        recorder = _recorder.current
        if recorder is not None and not _recorder.is_being_compiled():
            self._open.append(recorder.begin_range(recorder.names[str(self._name)]))

    def __exit__(self, *_: object) -> None:
        if _recorder.current is not None and not _recorder.is_being_compiled() and self._open:
            _recorder.current.end_range(self._open.pop())

    def __call__(self, function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        name = self._name

        @functools.wraps(function)
        def within_range(*positional: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
            with range(name):
                return function(*positional, **named)

        return within_range


def mark(name: str) -> None:
    """Marks this instant."""
    recorder = _recorder.current
    if recorder is not None and not _recorder.is_being_compiled():
        recorder.mark(recorder.names[str(name)])


def log(values: Mapping[str, SupportsFloat] | None = None, /, **named: SupportsFloat) -> None:
    """Records numbers at this instant: `log(loss=loss)`, or `log({"validation/loss": loss})`.

    A tensor on a device is copied without waiting, and is recorded at a later call, with the time of this one.
    """
    global has_logged_step, has_logged
    recorder = _recorder.current
    if recorder is None or _recorder.is_being_compiled():
        return
    try:
        _readback.collect()
        values = {**values, **named} if values else named
        has_logged_step = has_logged_step or "step" in values
        has_logged = True
        if _riding_along:
            values = {**_riding_along, **values}
            _riding_along.clear()
        log_values(recorder, values)
    except Exception as error:
        recorder.notice(f"warpglass.log left values out: {_recorder.first_line_of(error)}")


def log_with_next(recorder: _recorder.Recorder, values: Mapping[str, SupportsFloat]) -> None:
    """For a step's own values. A program that logs at every step takes them along, which saves a call."""
    global has_logged
    if has_logged:
        has_logged = False
        _riding_along.update(values)
    else:
        _log_left_behind()
        _readback.collect()
        log_values(recorder, values)


@atexit.register
def send_what_is_left() -> None:
    """Before a recording ends."""
    _log_left_behind()
    _readback.collect_last()


def _log_left_behind() -> None:
    if _riding_along and _recorder.current is not None:
        with contextlib.suppress(Exception):
            log_values(_recorder.current, _riding_along)
        _riding_along.clear()


def log_values(recorder: _recorder.Recorder, values: Mapping[str, SupportsFloat]) -> None:
    on_host: dict[str, float] = {}
    on_device: dict[str, SupportsFloat] = {}
    for name, value in values.items():
        try:
            number = value if type(value) is float else _readback.host_number(value)
        except Exception as error:
            recorder.notice(f"warpglass.log left out '{name}': {error}")
        else:
            if number is None:
                on_device[name] = value
            else:
                on_host[name] = number
    if not on_device:
        return recorder.log(on_host)
    if not recorder.takes_values():
        return
    if _readback.is_capturing_graph():
        return recorder.notice("warpglass.log records no tensor while a CUDA graph is being captured")
    names, time_ns = list(on_device), time.monotonic_ns()
    _readback.read(
        list(on_device.values()),
        lambda numbers: recorder.log(on_host | dict(zip(names, numbers, strict=True)), time_ns),
    )
