"""The chart engine's CUDA back end gives the CPU's bytes, and how near it comes to what the card's memory allows."""

import json
from collections.abc import Iterator
from pathlib import Path

from bundle import Bundle, Json
from table import Row

CHARTS = 1000
POINTS = 100_000_000
PIXELS = 1400 * 600
LEAST_SPEEDUP = 10


def rows_of(figures: Json, charts: int, points: int) -> Iterator[Row]:
    def floor(size: int) -> str:
        rate = figures["memory_bytes_per_second"]
        return f"floor {size / rate * 1e3:.2f} ms: {size / 1e6:,.0f} MB at {rate / 1e9:,.0f} GB/s"

    def same(name: str, key: str) -> Row:
        return Row(name, "the same" if figures[key] else "different", "", "the CPU's bytes", figures[key])

    batch, speedup = figures["batch_ms"], figures["one_core_ms"] / figures["batch_ms"]
    yield same(f"{charts:,} charts", "batch_same")
    # Each pixel is written once, and read once by the encoder.
    yield Row("  their time", f"{batch:.1f} ms", floor(2 * PIXELS * charts))
    one_core = f"{figures['one_core_ms']:.0f} ms"
    yield Row("  beside one core", f"{speedup:.1f} times", one_core, f"{LEAST_SPEEDUP} times", speedup >= LEAST_SPEEDUP)
    all_cores = figures["all_cores_ms"]
    yield Row(f"  beside {figures['cores']} cores", f"{all_cores / batch:.1f} times", f"{all_cores:.1f} ms")
    yield Row("  auto", figures["auto"])
    resident = figures["resident_ms"]
    yield same(f"{points:,} resident points", "resident_same")
    yield Row("  to a finished picture", f"{resident:.2f} ms", floor(8 * points), "under 1 ms", resident < 1)
    on_host = figures["host_points_ms"]
    yield Row("  beside one core", f"{on_host / resident:.0f} times", f"{on_host:.0f} ms")


def check(bundle: Bundle) -> Iterator[Row]:
    printed = bundle.output_of([Path(__file__).with_name("chart_speed"), "gpu", str(CHARTS), str(POINTS)])
    yield from rows_of(json.loads(printed), CHARTS, POINTS)
