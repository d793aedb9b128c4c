"""Finds libwarpglass.so, and holds the conventions of its C interface."""

import ctypes
import functools
import os
from pathlib import Path

_NAME = "libwarpglass.so"
_BAD_INPUT = 1


class Error(Exception):
    """Something that warpglass could not do."""


class InputError(Error, ValueError):
    """Arguments or data that warpglass cannot use."""


class Buffer(ctypes.Structure):
    """Bytes that the library made. Pass it by reference, and then call `take`."""

    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t), ("owner", ctypes.c_void_p))

    def take(self) -> bytes:
        try:
            return ctypes.string_at(self.data, self.size)
        finally:
            load().warpglass_buffer_free(ctypes.byref(self))


def _places() -> list[Path]:
    if chosen := os.environ.get("WARPGLASS_LIBRARY"):
        return [Path(chosen)]
    package = Path(__file__).absolute().parent
    above = package.parent.parent
    # In a wheel, in lib/warpglass/python, beside the recorder's tracer, and in a checkout.
    places = [package / _NAME, above / _NAME]
    if tracer := os.environ.get("WARPGLASS_TRACER"):
        places.append(Path(tracer).parent / _NAME)
    return [*places, above / "build/lib/warpglass" / _NAME]


@functools.cache
def load() -> ctypes.CDLL:
    """The library, whose functions release the interpreter's lock. Each module declares those that it calls."""
    places = _places()
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        raise Error(f"there is no {places[0]}; set WARPGLASS_LIBRARY to the path of {_NAME}")
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise Error(f"cannot load {path}: {error}") from error
    library.warpglass_last_error.restype = ctypes.c_char_p
    library.warpglass_buffer_free.restype = None
    return library


def check(status: int) -> None:
    """Raises the error behind a warpglass_status, if there is one."""
    if status != 0:
        kind = InputError if status == _BAD_INPUT else Error
        raise kind(load().warpglass_last_error().decode(errors="replace"))
