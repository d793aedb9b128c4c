"""The real captures of the large test data, with what their sources and its TRUTH.md say about them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

Burst = dict[str, Any]


@dataclass(frozen=True)
class Known:
    pattern: str
    symbol_rate: float  # for each sample where the sample rate is unknown
    tolerance: float
    modulation: str | None  # None for an FM receiver's audio, which does not show it
    flags: tuple[str, ...] = ()

    def path(self, data: Path) -> Path:
        return next((data / "public/radio").glob(self.pattern))

    def error(self, burst: Burst) -> float:
        return float((burst["symbol_rate_hz"] or 0) / self.symbol_rate - 1)

    def fits(self, burst: Burst) -> bool:
        return abs(self.error(burst)) <= self.tolerance and self.modulation in (None, burst["modulation"])


WIFI = ("--format", "cs16", "--rate", "20M")
CAPTURES = (
    Known("*/ao73.wav", 1200, 0.005, "bpsk"),
    Known("*/kr01.wav", 1200, 0.005, "bpsk"),
    Known("*/picsat.wav", 1200, 0.005, "bpsk"),
    Known("*/entrysat.wav", 9600, 0.005, "bpsk"),
    Known("*/lilacsat1.wav", 9600, 0.005, "bpsk"),
    Known("*/aausat_4.wav", 2400, 0.005, None),
    Known("*/gomx_1.wav", 4800, 0.005, None),
    Known("*/us01.wav", 9600, 0.005, None),
    Known("rtl-wmbus/*.cu8", 100e3, 0.01, "fsk", ("--rate", "1.6M")),
    Known("openofdm/dot11a*", 250e3, 0.005, "ofdm", WIFI),
    Known("openofdm/dot11n*", 250e3, 0.005, "ofdm", WIFI),
    Known("urh/fsk.complex", 1 / 100, 0.005, "fsk"),
    Known("urh/ask.complex", 1 / 300, 0.06, "ask"),
    Known("urh/enocean.complex", 1 / 40, 0.005, "ask"),
    Known("urh/ook_overshoot.complex16s", 1 / 500, 0.005, "ask"),
)


def strongest(bursts: list[Burst]) -> Burst:
    """The one with the most energy."""
    nothing = {"modulation": "nothing", "symbol_rate_hz": None, "confidence": 0}
    return max(bursts, key=lambda b: float(b["count"] * b["bandwidth_hz"] * 10 ** (b["snr_db"] / 10)), default=nothing)
