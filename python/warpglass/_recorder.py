"""The way to the recorder: the marks of the C interface."""

import ctypes
import os
import struct
import sys
from collections.abc import Callable, Mapping
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_NOW = ctypes.c_int64(0)


def _encoded(text: str) -> bytes:
    return text.replace("\0", " ").encode(errors="replace")


class _Memo(dict[_Key, _Value]):
    def __init__(self, make: Callable[[_Key], _Value], most: int) -> None:
        self._make, self._most = make, most

    def __missing__(self, key: _Key) -> _Value:
        if len(self) >= self._most:
            self.clear()
        value = self[key] = self._make(key)
        return value


class OpenRange(ctypes.c_uint64):
    """ctypes gives a subclass back as it is, and takes it with no conversion."""


class Recorder:
    """Between two steps of a program, all this has left the processor's caches. What costs then is each distinct piece
    of the interpreter that is touched, so the calls of every step have no `argtypes` and no `lru_cache`."""

    def __init__(self, library: ctypes.CDLL) -> None:
        library.warpglass_range_begin.restype = OpenRange
        library.warpglass_range_end.restype = library.warpglass_log.restype = None
        self._library = library
        self._log = library.warpglass_log
        self._noticed: set[str] = set()
        self.takes_values: Callable[[], int] = library.warpglass_is_recorded
        self.begin_range: Callable[[int], OpenRange] = library.warpglass_range_begin
        self.end_range: Callable[[OpenRange], object] = library.warpglass_range_end
        self.mark: Callable[[int], object] = library.warpglass_mark
        self.names = _Memo(self._name_of, most=8192)
        self._layouts = _Memo(self._layout, most=256)

    def log(self, values: Mapping[str, float], time_ns: int = 0) -> None:
        names, pack, count = self._layouts[tuple(values)]
        self._log(names, pack(*values.values()), count, ctypes.c_int64(time_ns) if time_ns else _NOW)

    def describe_model(self, number: int, json: str) -> None:
        self._library.warpglass_describe_model(number, _encoded(json))

    def notice(self, text: str) -> None:
        """Says it in the report, once. The program's own output is not ours to write to."""
        most_notices = 20
        if text not in self._noticed and len(self._noticed) < most_notices:
            self._noticed.add(text)
            self._library.warpglass_notice(_encoded(text))

    def forget_notices(self) -> None:
        self._noticed.clear()

    def _name_of(self, text: str) -> int:
        return int(self._library.warpglass_name_of(_encoded(text)))

    def _layout(self, names: tuple[object, ...]) -> tuple[bytes, Callable[..., bytes], ctypes.c_size_t]:
        count = len(names)
        numbers = [self.names[str(name)] for name in names]
        return struct.pack(f"{count}I", *numbers), struct.Struct(f"{count}d").pack, ctypes.c_size_t(count)


def _find() -> Recorder | None:
    """The whole of libwarpglass would bring libraries, such as OpenSSL, that the program may need in other versions."""
    tracer = os.environ.get("WARPGLASS_TRACER")
    if not tracer:
        return None
    try:
        return Recorder(ctypes.CDLL(os.path.join(os.path.dirname(tracer), "libwarpglass-marks.so")))
    except (OSError, AttributeError) as error:
        print(f"warpglass: this program's marks are not recorded: {error}", file=sys.stderr)
        return None


# None in a program that no recorder started or may wake, which then loads no library until it profiles itself.
current = _find()


def begin_profile(library: ctypes.CDLL) -> None:
    global current
    current = current or Recorder(library)
    current.forget_notices()


def is_being_compiled() -> bool:
    """Whether torch.compile is tracing the caller. It takes this for a constant, and so sees nothing of ours."""
    compiler = sys.modules.get("torch.compiler")
    return compiler is not None and hasattr(compiler, "is_dynamo_compiling") and compiler.is_dynamo_compiling()


def first_line_of(error: Exception) -> str:
    longest = 200
    return f"{type(error).__name__}: {error}".splitlines()[0][:longest]
