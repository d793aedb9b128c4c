"""How long one core takes to draw and encode a chart, beside mplfinance."""

import io
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

from table import Row

LEAST_SPEEDUP = 500
MOST_BYTES = 20_000
NO_PEER = 3


def time_mplfinance() -> None:
    """Prints the median time and the size of the same chart: 200 candles, volume and a moving average."""
    try:
        import matplotlib
        import mplfinance
        import numpy
        import pandas
    except ImportError:
        raise SystemExit(NO_PEER) from None
    matplotlib.use("agg")
    random = numpy.random.default_rng(1)
    prices = 67_000 + numpy.cumsum(random.normal(0, 40, 201))
    opens, closes = prices[:-1], prices[1:]
    columns = {
        "Open": opens,
        "High": numpy.maximum(opens, closes) + abs(random.normal(0, 20, 200)),
        "Low": numpy.minimum(opens, closes) - abs(random.normal(0, 20, 200)),
        "Close": closes,
        "Volume": random.lognormal(3, 0.6, 200),
    }
    table = pandas.DataFrame(columns, index=pandas.date_range("2024-03-09 16:00", periods=200, freq="min"))
    times = []
    for _ in range(8):
        file = io.BytesIO()
        start = time.perf_counter()
        save = {"fname": file, "dpi": 100, "format": "png"}
        mplfinance.plot(table, type="candle", volume=True, mav=20, figsize=(14, 6), savefig=save, closefig=True)
        times.append(time.perf_counter() - start)
    print(json.dumps({"ms": statistics.median(times[1:]) * 1e3, "bytes": file.tell()}))


def under(name: str, milliseconds: float, limit: float, note: str = "") -> Row:
    return Row(name, f"{milliseconds:.3g} ms{note}", target=f"under {limit} ms", met=milliseconds < limit)


def beside_peer(milliseconds: float) -> Row:
    name = "beside mplfinance"
    python = os.environ.get("WARPGLASS_PYTHON", "python3")
    done = subprocess.run([python, "-B", __file__], stdout=subprocess.PIPE, check=False)
    if done.returncode == NO_PEER:
        return Row(name, f"skipped: {python} has no mplfinance")
    done.check_returncode()
    peer = json.loads(done.stdout)
    ratio = peer["ms"] / milliseconds
    theirs = f"{peer['ms']:.0f} ms, {peer['bytes'] / 1000:.0f} KB"
    return Row(name, f"{ratio:.0f} times as fast", theirs, f"at least {LEAST_SPEEDUP}", ratio >= LEAST_SPEEDUP)


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    ours = json.loads(subprocess.check_output([warpglass.parents[1] / "bench/chart_speed", "cpu"]))
    size = ours["webp_bytes"]
    return [
        under("200 candles at 1400 x 600, in a loop", ours["loop_ms"], 0.3),
        Row("  while a reference loop ran at its best", f"{ours['alone_ms']:.3g} ms"),
        Row("  while it was slowed", f"{ours['shared_ms']:.3g} ms, for {ours['shared_share']:.0%} of the frames"),
        beside_peer(ours["loop_ms"]),
        under("paced at 60 Hz, median", ours["paced_ms"], 0.5),
        under("paced at 60 Hz, p99", ours["paced_p99_ms"], 1),
        Row("its size as WebP", f"{size / 1000:.1f} KB", target="at most 20 KB", met=size <= MOST_BYTES),
        Row("the same as PNG", f"{ours['png_ms']:.3g} ms, {ours['png_bytes'] / 1000:.1f} KB"),
        Row("allocations in 1,000 frames", str(ours["allocations"]), target="none", met=ours["allocations"] == 0),
        under("a new renderer's first frame", ours["first_frame_ms"], 100),
        under("four noisy lines", ours["lines_ms"], 1, f", {ours['lines_bytes'] / 1000:.1f} KB"),
        under("ten million points, evenly spaced", ours["ten_million_ms"], 20),
        under("ten million points, each with its time", ours["ten_million_timed_ms"], 20),
    ]


if __name__ == "__main__":
    time_mplfinance()
