"""Borrows other libraries' arrays through DLPack, and lends out ours."""

import contextlib
import ctypes
import sys
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p, py_object
from dataclasses import dataclass
from typing import Any

from .._library import InputError
from .._views import numpy, view

# DLPack's types of device.
_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13
# Of DLPack's codes, as NumPy spells them.
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
# DLPack's name for CUDA's legacy default stream, and CUDA's own.
LEGACY_STREAM = 1

# Prototypes of our own, since those of ctypes.pythonapi are shared with every other package.
_capsule_name = ctypes.PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


def _tensor_in(capsule: object) -> _Tensor:
    name = _capsule_name(capsule)
    address = _capsule_pointer(capsule, name)
    if name == b"dltensor":
        return _Tensor.from_address(address)
    if name != b"dltensor_versioned" or _VersionedTensor.from_address(address).major != 1:
        raise InputError("the samples came in a version of DLPack that is not known")
    tensor: _Tensor = _VersionedTensor.from_address(address).tensor
    return tensor


@dataclass(frozen=True)
class Borrowed:
    #: It is left unconsumed, so its own destructor gives the memory back.
    capsule: object
    address: int
    dtype: str
    shape: tuple[int, ...]
    #: In bytes, or None when the rows follow one another.
    strides: tuple[int, ...] | None
    gpu: int | None


def _capsule_of(array: Any, stream: int | None) -> object:
    # PyTorch refuses a tensor with a gradient, a pending conjugation or on another GPU than the current one.
    torch = sys.modules.get("torch")
    place: Any = contextlib.nullcontext()
    if torch and isinstance(array, torch.Tensor):
        array = array.detach().resolve_conj().resolve_neg()
        place = torch.cuda.device(array.device) if array.is_cuda else place
    with place:
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            return array.__dlpack__(stream=stream)


def borrow(array: Any) -> Borrowed:
    """For an array on a GPU, its producer makes LEGACY_STREAM wait for the work that writes it."""
    device_type, device_id = map(int, array.__dlpack_device__())
    is_on_gpu = device_type in (_CUDA, _CUDA_MANAGED)
    if not is_on_gpu and device_type not in (_CPU, _CUDA_HOST):
        raise InputError(
            f"the samples are on a device that is not CUDA's (DLPack's {device_type}); move them to the host"
        )
    try:
        capsule = _capsule_of(array, LEGACY_STREAM if is_on_gpu else None)
    except BufferError as error:
        raise InputError(f"the samples cannot be shared: {error}") from error
    tensor = _tensor_in(capsule)
    width = tensor.bits // 8
    if tensor.code not in _KINDS or tensor.lanes != 1 or tensor.bits % 8 or (_KINDS[tensor.code], width) == ("c", 4):
        raise InputError("the samples are of a type that NumPy lacks, such as bfloat16; make them float32 or complex64")
    return Borrowed(
        capsule,
        (tensor.data or 0) + tensor.byte_offset,
        f"{_KINDS[tensor.code]}{width}",
        tuple(tensor.shape[: tensor.ndim]),
        tuple(step * width for step in tensor.strides[: tensor.ndim]) if tensor.strides else None,
        device_id if is_on_gpu else None,
    )


class GpuArray:
    """Floats in the memory of a CUDA device. `torch.from_dlpack` and `cupy.from_dlpack` take it with no copy."""

    def __init__(self, owner: object, address: int, shape: tuple[int, ...], strides: tuple[int, ...], gpu: int) -> None:
        self._owner = owner
        self._address = address
        self._strides = strides
        self.shape = shape
        self.dtype = numpy().dtype("f4")
        #: CUDA's ordinal.
        self.gpu = gpu

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self.gpu

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """The values are complete, so any stream may read them at once."""
        if copy or (dl_device is not None and tuple(map(int, dl_device)) != self.__dlpack_device__()):
            raise BufferError("a GpuArray is only lent where it lies; copy the array that is made from it")
        # NumPy makes the capsule, for the sake of its destructors, which are safe on any thread and at exit. It never
        # reads the values.
        stand_in = view(self._owner, self._address, "f4", self.shape, self._strides)
        has_versions = max_version is not None and numpy().lib.NumpyVersion(numpy().__version__) >= "2.1.0"
        try:
            capsule = stand_in.__dlpack__(max_version=max_version) if has_versions else stand_in.__dlpack__()
        finally:
            del stand_in  # A debugger that printed it would crash.
        tensor = _tensor_in(capsule)
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        return capsule

    def __array__(self, *_: object, **__: object) -> Any:
        raise TypeError("the values are on a GPU; take them with torch.from_dlpack or cupy.from_dlpack")

    def __repr__(self) -> str:
        return f"<float32 array of shape {self.shape} on CUDA device {self.gpu}>"
