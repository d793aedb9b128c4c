"""The dashboard's server: latency and loss at full rate, many viewers, and zooming a large recording.

WARPGLASS_FEED_SECONDS sets how long the first lasts: 600 is the figure that is promised.
"""

import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from table import Row
from tracing import resident_mb

SECONDS = float(os.environ.get("WARPGLASS_FEED_SECONDS", "20"))
CROWD_SECONDS = 15
VIEWERS = 100
EVENTS = 10_000_000
MOST_DELAY_MS = 16
MOST_ZOOM_MS = 50


def watched(programs: Path, seconds: float, viewers: int) -> Any:
    return json.loads(subprocess.check_output([programs / "dashboard_source", str(seconds), str(viewers)]))


def delay_row(name: str, seen: Any) -> Row:
    figure = f"{seen['p99_ms']:.1f} ms at p99, {seen['p50_ms']:.1f} ms median"
    return Row(name, figure, target=f"under {MOST_DELAY_MS} ms", met=seen["p99_ms"] < MOST_DELAY_MS)


def live_rows(programs: Path) -> list[Row]:
    one = watched(programs, SECONDS, 1)
    crowd = watched(programs, CROWD_SECONDS, VIEWERS)
    rate, fewest = one["frames_per_second"], crowd["frames_per_second"]
    return [
        delay_row("8 devices x 22 series x 1 kHz, from a sample's end to a client", one),
        Row(f"  lost in {SECONDS:.0f} s", f"{one['lost']} of {one['samples']:,}", target="0", met=one["lost"] == 0),
        Row("  frames", f"{rate:.0f} a second, {one['bytes_per_value']:.1f} bytes a value", "", "120", rate >= 120),
        delay_row(f"{VIEWERS} viewers, one stalled", crowd),
        Row(
            "  the others lost; the stalled one was told",
            f"{crowd['lost']}; {'yes' if crowd['stalled_was_told'] else 'no'}",
            target="0; yes",
            met=crowd["lost"] == 0 and crowd["stalled_was_told"],
        ),
        Row("  the fewest frames", f"{fewest:.0f} a second", target="120", met=fewest >= 120),
    ]


def zoom_rows(warpglass: Path, programs: Path, scratch: Path) -> list[Row]:
    recording = scratch / "large.warp"
    subprocess.run([programs / "verdict_recording", recording, str(EVENTS)], check=True)
    start = time.perf_counter()
    with subprocess.Popen([warpglass, "serve", recording], stdout=subprocess.PIPE, text=True) as served:
        try:
            assert served.stdout
            address = served.stdout.readline().strip()
            ready_ms = 1000 * (time.perf_counter() - start)
            lines = subprocess.check_output([programs / "dashboard_zoom", address], text=True).splitlines()
            megabytes = resident_mb(served.pid)
        finally:
            served.terminate()
    times: dict[str, list[float]] = {}
    for kind, milliseconds in map(str.split, lines):
        times.setdefault(kind, []).append(float(milliseconds))
    zooms = [
        Row(
            f"  {name}, {len(times[kind])} zooms",
            f"{max(times[kind]):.1f} ms at most, {statistics.median(times[kind]):.1f} ms median",
            target=f"under {MOST_ZOOM_MS} ms",
            met=max(times[kind]) < MOST_ZOOM_MS,
        )
        for kind, name in (("history", "the timeline"), ("idle", "idle gaps"))
    ]
    opening = f"{(ready_ms + times['first'][0]) / 1000:.1f} s, {megabytes:.0f} MB"
    return [Row(f"{EVENTS:,} events, until the first timeline", opening), *zooms]


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    programs = warpglass.parents[1] / "bench"
    return live_rows(programs) + zoom_rows(warpglass, programs, scratch)
