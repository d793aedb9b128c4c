"""How long the verdict on a large recording takes, and in how much memory."""

import json
import os
import subprocess
import time
from pathlib import Path

from table import Row

EVENTS = 10_000_000
MOST_SECONDS = 10
MOST_MEGABYTES = 1000


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    recording = scratch / "large.warp"
    subprocess.run([warpglass.parents[1] / "bench/verdict_recording", recording, str(EVENTS)], check=True)
    start = time.perf_counter()
    with subprocess.Popen([warpglass, "report", "--json", recording], stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        report = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    seconds = time.perf_counter() - start
    megabytes = usage.ru_maxrss * 1024 / 1e6
    if report["devices"][0]["kernels"] != EVENTS // 2 or report["findings"][0]["cause"] != "host-stall":
        raise RuntimeError(f"the verdict is wrong: {report['verdict']}")
    return [
        Row(f"{EVENTS:,} events", f"{seconds:.1f} s", target=f"under {MOST_SECONDS} s", met=seconds < MOST_SECONDS),
        Row("peak memory", f"{megabytes:.0f} MB", target=f"under {MOST_MEGABYTES} MB", met=megabytes < MOST_MEGABYTES),
    ]
