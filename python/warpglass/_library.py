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


def library_path() -> Path:
    if chosen := os.environ.get("WARPGLASS_LIBRARY"):
        return Path(chosen)
    package = Path(__file__).absolute().parent
    above = package.parent.parent
    # In a wheel, in lib/warpglass/python, beside the recorder's tracer, and in a checkout.
    folders = [package / "_installation/lib/warpglass", above]
    if tracer := os.environ.get("WARPGLASS_TRACER"):
        folders.append(Path(tracer).parent)
    for folder in (*folders, above / "build/lib/warpglass"):
        if (folder / _NAME).is_file():
            return folder / _NAME
    raise Error(f"there is no {_NAME} with {package}; set WARPGLASS_LIBRARY to its path")


@functools.cache
def load() -> ctypes.CDLL:
    """The library, whose functions release the interpreter's lock. Each module declares those that it calls."""
    path = library_path()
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
