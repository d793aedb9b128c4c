"""What tells one signal from another: RF-DNA, cumulants and the scan."""

import math
from ctypes import POINTER, c_double
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._library import Handle
from ._native import CumulantOptions, DnaOptions, NativeBurst, NativeScan, ScanOptions, plane_of, run

_DNA_SEQUENCES = 3


class Cumulants(NamedTuple):
    """Cpq has order p, with q of its factors conjugated."""

    mean: complex
    c20: complex
    c21: complex
    c40: complex
    c41: complex
    c42: complex
    c60: complex
    c61: complex
    c62: complex
    c63: complex


@dataclass(frozen=True)
class Burst:
    #: In samples.
    start: int
    count: int
    center_hz: float
    bandwidth_hz: float
    snr_db: float
    symbol_rate_hz: float | None
    modulation: str
    confidence: float


@dataclass(frozen=True)
class Scan:
    #: In order of start.
    bursts: list[Burst]
    #: False when `max_bursts` ended it early.
    is_complete: bool


def dna(
    x: Any, *, regions: int = 20, normalised: bool = False, device: str = "auto", threads: int | None = None
) -> Any:
    """`features[sequence, region, statistic]`: of amplitude, phase and frequency, the variance, skewness and kurtosis.

    `normalised` takes out gain, carrier phase and carrier offset.
    """
    options = DnaOptions(regions=regions, normalised=normalised)
    return plane_of("dna", x, 1, options, device, threads).in_parts(_DNA_SEQUENCES)


def cumulants(
    x: Any, *, normalised: bool = False, noise_power: float = 0, device: str = "auto", threads: int | None = None
) -> Cumulants:
    """To the sixth order. `normalised` divides Cpq by (C21 - noise_power) ** (p / 2)."""
    parts = (c_double * (2 * len(Cumulants._fields)))()
    options = CumulantOptions(normalised=normalised, noise_power=noise_power or None)
    run("cumulants", x, 1, options, device, threads, parts)
    return Cumulants(*map(complex, parts[::2], parts[1::2]))


def _burst_of(native: NativeBurst) -> Burst:
    symbol_rate = None if math.isnan(native.symbol_rate_hz) else native.symbol_rate_hz
    place = (native.start, native.count, native.center_hz, native.bandwidth_hz)
    return Burst(*place, native.snr_db, symbol_rate, native.modulation.decode(), native.confidence)


def scan(x: Any, sample_rate: float = 1, *, max_bursts: int = 10_000, threads: int | None = None) -> Scan:
    """Finds the transmissions in the samples, and measures and classifies each. It runs on the CPU."""
    pointer = POINTER(NativeScan)()
    run("scan", x, sample_rate, ScanOptions(max_bursts=max_bursts), "cpu", threads, pointer)
    with Handle(pointer, "scan_free", "scan") as held:
        found = held.contents
        return Scan([_burst_of(each.contents) for each in found.bursts[: found.burst_count]], bool(found.is_complete))
