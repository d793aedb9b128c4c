"""The way to the recorder: the marks of the C interface."""

import ctypes
import functools
import os
import struct
import sys
from collections.abc import Callable, Mapping


def _encoded(text: str) -> bytes:
    return text.replace("\0", " ").encode(errors="replace")


class Recorder:
    def __init__(self, library: ctypes.CDLL) -> None:
        library.warpglass_range_begin.restype = ctypes.c_uint64
        library.warpglass_range_end.argtypes = (ctypes.c_uint64,)
        library.warpglass_log.argtypes = (ctypes.c_char_p, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_int64)
        self._library = library
        self._noticed: set[str] = set()
        self.takes_values: Callable[[], int] = library.warpglass_is_recorded
        self.begin_range: Callable[[int], int] = library.warpglass_range_begin
        self.end_range: Callable[[int], object] = library.warpglass_range_end
        self.mark: Callable[[int], object] = library.warpglass_mark
        self.name_of: Callable[[str], int] = functools.lru_cache(maxsize=8192)(self._name_of)
        self._layout_of = functools.lru_cache(maxsize=256)(self._layout)

    def log(self, values: Mapping[str, float], time_ns: int = 0) -> None:
        names, pack = self._layout_of(*values)
        self._library.warpglass_log(names, pack(*values.values()), len(values), time_ns)

    def describe_model(self, number: int, json: str) -> None:
        self._library.warpglass_describe_model(number, _encoded(json))

    def notice(self, text: str) -> None:
        """Says it in the report, once. The program's own output is not ours to write to."""
        most_notices = 20
        if text not in self._noticed and len(self._noticed) < most_notices:
            self._noticed.add(text)
            self._library.warpglass_notice(_encoded(text))

    def _name_of(self, text: str) -> int:
        return int(self._library.warpglass_name_of(_encoded(text)))

    def _layout(self, *names: object) -> tuple[bytes, Callable[..., bytes]]:
        numbers = [self.name_of(str(name)) for name in names]
        return struct.pack(f"{len(names)}I", *numbers), struct.Struct(f"{len(names)}d").pack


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


# None in a program that no recorder started or may wake, which then never loads the library.
current = _find()


def is_being_compiled() -> bool:
    """Whether torch.compile is tracing the caller. It takes this for a constant, and so sees nothing of ours."""
    compiler = sys.modules.get("torch.compiler")
    return compiler is not None and hasattr(compiler, "is_dynamo_compiling") and compiler.is_dynamo_compiling()


def first_line_of(error: Exception) -> str:
    longest = 200
    return f"{type(error).__name__}: {error}".splitlines()[0][:longest]
