"""Recordings and other tools' traces."""

import ctypes
import functools
import json
import os
from collections.abc import Iterable
from ctypes import c_char_p, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

from . import _library
from ._library import Handle, InputError, call, integer, text_from
from ._statistics import Statistics, statistics_of
from ._table import NativeTable, Table, table_at
from ._verdict import Finding, Kernel, finding_of, kernel_of, verdict_html

_Path = str | bytes | os.PathLike[str]
_Columns = str | Iterable[str] | None


class _Options(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("from_ns", c_int64), ("to_ns", c_int64))


class _ReportOptions(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("format", c_char_p), ("width", c_int32), ("is_brief", c_int32))


def _encoded(path: _Path) -> bytes:
    encoded = os.fsencode(os.path.expanduser(os.fsdecode(path)))
    if b"\0" in encoded:
        raise InputError(f"{path!r} is not a path: it holds a NUL")
    return encoded


class Recording:
    """It comes from `warpglass.open` or from a profile, and is analysed when that is first needed."""

    def __init__(self, handle: c_void_p) -> None:
        if not isinstance(handle, c_void_p):
            raise TypeError("open a recording with warpglass.open(path)")
        self._handle = Handle(handle, "recording_free", "recording")

    @functools.cached_property
    def report(self) -> dict[str, Any]:
        """The document of `warpglass report --json`."""
        return dict(json.loads(self._report(b"json")))

    @property
    def verdict(self) -> str:
        """In a sentence or two."""
        return str(self.report["verdict"])

    @property
    def findings(self) -> list[Finding]:
        """The most important first."""
        return [finding_of(entry) for entry in self.report["findings"]]

    @property
    def kernels(self) -> list[Kernel]:
        """The most time first. `pandas.DataFrame` takes the list as it is."""
        return [kernel_of(entry) for entry in self.report["kernels"]]

    @functools.cached_property
    def statistics(self) -> Statistics:
        """Of its ranges and its logged values."""
        with self._handle as recording:
            return statistics_of(recording)

    def text(self, *, width: int = 120, brief: bool = False) -> str:
        """What `warpglass report` prints."""
        return self._report(b"text", integer("the width", width, 1, 2**31 - 1), brief)

    def html(self) -> str:
        """The dashboard, as one page that needs no server."""
        return self._report(b"html")

    def table(self, name: str, columns: _Columns = None) -> Table:
        """Any table of `warpglass export`, with the columns of its CSV file. Naming those wanted saves memory."""
        wanted = columns if columns is None or isinstance(columns, str) else ",".join(columns)
        if wanted == "":
            raise InputError("a table needs at least one column")
        table = ctypes.POINTER(NativeTable)()
        with self._handle as recording:
            call("recording_table", recording, _library.text(name), _library.text(wanted), ctypes.byref(table))
        return table_at(table)

    def spans(self, columns: _Columns = None) -> Table:
        """Kernels, copies, calls and ranges."""
        return self.table("spans", columns)

    def samples(self, columns: _Columns = None) -> Table:
        """A row for each reading of a sensor, a counter or a logged value."""
        return self.table("samples", columns)

    def events(self, columns: _Columns = None) -> Table:
        """Marks, and samples of the host's stacks."""
        return self.table("events", columns)

    def save(self, path: _Path) -> None:
        """As `warpglass export` would: .warp, .json, .json.gz, .csv or .sqlite. It replaces only a file of its own."""
        with self._handle as recording:
            call("recording_save", recording, _encoded(path))

    def close(self) -> None:
        """Lets go of the file. Tables that were taken stay good."""
        self._handle.close()

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        return self.text()

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.text(brief=True))

    def _repr_html_(self) -> str:
        return verdict_html(self.report, self.text())

    def _report(self, format: bytes, width: int = 0, brief: bool = False) -> str:
        options = _ReportOptions(ctypes.sizeof(_ReportOptions), format, width, bool(brief))
        with self._handle as recording:
            return text_from("recording_report", recording, ctypes.byref(options))


def open(*paths: _Path, from_s: float = 0, to_s: float | None = None) -> Recording:
    """Opens .warp files, other tools' traces and folders of either, as one recording.

    With `from_s` or `to_s`, which count from its start, the report and the tables are of that part.
    """
    if not 0 <= from_s < 1e9 or not (to_s is None or from_s + 1e-9 <= to_s < 1e9):
        raise InputError(
            f"from {from_s} s to {'the end' if to_s is None else f'{to_s} s'} is not a part of a recording"
        )
    names = (c_char_p * len(paths))(*map(_encoded, paths))
    options = _Options(ctypes.sizeof(_Options), round(from_s * 1e9), round((to_s or 0) * 1e9))
    handle = c_void_p()
    call("recording_open", names, c_size_t(len(paths)), ctypes.byref(options), ctypes.byref(handle))
    return Recording(handle)
