"""Radio signals of every class that the scan names, with their rate, offset, phase and pulse shape drawn at random."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Samples: TypeAlias = NDArray[np.complex128]
Wave: TypeAlias = NDArray[np.float64]
Random: TypeAlias = np.random.Generator

CLASSES = ("ask", "fsk", "bpsk", "qpsk", "8psk", "qam16", "qam64", "ofdm", "am", "fm", "cw")


@dataclass(frozen=True)
class Signal:
    samples: Samples
    modulation: str
    symbol_rate: float | None  # for each sample, as all frequencies here
    center: float
    start: int
    count: int
    recipe: str


@dataclass(frozen=True)
class Baseband:
    samples: Samples
    recipe: str
    width: float
    symbol_rate: float | None = None


def noise(random: Random, count: int) -> Samples:
    return np.asarray((random.standard_normal(count) + 1j * random.standard_normal(count)) / np.sqrt(2))


def flicker(seed: int) -> Samples:
    """Noise whose power rises toward 0 Hz as 1/f to 1/f², from a corner anywhere in the band or beyond it."""
    random = np.random.default_rng(seed)
    count = round(2 ** random.uniform(14, 19))
    frequencies = np.maximum(np.abs(np.fft.fftfreq(count)), 1 / count)
    power = 1 + (10 ** random.uniform(-2.5, 0.5) / frequencies) ** [1, 1, 2, 1.5][seed % 4]
    return np.asarray(np.fft.ifft(np.fft.fft(noise(random, count)) * np.sqrt(power)))


def resampled(samples: Samples, count: int) -> Samples:
    bins = np.fft.fft(samples)
    half = min(len(samples), count) // 2
    kept = np.zeros(count, complex)
    kept[:half], kept[-half:] = bins[:half], bins[-half:]
    return np.asarray(np.fft.ifft(kept) * count / len(samples))


def shaped(symbols: Samples, period: float, pulse: str, roll_off: float) -> Samples:
    """Square pulses, or raised-cosine ones and their root, made in the frequency domain so that any period will do."""
    count = round(len(symbols) * period)
    if pulse == "square":
        return symbols[np.arange(count) * len(symbols) // count]
    cycles = np.round(np.fft.fftfreq(count) * count).astype(int)
    slope = np.clip((np.abs(cycles) / len(symbols) - (1 - roll_off) / 2) / roll_off, 0, 1)
    gain = np.cos(np.pi / 2 * slope) ** (1 if pulse == "root" else 2)
    return np.asarray(np.fft.ifft(np.fft.fft(symbols)[cycles % len(symbols)] * gain))


def constellation(modulation: str, random: Random) -> Samples:
    if modulation == "ask":
        return np.arange(random.choice([2, 2, 4])).astype(complex)
    if modulation.startswith("qam"):
        side = round(int(modulation[3:]) ** 0.5)
        levels = 2 * np.arange(side) - side + 1
        return np.asarray((levels[:, None] + 1j * levels).ravel())
    order = {"bpsk": 2, "qpsk": 4, "8psk": 8}[modulation]
    return np.exp(2j * np.pi * np.arange(order) / order)


def linear(modulation: str, random: Random, symbols: int, period: float) -> Baseband:
    points = constellation(modulation, random)
    pulse = str(random.choice(["root", "root", "root", "raised", "square"] + ["square"] * 3 * (modulation == "ask")))
    period = max(period, 4) if pulse == "square" else period
    roll_off = random.uniform(0.2, 0.5)
    samples = shaped(random.choice(points, symbols), period, pulse, roll_off)
    rate = symbols / len(samples)
    return Baseband(samples, f"{len(points)} points, {pulse} {roll_off:.2f}", 1.5 * rate, rate)


def fsk(random: Random, symbols: int, period: float) -> Baseband:
    tones = int(random.choice([2, 2, 2, 4]))
    index = float(random.choice([0.5, 1, random.uniform(0.4, 1.2), random.uniform(1, 3) if tones == 2 else 0.7]))
    smoothing = float(random.choice([0, 0, 0.5, 0.35]))
    period = max(period, 1.6 * (index * (tones - 1) + 1.5))
    levels = (2 * random.integers(tones, size=symbols) - tones + 1).astype(complex)
    steps = shaped(levels, period, "square", 0)
    rate = symbols / len(steps)
    if smoothing:
        gain = 2 ** (-((np.fft.fftfreq(len(steps)) / rate / smoothing) ** 2) / 2)
        steps = np.fft.ifft(np.fft.fft(steps) * gain)
    samples = np.exp(1j * np.pi * index * rate * np.cumsum(steps.real))
    return Baseband(samples, f"{tones} tones, h {index:.2f}, BT {smoothing}", (index * (tones - 1) + 1.5) * rate, rate)


def ofdm(random: Random, symbols: int, period: float) -> Baseband:
    """Each symbol of a subcarrier counts as one, as its energy does."""
    size = int(random.choice([64, 64, 128, 256]))
    prefix = size // int(random.choice([4, 4, 8]))
    used = [k for k in range(-round(0.41 * size), round(0.41 * size) + 1) if k]
    grid = np.zeros((max(symbols // len(used), 24), size), complex)
    grid[:, used] = random.choice(constellation(str(random.choice(["qpsk", "qam16"])), random), (len(grid), len(used)))
    blocks = np.fft.ifft(grid)
    samples = np.hstack([blocks[:, -prefix:], blocks]).ravel()
    samples = resampled(samples, round(len(samples) * max(period / 2.5, 1)))
    rate = len(grid) / len(samples)
    return Baseband(samples, f"{size} carriers, prefix {prefix}", 0.84 * rate * (size + prefix), rate)


def message(random: Random, count: int, top: float) -> tuple[Wave, str]:
    """With a peak of about 1: one tone, a few, or noise in a band like that of speech."""
    tones = int(random.choice([0, 0, 1, 3]))
    if tones:
        frequencies = random.uniform(0.15, 1, tones) * top
        wave = np.cos(2 * np.pi * np.outer(frequencies, np.arange(count)) + random.uniform(0, 7, (tones, 1))).mean(0)
        return wave, f"{tones} tones"
    frequencies = np.fft.rfftfreq(count)
    passed = (frequencies < top) & (frequencies > top * random.choice([0, 0.1]))
    wave = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * passed, count)
    return wave / wave.std() / 3, "noise"


def analogue(modulation: str, random: Random, count: int, period: float) -> Baseband:
    if modulation == "cw":
        return Baseband(np.ones(count, complex), "", 0)
    if modulation == "am":
        wave, recipe = message(random, count, 0.5 / period)
        depth = random.uniform(0.4, 1)
        return Baseband((1 + depth * wave).astype(complex), f"{recipe}, depth {depth:.2f}", 1 / period)
    index = random.uniform(1, 5)
    top = 0.75 / period / (index + 1)
    wave, recipe = message(random, count, top)
    return Baseband(np.exp(2j * np.pi * index * top * np.cumsum(wave)), f"{recipe}, index {index:.1f}", 1.5 / period)


def generate(modulation: str, es_n0_db: float, seed: int, symbols: int = 4000) -> Signal:
    """Half fill their capture, and half have noise around them.

    For OFDM, Es/N0 is that of a subcarrier. An analogue signal gets the length and the noise of a digital one as wide.
    """
    random = np.random.default_rng([seed, CLASSES.index(modulation)])
    period = float(np.exp(random.uniform(np.log(2.5), np.log(24))))
    if modulation in ("am", "fm", "cw"):
        base = analogue(modulation, random, round(symbols * period), period)
    elif modulation == "ofdm":
        base = ofdm(random, symbols, period)
        period = 1 / base.width
    else:
        base = fsk(random, symbols, period) if modulation == "fsk" else linear(modulation, random, symbols, period)
        period = len(base.samples) / symbols

    count = len(base.samples)
    center = random.uniform(-1, 1) * min(0.25, max(0.48 - base.width / 2, 0.01))
    carrier = np.exp(2j * np.pi * (center * np.arange(count) + random.uniform()))
    amplitude = np.sqrt(10 ** (es_n0_db / 10) / period / np.mean(np.abs(base.samples) ** 2))
    before, after = (round(count * share) for share in random.uniform(0.1, 1, 2) * random.integers(2))
    samples = noise(random, before + count + after)
    samples[before : before + count] += amplitude * base.samples * carrier
    recipe = f"{base.recipe}, {period:.2f} samples a symbol"
    return Signal(samples * 10 ** random.uniform(-3, 1), modulation, base.symbol_rate, center, before, count, recipe)
