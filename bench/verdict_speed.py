"""How long the verdict on a large recording takes, and in how much memory."""

import json
import subprocess
from pathlib import Path

from process_cost import cost_of
from table import Row

EVENTS = 10_000_000
MOST_SECONDS = 10
MOST_MEGABYTES = 1000


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    recording = scratch / "large.warp"
    subprocess.run([warpglass.parents[1] / "bench/verdict_recording", recording, str(EVENTS)], check=True)
    cost = cost_of(warpglass, "report", "--json", recording)
    report, seconds, megabytes = json.loads(cost.output), cost.seconds, cost.peak_bytes / 1e6
    if report["devices"][0]["kernels"] != EVENTS // 2 or report["findings"][0]["cause"] != "host-stall":
        raise RuntimeError(f"the verdict is wrong: {report['verdict']}")
    return [
        Row(f"{EVENTS:,} events", f"{seconds:.1f} s", target=f"under {MOST_SECONDS} s", met=seconds < MOST_SECONDS),
        Row("peak memory", f"{megabytes:.0f} MB", target=f"under {MOST_MEGABYTES} MB", met=megabytes < MOST_MEGABYTES),
    ]
