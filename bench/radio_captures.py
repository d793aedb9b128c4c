"""The real captures of the large test data, with what their sources and its TRUTH.md say about them."""

import wave
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from radio_signals import Samples, noise

Burst = dict[str, Any]
PART_TYPES = {"cu8": "u1", "cs8": "i1", "cs16": "<i2", "cf32": "<f4"}


@dataclass(frozen=True)
class Known:
    pattern: str
    symbol_rate: float  # for each sample where the sample rate is unknown
    tolerance: float
    modulation: str | None  # None for an FM receiver's audio, which does not show it
    sample_rate: float = 48_000
    raw_format: str | None = None

    @property
    def flags(self) -> tuple[str, ...]:
        return ("--format", self.raw_format, "--rate", str(self.sample_rate)) if self.raw_format else ()

    def path(self, data: Path) -> Path:
        return next((data / "public/radio").glob(self.pattern))

    def samples(self, data: Path) -> Samples:
        if not self.raw_format:
            with wave.open(str(self.path(data))) as file:
                return np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(float)
        parts = np.fromfile(self.path(data), PART_TYPES[self.raw_format]).astype(float)
        return (parts - 128 * (self.raw_format == "cu8")).view(complex)

    def error(self, burst: Burst) -> float:
        return float((burst["symbol_rate_hz"] or 0) / self.symbol_rate - 1)

    def fits(self, burst: Burst) -> bool:
        return abs(self.error(burst)) <= self.tolerance and self.modulation in (None, burst["modulation"])


CAPTURES = (
    Known("*/ao73.wav", 1200, 0.005, "bpsk"),
    Known("*/kr01.wav", 1200, 0.005, "bpsk"),
    Known("*/picsat.wav", 1200, 0.005, "bpsk"),
    Known("*/entrysat.wav", 9600, 0.005, "bpsk"),
    Known("*/lilacsat1.wav", 9600, 0.005, "bpsk"),
    Known("*/aausat_4.wav", 2400, 0.005, None),
    Known("*/gomx_1.wav", 4800, 0.005, None),
    Known("*/us01.wav", 9600, 0.005, None),
    Known("rtl-wmbus/*.cu8", 100e3, 0.01, "fsk", 1.6e6, "cu8"),
    Known("openofdm/dot11a*", 250e3, 0.005, "ofdm", 20e6, "cs16"),
    Known("openofdm/dot11n*", 250e3, 0.005, "ofdm", 20e6, "cs16"),
    Known("urh/fsk.complex", 1 / 100, 0.005, "fsk", 1, "cf32"),
    Known("urh/ask.complex", 1 / 300, 0.06, "ask", 1, "cf32"),
    Known("urh/enocean.complex", 1 / 40, 0.005, "ask", 1, "cf32"),
    Known("urh/ook_overshoot.complex16s", 1 / 500, 0.005, "ask", 1, "cs8"),
)


def strongest(bursts: list[Burst]) -> Burst:
    """The one with the most energy."""
    nothing = {"modulation": "nothing", "symbol_rate_hz": None, "confidence": 0}
    return max(bursts, key=lambda b: float(b["count"] * b["bandwidth_hz"] * 10 ** (b["snr_db"] / 10)), default=nothing)


def perturbed(samples: Samples, seed: int) -> Iterator[tuple[str, Samples]]:
    """As another receiver, or another cut of the same recording, might have it."""
    random = np.random.default_rng(seed)
    count, is_real = len(samples), np.isrealobj(samples)
    # Of the strongest stretch, since some captures are mostly quiet.
    level = np.sqrt(max(np.mean(np.abs(part) ** 2) for part in np.array_split(samples, 50)))
    hiss = np.sqrt(2) * noise(random, count).real if is_real else noise(random, count)
    yield "scaled", samples * 1e-4
    yield "trimmed", samples[round(count * random.uniform(0.01, 0.08)) : -round(count * random.uniform(0.01, 0.08))]
    yield "with an offset", samples + 0.3 * level
    yield "with noise 20 dB down", samples + 0.1 * level * hiss
    yield "with noise 12 dB down", samples + 0.25 * level * hiss
    yield "rounded to 6 bits", np.round(samples / np.abs(samples).max() * 31)
    if not is_real:
        yield "mirrored", samples.conj()
        for shift in (0.013, -0.11):
            yield "shifted", samples * np.exp(2j * np.pi * shift * np.arange(count))
