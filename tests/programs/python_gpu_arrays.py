"""GPU arrays through DLPack, on the emulator. There a read by the host crashes, and work runs only when waited for."""

import ctypes
import gc
import unittest
import weakref
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p, py_object

import numpy as np
import warpglass
from warpglass import signal

GPU = 1
RANDOM = np.random.default_rng(1)
IQ = (RANDOM.normal(size=2048) + 1j * RANDOM.normal(size=2048)).astype("c8")

driver = ctypes.CDLL("libcuda.so.1")
python = ctypes.pythonapi
python.PyCapsule_New.restype = py_object
python.PyCapsule_GetPointer.restype = c_void_p


def cuda(name, *arguments):
    assert getattr(driver, name)(*arguments) == 0, name


context = c_void_p()
cuda("cuDevicePrimaryCtxRetain", ctypes.byref(context), GPU)
cuda("cuCtxPushCurrent_v2", context)


class ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("manager", c_void_p),
        ("deleter", ctypes.CFUNCTYPE(None, c_void_p)),
    )


class Produced:
    """A library from before DLPack's versions, which writes its array on the consumer's stream and does not wait."""

    OFFSET = 256

    def __init__(self, values, step=1, device_type=2):
        self.values, self.device = values, (device_type, GPU)
        address = c_void_p()
        cuda("cuMemAlloc_v2", ctypes.byref(address), c_size_t(self.OFFSET + values.nbytes))
        code = {"i": 0, "f": 2, "c": 5}[values.dtype.kind]
        shape, strides = (c_int64 * 1)(len(values) // step), (c_int64 * 1)(step)
        self.tensor = ManagedTensor(address, self.device, 1, code, 8 * values.itemsize, 1, shape, strides, self.OFFSET)

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None):
        to, source = c_void_p(self.tensor.data + self.OFFSET), c_void_p(self.values.ctypes.data)
        cuda("cuMemcpyHtoDAsync_v2", to, source, c_size_t(self.values.nbytes), c_void_p(stream))
        return python.PyCapsule_New(ctypes.byref(self.tensor), b"dltensor", None)


USED = c_char_p(b"used_dltensor")


def consume(array):
    """Takes it as a consumer does: the deleter is then the caller's to call."""
    capsule = py_object(array.__dlpack__(stream=1))
    tensor = ManagedTensor.from_address(python.PyCapsule_GetPointer(capsule, b"dltensor"))
    python.PyCapsule_SetName(capsule, USED)
    return tensor


def start_reading(tensor, into):
    cuda("cuMemcpyDtoHAsync_v2", c_void_p(into), c_void_p(tensor.data), c_size_t(4 * size_of(tensor)), c_void_p(1))


def size_of(tensor):
    return int(np.prod(tensor.shape[: tensor.ndim]))


def on_host(array):
    tensor = consume(array)
    assert (tuple(tensor.device), tensor.code, tensor.bits) == ((2, GPU), 2, 32)
    flat = np.empty(size_of(tensor), "f4")
    start_reading(tensor, flat.ctypes.data)
    strides = [4 * step for step in tensor.strides[: tensor.ndim]] if tensor.strides else None
    values = np.ndarray(tensor.shape[: tensor.ndim], "f4", flat, strides=strides)
    tensor.deleter(ctypes.addressof(tensor))
    return values


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=2e-4 * np.abs(theirs).max())


class GpuArrays(unittest.TestCase):
    def test_every_result_stays_on_the_gpu_and_equals_the_cpu_s(self):
        for transform in (
            lambda x, **place: signal.psd(x, fft_size=256, **place).power,
            lambda x, **place: signal.spectrogram(x, fft_size=64, **place).values,
            lambda x, **place: signal.wvd(x, fft_size=32, step=64, **place).values,
            lambda x, **place: signal.cwd(x, fft_size=32, step=256, smoothing=4, **place).values,
            lambda x, **place: signal.fam(x, fft_size=16, max_cycles=33, **place).surface,
            lambda x, **place: signal.fam(x, fft_size=16, **place).profile,
            lambda x, **place: signal.dna(x, regions=4, **place),
        ):
            for x in (IQ, (100 * IQ.real).astype("i2")):
                result = transform(Produced(x))
                self.assertEqual(result.__dlpack_device__(), (2, GPU))
                assert_close(on_host(result), transform(x, device="cpu"))
        assert_close(signal.cumulants(Produced(IQ)), signal.cumulants(IQ))

    def test_rows_land_in_their_places_however_the_work_is_cut(self):
        long = np.tile(IQ, 40) * np.linspace(1, 2, 40 * len(IQ), dtype="f4")
        for transform, x, options in (
            (signal.wvd, long, {"step": 20_000}),  # a chunk for each row
            (signal.wvd, long, {"step": 20_000, "max_times": 2}),  # several chunks for each
            (signal.spectrogram, IQ, {"max_times": 3}),  # several slices for each
        ):
            ours = transform(Produced(x), fft_size=16, **options).values
            assert_close(on_host(ours), transform(x, fft_size=16, device="cpu", **options).values)

    def test_the_place_of_the_work_is_apart_from_that_of_the_data(self):
        expected = signal.psd(IQ, device="cpu").power
        assert_close(signal.psd(IQ, device="cuda").power, expected)
        assert_close(on_host(signal.psd(Produced(IQ), device="cpu").power), expected)

    def test_the_memory_lasts_until_its_consumer_has_finished(self):
        result = signal.psd(Produced(IQ)).power
        owner = weakref.ref(result._owner)
        result.__dlpack__(max_version=(1, 0))  # and nobody takes it
        tensor = consume(result)
        del result
        gc.collect()
        self.assertIsNotNone(owner())

        pinned = POINTER(ctypes.c_float)()
        cuda("cuMemAllocHost_v2", ctypes.byref(pinned), c_size_t(4096))
        start_reading(tensor, ctypes.addressof(pinned.contents))
        tensor.deleter(ctypes.addressof(tensor))
        self.assertIsNone(owner())
        assert_close(pinned[:1024], signal.psd(IQ).power)

    def test_what_would_need_a_copy_is_refused(self):
        for x, cause in (
            (Produced(IQ.astype("c16")), "not complex128"),
            (Produced(IQ, step=2), "contiguous"),
            (Produced(IQ, device_type=10), "move them to the host"),
        ):
            with self.subTest(cause), self.assertRaisesRegex(warpglass.InputError, cause):
                signal.psd(x)
        result = signal.psd(Produced(IQ)).power
        self.assertRaises(BufferError, result.__dlpack__, copy=True)
        self.assertRaises(BufferError, result.__dlpack__, dl_device=(1, 0))
        self.assertRaisesRegex(TypeError, "on a GPU", np.asarray, result)
        self.assertRaises((BufferError, RuntimeError), np.from_dlpack, result)


unittest.main()
