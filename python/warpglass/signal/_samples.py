"""Samples in all the forms that Python holds them in, as the library takes them."""

import ctypes
from ctypes import c_char_p, c_double, c_int32, c_size_t, c_void_p
from typing import Any

from .._library import InputError
from .._views import numpy, view
from ._dlpack import LEGACY_STREAM, Borrowed, borrow

# The types that are read where they lie.
_TYPES = {"c8": b"cf32", "f4": b"f32", "i2": b"i16", "i1": b"i8", "u1": b"u8"}


class Samples(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("data", c_void_p),
        ("count", c_size_t),
        ("type", c_char_p),
        *((name, c_double) for name in ("zero", "scale", "sample_rate_hz")),
        ("is_on_gpu", c_int32),
        ("gpu", c_int32),
        ("stream", c_void_p),
    )
    #: What holds the data.
    source: object


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 1:
        has_pairs = len(shape) == 2 and shape[1] == 2
        fix = "for columns of I and Q, give x[:, 0] + 1j * x[:, 1]" if has_pairs else "give one signal at a time"
        raise InputError(f"the samples must be one row of numbers, and have the shape {shape}; {fix}")


def _on_gpu(array: Borrowed) -> Samples:
    _check_shape(array.shape)
    dtype = numpy().dtype(array.dtype)
    if array.dtype not in _TYPES:
        raise InputError(f"samples on a GPU must be complex64, float32, int16, int8 or uint8, not {dtype}")
    if array.shape[0] > 1 and array.strides not in (None, (dtype.itemsize,)):
        raise InputError("samples on a GPU must be contiguous; give x.contiguous() or cupy.ascontiguousarray(x)")
    samples = Samples(data=array.address, count=array.shape[0], type=_TYPES[array.dtype])
    samples.is_on_gpu, samples.gpu, samples.stream, samples.source = True, array.gpu, LEGACY_STREAM, array
    return samples


def _on_host(values: Any) -> Samples:
    np = numpy()
    if np.ma.is_masked(values):
        raise InputError("some of the samples are masked; fill them in")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"the samples must be one row of numbers: {error}") from error
    if array.dtype.kind not in "biufc":
        raise InputError(f"the samples must be numbers, not {array.dtype}")
    _check_shape(array.shape)
    stored = array.dtype.str[1:]
    wanted = stored if stored in _TYPES else "c8" if array.dtype.kind == "c" else "f4"
    # The library names the sample that was too large.
    with np.errstate(over="ignore"):
        array = np.ascontiguousarray(array, wanted)
    samples = Samples(data=array.ctypes.data, count=len(array), type=_TYPES[wanted])
    samples.source = array
    return samples


def samples_of(values: Any, sample_rate: float) -> Samples:
    if not sample_rate > 0:
        raise InputError(f"the sample rate must be above 0, not {sample_rate}")
    if hasattr(values, "__dlpack_device__") and not isinstance(values, numpy().ndarray):
        lent = borrow(values)
        is_on_gpu = lent.gpu is not None
        samples = (
            _on_gpu(lent) if is_on_gpu else _on_host(view(lent, lent.address, lent.dtype, lent.shape, lent.strides))
        )
    else:
        samples = _on_host(values)
    samples.size, samples.sample_rate_hz = ctypes.sizeof(Samples), sample_rate
    return samples
