"""Each bottleneck of the OpenCL example, recorded live, and the gate of `diff` on repeated runs of it."""

import json
import subprocess
from pathlib import Path

from table import Row

PLANTS = ["host-stall", "periodic-stall", "small-copies", "launch-bound", "small-grid", "memory-growth", "failed-call"]
PAIRS = 20


def record(warpglass: Path, path: Path, *options: str) -> Path:
    program = warpglass.parents[1] / "examples/opencl_pipeline"
    subprocess.run([warpglass, "run", "-o", path, "--", program, *options], capture_output=True, check=False)
    return path


def first_cause(warpglass: Path, path: Path) -> str:
    findings = json.loads(subprocess.check_output([warpglass, "report", "--json", path]))["findings"]
    return str(findings[0]["cause"]) if findings else "none"


def gate_status(warpglass: Path, before: Path, after: Path) -> int:
    command = [str(warpglass), "diff", str(before), str(after), "--fail-if-slower", "10"]
    return subprocess.run(command, capture_output=True, check=False).returncode


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    rows = []
    for plant in ["none", *PLANTS]:
        found = first_cause(
            warpglass, record(warpglass, scratch / "plant.warp", *(["--plant", plant] if plant != "none" else []))
        )
        rows.append(Row(f"planted: {plant}", found, target="found first", met=found == plant))

    passed = failed = 0
    for _ in range(PAIRS):
        before = record(warpglass, scratch / "before.warp")
        passed += gate_status(warpglass, before, record(warpglass, scratch / "same.warp")) == 0
        failed += gate_status(warpglass, before, record(warpglass, scratch / "slower.warp", "--work", "120")) == 1
    return [
        *rows,
        Row("identical runs that pass the gate at 10 %", f"{passed} of {PAIRS}", target="all", met=passed == PAIRS),
        Row("runs with 20 % more work that fail it", f"{failed} of {PAIRS}", target="all", met=failed == PAIRS),
    ]
