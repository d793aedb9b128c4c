"""Each bottleneck of the OpenCL example, recorded live."""

import json
import subprocess
from pathlib import Path

from table import Row

PLANTS = ["host-stall", "periodic-stall", "small-copies", "launch-bound", "small-grid", "memory-growth", "failed-call"]


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    program, path = warpglass.parents[1] / "examples/opencl_pipeline", scratch / "plant.warp"
    rows = []
    for plant in ["none", *PLANTS]:
        options = ["--plant", plant] if plant in PLANTS else []
        subprocess.run([warpglass, "run", "-o", path, "--", program, *options], capture_output=True, check=False)
        findings = json.loads(subprocess.check_output([warpglass, "report", "--json", path]))["findings"]
        found = findings[0]["cause"] if findings else "none"
        rows.append(Row(f"planted: {plant}", found, target="found first", met=found == plant))
    return rows
