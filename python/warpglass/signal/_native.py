"""The structs and functions of warpglass/signal.h."""

import ctypes
import logging
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

from .._library import Handle, InputError, call, integer, text
from .._views import numpy, view
from ._dlpack import GpuArray
from ._samples import samples_of

_FLOAT_BYTES = 4


class _Options(ctypes.Structure):
    """None leaves a member at the library's default. The library takes 0 for that too, so 0 is refused."""

    _fields_: Any = (("size", c_size_t),)

    def __init__(self, **given: Any) -> None:
        super().__init__(ctypes.sizeof(self))
        for name, kind in self._fields_:
            value = given.get(name)
            if value is None:
                continue
            if kind is c_double and not value > 0:
                raise InputError(f"{name} must be above 0, not {value}")
            if kind is c_char_p and not isinstance(value, str):
                raise InputError(f"{name} must be a name, and not {type(value).__name__}")
            if kind is c_size_t:
                value = integer(name, value, 1)
            setattr(self, name, text(value) if kind is c_char_p else bool(value) if kind is c_int32 else value)


class _Execution(_Options):
    _fields_ = (("device", c_char_p), ("threads", c_size_t))


class SpectrumOptions(_Options):
    _fields_ = (
        *((name, c_size_t) for name in ("fft_size", "segment", "hop")),
        *((name, c_char_p) for name in ("window", "detrend", "scaling")),
        ("two_sided", c_int32),
        ("average", c_char_p),
        ("max_times", c_size_t),
        ("reduce", c_char_p),
    )


class WignerOptions(_Options):
    _fields_ = (
        ("fft_size", c_size_t),
        ("window", c_char_p),
        ("max_lag", c_size_t),
        ("smoothing", c_size_t),
        ("sigma", c_double),
        ("step", c_size_t),
        ("max_times", c_size_t),
        ("reduce", c_char_p),
    )


class FamOptions(_Options):
    _fields_ = (
        ("fft_size", c_size_t),
        ("hop", c_size_t),
        ("conjugate", c_int32),
        ("coherence", c_int32),
        ("alpha_max", c_double),
        ("max_cycles", c_size_t),
    )


class DnaOptions(_Options):
    _fields_ = (("regions", c_size_t), ("normalised", c_int32))


class CumulantOptions(_Options):
    _fields_ = (("normalised", c_int32), ("noise_power", c_double))


class ScanOptions(_Options):
    _fields_ = (("max_bursts", c_size_t),)


class _Axis(ctypes.Structure):
    _fields_ = (("first", c_double), ("step", c_double), ("count", c_size_t))


class _Plane(ctypes.Structure):
    _fields_ = (
        ("values", c_void_p),
        ("rows", _Axis),
        ("columns", _Axis),
        ("is_on_gpu", c_int32),
        ("gpu", c_int32),
        ("profile", c_void_p),
        ("ran_on_gpu", c_int32),
        ("notice", c_char_p),
    )


class NativeBurst(ctypes.Structure):
    _fields_ = (
        ("start", c_int64),
        ("count", c_int64),
        *((name, c_double) for name in ("center_hz", "bandwidth_hz", "snr_db", "symbol_rate_hz")),
        ("modulation", c_char_p),
        ("confidence", c_double),
    )


class NativeScan(ctypes.Structure):
    _fields_ = (("bursts", POINTER(POINTER(NativeBurst))), ("burst_count", c_size_t), ("is_complete", c_int32))


def run(
    name: str, x: Any, sample_rate: float, options: _Options, device: str, threads: int | None, result: Any
) -> None:
    arguments = (samples_of(x, sample_rate), options, _Execution(device=device, threads=threads), result)
    call(f"signal_{name}", *map(ctypes.byref, arguments))


class Plane:
    """Its arrays keep the library's result alive."""

    def __init__(self, owner: Handle, native: _Plane) -> None:
        self._owner = owner
        self._native = native

    def row_axis(self) -> Any:
        return _values_of(self._native.rows)

    def column_axis(self) -> Any:
        return _values_of(self._native.columns)

    def profile(self) -> "Plane":
        return Plane(self._owner, _Plane.from_address(self._native.profile))

    def only_row(self) -> Any:
        return self._array((self._native.columns.count,), (1,))

    def transposed(self) -> Any:
        columns = self._native.columns.count
        return self._array((columns, self._native.rows.count), (1, columns))

    def in_parts(self, parts: int) -> Any:
        rows, columns = self._native.rows.count // parts, self._native.columns.count
        return self._array((parts, rows, columns), (rows * columns, columns, 1))

    def _array(self, shape: tuple[int, ...], steps: tuple[int, ...]) -> Any:
        strides = tuple(_FLOAT_BYTES * step for step in steps)
        if self._native.is_on_gpu:
            return GpuArray(self._owner, self._native.values, shape, strides, self._native.gpu)
        return view(self._owner, self._native.values, "f4", shape, strides)


def _values_of(axis: _Axis) -> Any:
    return axis.first + axis.step * numpy().arange(axis.count)


def plane_of(name: str, x: Any, sample_rate: float, options: _Options, device: str, threads: int | None) -> Plane:
    pointer = POINTER(_Plane)()
    run(name, x, sample_rate, options, device, threads, pointer)
    plane = Plane(Handle(pointer, "plane_free", "result"), pointer.contents)
    if notice := pointer.contents.notice:
        logging.getLogger("warpglass").info("%s %s", name, notice.decode())
    return plane
