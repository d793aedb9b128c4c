"""The gate of `diff` at 10 %, on live runs. A CPU's own speed may drift by more than that, which no gate can undo."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

from table import Row

PAIRS = 20

# Steps that mostly wait, and so keep their time as a GPU's do.
PACED = """
import sys, time, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue, data = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096)
count = cl.Program(context, "kernel void count(global int* data) { ++data[get_global_id(0)]; }").build().count
for _ in range(40):
    time.sleep(int(sys.argv[1]) / 10_000)
    count(queue, (1024,), None, data).wait()
"""


def rows_for(title: str, warpglass: Path, scratch: Path, command: Callable[[str], list[str]]) -> list[Row]:
    def record(name: str, work_pct: str) -> Path:
        subprocess.run(
            [warpglass, "run", "-o", scratch / name, "--", *command(work_pct)], capture_output=True, check=True
        )
        return scratch / name

    passed = failed = 0
    steps_ms = []
    for _ in range(PAIRS):
        before = record("before.warp", "100")
        for work_pct in ("100", "120"):
            words = [warpglass, "diff", before, record("after.warp", work_pct), "--json", "--fail-if-slower", "10"]
            result = subprocess.run(list(map(str, words)), capture_output=True, check=False)
            passed += work_pct == "100" and result.returncode == 0
            failed += work_pct == "120" and result.returncode == 1
        steps_ms.append(json.loads(result.stdout)["a"]["mean_ms"])
    spread = f"identical runs took {min(steps_ms):.1f} to {max(steps_ms):.1f} ms a step"
    return [
        Row(f"{title}: identical runs pass", f"{passed} of {PAIRS}", spread, "all", passed == PAIRS),
        Row(f"{title}: 20 % slower runs fail", f"{failed} of {PAIRS}", "", "all", failed == PAIRS),
    ]


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    example = str(warpglass.parents[1] / "examples/opencl_pipeline")
    return [
        *rows_for("paced", warpglass, scratch, lambda work: ["/usr/bin/python3", "-c", PACED, work]),
        *rows_for("bound by the CPU", warpglass, scratch, lambda work: [example, "--work", work]),
    ]
