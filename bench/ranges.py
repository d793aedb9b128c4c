"""What a range of the C interface costs the thread that makes it."""

import json
import subprocess
from pathlib import Path

from table import Row


def figures_of(*command: str | Path) -> list[float]:
    return [float(word) for word in subprocess.check_output(command, stderr=subprocess.DEVNULL).split()]


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    program, path = warpglass.parents[1] / "bench/range_cost", scratch / "ranges.warp"
    made, recorded, _, clocks, cycles = figures_of(warpglass, "run", "-o", path, "--", program)
    report = json.loads(subprocess.check_output([warpglass, "report", "--json", path]))
    arrived = sum(each["count"] for each in report["ranges"])
    _, plain, by_calls, _, _ = figures_of(program)
    _, dormant, _, _, _ = figures_of(warpglass, "env", "--", program)
    return [
        Row(
            "a range, recorded",
            f"{recorded:.0f} ns; {arrived:,} of {made:,.0f} arrived",
            f"two clock_gettime calls {clocks:.0f} ns, two of the time-stamp counter {cycles:.0f} ns",
            "50 ns, and all",
            recorded < 50 and arrived == made,
        ),
        Row("not recorded", f"{plain:.1f} ns", f"without the inline check {by_calls:.1f} ns", "2 ns", plain < 2),
        Row("with a dormant tracer", f"{dormant:.1f} ns", "", "2 ns", dormant < 2),
    ]
