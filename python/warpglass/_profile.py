"""A program's profiles of itself."""

import contextlib
import ctypes
import os
import shutil
import sys
from ctypes import c_char_p, c_int32, c_size_t, c_void_p

from . import _library, _marks, _recorder, _watch
from ._library import Error, integer
from ._recording import Recording, _encoded, _Path
from ._statistics import CounterStatistics, RangeStatistics
from ._verdict import Finding, Kernel


class _Options(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("path", c_char_p), ("counter_rate_hz", c_int32), ("stack_rate_hz", c_int32))


class Profile:
    """It comes from `warpglass.profile`. Started again, it takes the place of its last recording with a new one."""

    def __init__(self, options: _Options, is_quiet: bool) -> None:
        self._options = options
        self._is_quiet = is_quiet
        self._running = c_void_p()
        self._pid = 0
        self._recording: Recording | None = None

    def start(self) -> "Profile":
        """For a profile that spans cells or callbacks. `with` does this."""
        if self._running:
            raise Error("the profile is already running")
        self._pid = os.getpid()
        try:
            _library.call("profile_start", ctypes.byref(self._options), ctypes.byref(self._running))
            self._recording = None
            _recorder.begin_profile(_library.load())
            _watch.watch_those_waiting()
        except BaseException:  # Ctrl-C is raised only once the call has returned
            self._abandon()
            raise
        return self

    def stop(self) -> Recording:
        """Waits for the device work that has been launched, and shows nothing."""
        if not self._running:
            raise Error("the profile is not running")
        try:
            _marks.send_what_is_left()
        finally:
            running, self._running, handle = self._running, c_void_p(), c_void_p()
            _library.call("profile_stop", running, ctypes.byref(handle))
        self._recording = Recording(handle)
        return self._recording

    @property
    def recording(self) -> Recording:
        if self._recording is None:
            raise Error("the profile is still running" if self._running else "the profile has recorded nothing")
        return self._recording

    @property
    def verdict(self) -> str:
        return self.recording.verdict

    @property
    def findings(self) -> list[Finding]:
        return self.recording.findings

    @property
    def kernels(self) -> list[Kernel]:
        return self.recording.kernels

    @property
    def ranges(self) -> dict[str, RangeStatistics]:
        """By path: `ranges["step/forward"].median_ns`."""
        return self.recording.statistics.ranges

    @property
    def counters(self) -> dict[str, CounterStatistics]:
        """By the name that `log` was given."""
        return self.recording.statistics.counters

    def save(self, path: _Path) -> None:
        self.recording.save(path)

    def __enter__(self) -> "Profile":
        return self.start()

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if not self._running or self._pid != os.getpid():
            return
        # The program's own exception is the one to see.
        with contextlib.suppress(Error) if failure else contextlib.nullcontext():
            self.stop()
        if not failure and not self._is_quiet:
            self._show()

    def __del__(self) -> None:
        self._abandon()

    def __str__(self) -> str:
        return repr(self) if self._recording is None else self._recording.text(brief=True)

    def __repr__(self) -> str:
        state = "running" if self._running else "not started" if self._recording is None else "stopped"
        return f"<warpglass.Profile, {state}>"

    def _repr_html_(self) -> str | None:
        return None if self._recording is None else self._recording._repr_html_()

    def _abandon(self) -> None:
        running, self._running = self._running, c_void_p()
        if running:
            _library.load().warpglass_profile_stop(running, None)

    def _show(self) -> None:
        ipython = sys.modules.get("IPython")
        if ipython is not None and ipython.get_ipython() is not None:
            ipython.display.display(self.recording)
        elif sys.stderr is not None:
            width = shutil.get_terminal_size((120, 0)).columns
            print(self.recording.text(width=width, brief=True), end="", file=sys.stderr)


def profile(
    path: _Path | None = None, *, counter_rate_hz: int = 1000, stack_rate_hz: int = 100, quiet: bool = False
) -> Profile:
    """`with warpglass.profile() as p:` records this process for the length of the block, and then shows the verdict.

    With a path, the recording is written there as it goes, and outlives a crash. A rate of 0 samples nothing.
    """
    counters = integer("counter_rate_hz", counter_rate_hz, 0, 20_000)
    stacks = integer("stack_rate_hz", stack_rate_hz, 0, 1000)
    encoded = None if path is None else _encoded(path)
    return Profile(_Options(ctypes.sizeof(_Options), encoded, counters or -1, stacks or -1), quiet)
