"""The transforms as a careful user would write them for NumPy or CuPy, at the settings of transform_speed.cpp.

They stay in single precision, use views for gathers, and use every symmetry that ours do. Their windows and kernels are
made once, outside the timing, though ours are made in each call.
"""

import time
from collections.abc import Callable
from typing import Any

Array = Any

SAMPLES = {"wvd": 10_000, "cwd": 10_000, "fam": 100_000, "dna": 50_000, "cumulants": 100_000}
TITLES = {
    "welch": "Welch",
    "wvd": "Wigner-Ville",
    "cwd": "Choi-Williams",
    "fam": "FAM",
    "dna": "RF-DNA",
    "cumulants": "cumulants",
}
MOST_DIFFERENCE = 1e-4

SIZE, LAGS, STEP, SMOOTHING = 256, 128, 4, 64


def best_seconds(work: Callable[[], object], budget: float) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def noisy_qpsk(numpy: Any, count: int) -> Array:
    random = numpy.random.default_rng(1)
    symbols = numpy.array([1, 1j, -1, -1j], numpy.complex64)[random.integers(4, size=count // 8 + 1)]
    return symbols.repeat(8)[:count] + random.standard_normal(2 * count, numpy.float32).view(numpy.complex64) / 4


def difference(numpy: Any, ours: Array, theirs: Array) -> float:
    """As a share of the peak."""
    return float(numpy.abs(ours - theirs).max() / numpy.abs(theirs).max())


class Peers:
    """Each method gives the parts of a result. `xp` is numpy or cupy, and `fft` is its scipy.fft."""

    def __init__(self, xp: Any, fft: Any) -> None:
        self.xp, self.fft = xp, fft
        half = xp.arange(-15, 17) - 0.5
        taps = xp.sinc(half) * xp.i0(8 * xp.sqrt(1 - (half / 16) ** 2))
        self.taps = (taps / taps.sum()).astype(xp.float32)
        # The signs centre the spectrum, and SIZE undoes the scaling of irfft.
        self.lag_window = (xp.hamming(2 * LAGS - 1)[LAGS - 1 :] * (-1.0) ** xp.arange(LAGS) * SIZE).astype(xp.float32)
        self.hann = xp.hanning(1025)[:-1].astype(xp.float32)
        self.kernel_spectra: dict[int, Array] = {}

    def view(self, values: Array, shape: tuple[int, int], steps: tuple[int, int]) -> Array:
        return self.xp.lib.stride_tricks.as_strided(values, shape, [step * values.itemsize for step in steps])

    def welch(self, x: Array) -> list[Array]:
        spectra = self.fft.fft(self.view(x, (x.size // 512 - 1, 1024), (512, 1)) * self.hann, overwrite_x=True)
        parts = spectra.view(self.xp.float32)
        power = self.xp.square(parts, out=parts).mean(axis=0).reshape(-1, 2).sum(axis=1)
        return [self.xp.fft.fftshift(power / self.hann.dot(self.hann))]

    def half_samples(self, x: Array, length: int) -> Array:
        u = self.xp.zeros(2 * length, self.xp.complex64)
        u[: 2 * x.size : 2] = x
        u.real[1 : 2 * x.size : 2] = self.xp.convolve(x.real, self.taps)[16 : 16 + x.size]
        u.imag[1 : 2 * x.size : 2] = self.xp.convolve(x.imag, self.taps)[16 : 16 + x.size]
        return u

    def wvd(self, x: Array) -> list[Array]:
        u = self.half_samples(x, x.size)
        shape = ((x.size - SIZE + STEP - 1) // STEP, LAGS)
        later = self.view(u.conj()[SIZE:], shape, (2 * STEP, 1))
        earlier = self.view(u[::-1].copy()[u.size - 1 - SIZE - 2 * STEP * (shape[0] - 1) :], shape, (2 * STEP, 1))[::-1]
        lags = self.xp.zeros((shape[0], LAGS + 1), self.xp.complex64)
        self.xp.multiply(later, earlier, out=lags[:, :LAGS])
        lags[:, :LAGS] *= self.lag_window
        return [self.fft.irfft(lags, SIZE, overwrite_x=True)]

    def kernel_spectrum(self, length: int) -> Array:
        xp = self.xp
        if length not in self.kernel_spectra:
            distance = xp.arange(-SMOOTHING, SMOOTHING + 1)
            weights = xp.exp(-(distance**2) / xp.maximum(4.0 * xp.arange(LAGS)[:, None] ** 2, 1e-9))
            kernel = xp.zeros((LAGS, length))
            kernel[:, distance] = weights / weights.sum(axis=1, keepdims=True) * self.lag_window[:, None] / STEP
            self.kernel_spectra[length] = self.fft.fft(kernel).real.astype(xp.float32).repeat(2, axis=1)
        return self.kernel_spectra[length]

    def cwd(self, x: Array) -> list[Array]:
        """Smooths by FFT, and folds the spectrum so that only the wanted times are transformed back."""
        length = -(-x.size // 1024) * 1024
        u = self.half_samples(x, length + LAGS)
        later = self.view(u.conj()[LAGS:], (LAGS, length), (1, 2))
        earlier = self.view(u[1:], (LAGS, length), (1, 2))[::-1]
        products = self.xp.multiply(later, earlier, out=self.xp.empty((LAGS, length), self.xp.complex64))
        spectra = self.fft.fft(products, overwrite_x=True)
        spectra.view(self.xp.float32)[:] *= self.kernel_spectrum(length)
        smoothed = self.fft.ifft(spectra.reshape(LAGS, STEP, -1).sum(axis=1), overwrite_x=True)
        first, times = (SIZE - LAGS) // 2 // STEP, (x.size - SIZE + STEP - 1) // STEP
        return [self.fft.irfft(smoothed[:, first : first + times].T, SIZE)]

    def fam(self, x: Array) -> list[Array]:
        """For 1,025 to 2,048 blocks, whose cycle frequencies are pooled 129 to a row."""
        xp, hop, padded, band, per_row = self.xp, SIZE // 4, 2048, 512, 129
        blocks, half, most = 1 + (x.size - SIZE) // hop, band // 2, band * SIZE // 2
        window = xp.hamming(SIZE).astype(xp.float32)
        spectra = self.fft.fft(self.view(x, (blocks, SIZE), (hop, 1)) * (window / xp.sqrt(blocks * window.dot(window))))
        spectra *= xp.array([1, -1j, -1, 1j], xp.complex64)[xp.outer(xp.arange(blocks) % 4, xp.arange(SIZE)) % 4]
        channels = xp.zeros((SIZE, padded), xp.complex64)
        channels[:, :blocks] = xp.fft.fftshift(spectra, axes=1).T
        conjugates, products = channels.conj(), xp.empty_like(channels)

        side = (most + per_row // 2) // per_row
        surface, profile = xp.zeros((2 * side + 1, SIZE), xp.float32), xp.zeros(2 * most + 1, xp.float32)
        for apart in range(SIZE // 2 + 1):
            pairs, centre = SIZE - apart, apart * band
            xp.multiply(channels[apart:], conjugates[:pairs], out=products[:pairs])
            bins = self.fft.fft(products[:pairs], overwrite_x=True)
            magnitudes = xp.concatenate([xp.abs(bins[:, -half:]), xp.abs(bins[:, : half + 1])], axis=1)
            # The mirrored pairs have the same magnitudes in reverse.
            for cells, start in ((magnitudes[:, :-1], centre - half), (magnitudes[:, :0:-1], -centre - half)):
                low, high = max(start, -most), min(start + band, most + 1)
                profile[most + low : most + high] = cells[:, low - start : high - start].max(axis=0)
                for row in range((low + per_row // 2) // per_row, (high - 1 + per_row // 2) // per_row + 1):
                    first = row * per_row - per_row // 2
                    pooled = cells[:, max(first, low) - start : min(first + per_row, high) - start].max(axis=1)
                    into = surface[side + row, apart // 2 : apart // 2 + pairs]
                    xp.maximum(into, pooled, out=into)
        return [surface, profile]

    def dna(self, x: Array) -> list[Array]:
        xp = self.xp
        steps = xp.angle(x[1:] * x[:-1].conj())
        values = xp.concatenate([xp.abs(x), xp.angle(x), steps, steps[-1:]]).reshape(60, -1)
        values -= values.mean(axis=1, keepdims=True)
        squares = values * values
        variance = squares.mean(axis=1)
        third, fourth = (xp.einsum("ij,ij->i", squares, other) / values.shape[1] for other in (values, squares))
        return [xp.stack([variance, third / (variance + 1e-10) ** 1.5, fourth / (variance + 1e-10) ** 2 - 3], axis=1)]

    def cumulants(self, x: Array) -> list[Array]:
        """Each moment is one dot product of z, z^2, z^3 and z|z|^2."""
        xp = self.xp
        z = x - x.mean()
        square = z * z
        cube, mixed = square * z, square * z.conj()
        dots = [(z, z), (square, z), (cube, z), (mixed, z), (cube, cube), (cube, mixed), (mixed, mixed)]
        conjugated = [(z, z), (z, square), (square, square), (mixed, mixed)]
        sums = xp.stack([a.dot(b) for a, b in dots] + [xp.vdot(a, b) for a, b in conjugated]).tolist()
        m20, m30, m40, m41, m60, m61, m62, m21, m31, m42, m63 = (each / x.size for each in sums)
        c60 = m60 - 15 * m20 * m40 + 30 * m20**3 - 10 * m30**2
        c61 = m61 - 5 * m21 * m40 - 10 * m20 * m41 + 30 * m20**2 * m21 - 10 * m30 * m31
        c62 = m62 - 6 * m20 * m42 - 8 * m21 * m41 - m20.conjugate() * m40 + 6 * m20 * abs(m20) ** 2 + 24 * m21**2 * m20
        c62 -= 4 * m30 * m31.conjugate() + 6 * m31**2
        c63 = m63 - 9 * m21 * m42 - 6 * (m20.conjugate() * m41).real + 18 * abs(m20) ** 2 * m21 + 12 * m21**3
        c63 -= abs(m30) ** 2 + 9 * abs(m31) ** 2
        fourth = [m40 - 3 * m20**2, m41 - 3 * m20 * m21, m42 - abs(m20) ** 2 - 2 * m21**2]
        return [xp.array([m20, m21, *fourth, c60, c61, c62, c63], xp.complex64).view(xp.float32)]
