"""Finds libwarpglass.so, and holds the conventions of its C interface."""

import ctypes
import functools
import operator
import os
import threading
import weakref
from pathlib import Path
from typing import Any, SupportsIndex

_NAME = "libwarpglass.so"


class Error(Exception):
    """Something that warpglass could not do."""


class InputError(Error, ValueError):
    """Arguments or data that warpglass cannot use."""


class UnavailableError(Error):
    """Something that this machine cannot do, such as CUDA without a GPU."""


_ERRORS: dict[int, type[Error]] = {1: InputError, 2: UnavailableError}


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
        return Path(chosen).absolute()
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
        raise _ERRORS.get(status, Error)(load().warpglass_last_error().decode(errors="replace"))


def call(name: str, *arguments: Any) -> None:
    """Every argument is a ctypes value, bytes or None, so the function needs no declaration."""
    check(getattr(load(), f"warpglass_{name}")(*arguments))


def text_from(name: str, *arguments: Any) -> str:
    """Calls a function whose last argument is a buffer to fill."""
    buffer = Buffer()
    call(name, *arguments, ctypes.byref(buffer))
    return buffer.take().decode(errors="replace")


def text(value: object) -> bytes | None:
    return None if value is None else str(value).replace("\0", " ").encode(errors="replace")


def integer(name: str, value: SupportsIndex, least: int, most: int = 2**63 - 1) -> int:
    """ctypes would silently wrap a number that does not fit."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise InputError(f"{name} must be at {f'least {least}' if number < least else f'most {most}'}, not {number}")
    return number


def version() -> str:
    function = load().warpglass_version
    function.restype = ctypes.c_char_p
    return bytes(function()).decode()


class Handle:
    """Owns a pointer of the library's. `with handle as pointer:` keeps other threads from closing it meanwhile."""

    def __init__(self, pointer: Any, free: str, what: str, *, frees_at_exit: bool = False) -> None:
        self._pointer = pointer
        self._what = what
        self._lock = threading.RLock()
        self._is_open = True
        self._free = weakref.finalize(self, getattr(load(), f"warpglass_{free}"), pointer)
        self._free.atexit = frees_at_exit

    def __enter__(self) -> Any:
        self._lock.acquire()
        if self._is_open and self._free.alive:
            return self._pointer
        self._lock.release()
        raise Error(f"the {self._what} is closed")

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> Any:
        raise TypeError(f"a {self._what} belongs to one process, and cannot be pickled or copied")

    def close(self) -> None:
        # Freeing may wait for a callback that uses the handle, so the lock is not held for it.
        with self._lock:
            self._is_open = False
        self._free()
