"""The signal engine in the Python package, beside SciPy and the command. Arguments choose classes."""

import gc
import os
import subprocess
import tracemalloc
import unittest

import numpy as np
import scipy.signal
import warpglass
from warpglass import signal

RANDOM = np.random.default_rng(1)
REAL = RANDOM.normal(size=8192)
IQ = (REAL + 1j * RANDOM.normal(size=8192)).astype("c8")


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4 * np.abs(theirs).max())


def from_command(name, *flags):
    IQ.tofile("in.cf32")
    words = [os.environ["WARPGLASS"], "signal", name, "in.cf32", "--rate", "1000", "-o", f"{name}.npy", *flags]
    subprocess.run(words, capture_output=True, check=True)
    return np.load(f"{name}.npy")


def python_bytes_for(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


class Lent:
    """Offers an array through DLPack alone."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class Transforms(unittest.TestCase):
    def test_real_samples_give_scipy_s_answers(self):
        ours = {"segment": 200, "hop": 150, "fft_size": 256, "window": "hamming", "detrend": "constant"}
        theirs = {"nperseg": 200, "noverlap": 50, "nfft": 256, "window": "hamming"}
        for got, wanted in (
            (signal.psd(REAL, 1e3), scipy.signal.welch(REAL, 1e3, nperseg=1024, detrend=False)),
            (
                signal.psd(REAL, 1e3, average="median", **ours),
                scipy.signal.welch(REAL, 1e3, average="median", **theirs),
            ),
            (
                signal.spectrogram(REAL, 1e3, scaling="spectrum", **ours),
                scipy.signal.spectrogram(REAL, 1e3, scaling="spectrum", **theirs),
            ),
        ):
            for part, expected in zip(got, wanted, strict=True):
                assert_close(part, expected)

    def test_two_sides_ascend(self):
        for x in (IQ, REAL):
            wanted = scipy.signal.welch(x, nperseg=1024, detrend=False, return_onesided=False)
            for part, expected in zip(signal.psd(x, two_sided=True), wanted, strict=True):
                assert_close(part, np.fft.fftshift(expected))

    def test_the_others_equal_the_command_s(self):
        shared = {"fft_size": 64, "window": "hann", "max_lag": 20, "smoothing": 5, "step": 4, "reduce": "max"}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in shared.items()] + ["--rows=50"]
        assert_close(signal.wvd(IQ, 1e3, max_times=50, **shared).values.T, from_command("wvd", *flags))
        assert_close(
            signal.cwd(IQ, 1e3, max_times=50, sigma=3, **shared).values.T, from_command("cwd", *flags, "--sigma=3")
        )
        correlation = signal.fam(IQ, 1e3, fft_size=32, hop=4, conjugate=True, alpha_max=0.5, max_cycles=65)
        flags = ["--fft-size=32", "--hop=4", "--conjugate", "--alpha-max=0.5", "--rows=65"]
        assert_close(correlation.surface.T, from_command("fam", *flags))
        self.assertEqual(correlation.surface.shape, (len(correlation.frequencies), len(correlation.cycle_frequencies)))
        self.assertEqual(correlation.profile.shape, correlation.profile_cycle_frequencies.shape)
        self.assertEqual(correlation.profile.max(), correlation.surface.max())
        features = signal.dna(IQ, regions=8, normalised=True)
        assert_close(features, from_command("dna", "--regions=8", "--normalised").reshape(3, 8, 3))

    def test_bpsk_has_its_cumulants_and_is_found(self):
        symbols = RANDOM.choice([-3.0, 3.0], 4000)
        found = signal.cumulants(symbols.astype("c8"), normalised=True)
        np.testing.assert_allclose([found.c21, found.c42, found.c63], [1, -2, 16], rtol=0.01)

        x = 0.1 * (RANDOM.normal(size=100_000) + 1j * RANDOM.normal(size=100_000))
        x[30_000:62_000] += scipy.signal.resample_poly(symbols, 8, 1) * np.exp(0.4j * np.pi * np.arange(32_000))
        (burst,) = signal.scan(x, 1e6).bursts
        self.assertEqual(burst.modulation, "bpsk")
        np.testing.assert_allclose(
            [burst.start, burst.center_hz, burst.symbol_rate_hz], [30e3, 200e3, 125e3], rtol=0.02
        )

    def test_cuda_without_a_gpu_is_unavailable(self):
        with self.assertRaisesRegex(warpglass.UnavailableError, "choose auto or cpu"):
            signal.psd(IQ, device="cuda")
        with self.assertRaisesRegex(warpglass.UnavailableError, "choose auto or cpu"):
            warpglass.chart.batch([[1, 2]], device="cuda")


class Inputs(unittest.TestCase):
    def test_neither_the_samples_nor_the_result_is_copied(self):
        x = np.tile(IQ, 64)
        x.flags.writeable = False
        signal.psd(Lent(x))
        for samples in (x, Lent(x), x.view("f4"), x.view("i2")):
            self.assertLess(python_bytes_for(lambda samples=samples: signal.spectrogram(samples)), x.nbytes / 20)

    def test_a_result_outlives_all_else_and_can_be_written(self):
        expected = signal.spectrogram(IQ).values.copy()
        column = signal.spectrogram(IQ).values[:, 3]
        gc.collect()
        signal.spectrogram(2 * IQ)
        column *= 2
        np.testing.assert_array_equal(column, 2 * expected[:, 3])

    def test_any_row_of_numbers_reads_as_its_values(self):
        whole = np.round(20 * REAL)
        unaligned = np.frombuffer(b"\0" + IQ.tobytes(), "c8", offset=1)
        arrays = [IQ.astype("c16"), IQ[::2], IQ[::-1], IQ.real, whole > 0, np.abs(whole).astype("u1")]
        arrays += [whole.astype(kind) for kind in ("i1", "i2", "i8", "f2")]
        for x in (*arrays, unaligned, IQ.astype(">c8"), whole.astype(">i2"), whole.tolist()):
            expected = signal.psd(np.array(x, "c8" if np.iscomplexobj(x) else "f4")).power
            assert_close(signal.psd(x).power, expected)
        for x in arrays:
            assert_close(signal.psd(Lent(x)).power, signal.psd(x).power)

    def test_bad_input_is_named(self):
        for x, options, cause in (
            (np.zeros((4096, 2)), {}, r"shape \(4096, 2\); for columns of I and Q"),
            (3.0, {}, r"shape \(\)"),
            ([[1], [2, 3]], {}, "one row"),
            ("capture.cu8", {}, "must be numbers"),
            ([], {}, "too few samples"),
            (np.append(REAL, np.nan), {}, "sample 8192 is NaN"),
            (np.ma.masked_greater(REAL, 1), {}, "masked"),
            (IQ, {"sample_rate": 0}, "sample rate"),
            (IQ, {"fft_size": 0}, "fft_size must be at least 1"),
            (IQ, {"fft_size": 2**64 + 256}, "fft_size must be at most"),
            (IQ, {"fft_size": 256.5}, "whole number"),
            (IQ, {"hop": 2000}, "hop must be from 1 to 1024"),
            (IQ, {"window": "han"}, "did you mean hann"),
            (IQ, {"window": np.ones(1024)}, "window must be a name"),
            (IQ, {"device": "gpu"}, "auto, cpu or cuda"),
        ):
            with self.subTest(cause), self.assertRaisesRegex(warpglass.InputError, cause):
                signal.psd(x, **options)
        with self.assertRaisesRegex(warpglass.InputError, "max_times"):
            signal.wvd(np.tile(IQ, 64))


class Tensors(unittest.TestCase):
    def test_read_as_their_values(self):
        import torch

        x = torch.from_numpy(IQ)
        learnt = torch.tensor(REAL, requires_grad=True)
        for tensor, array in (
            (x, IQ),
            (x[5::3], IQ[5::3]),
            (x.conj(), IQ.conj()),
            (x.conj().imag, -IQ.imag),
            (learnt, REAL),
        ):
            np.testing.assert_array_equal(signal.cumulants(tensor, threads=1), signal.cumulants(array, threads=1))
        with self.assertRaisesRegex(warpglass.InputError, "bfloat16"):
            signal.psd(learnt.bfloat16())
        values = signal.spectrogram(x).values
        self.assertEqual(torch.from_dlpack(values).data_ptr(), values.ctypes.data)


unittest.main()
