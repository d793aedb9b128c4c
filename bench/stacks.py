"""What sampling stacks costs a program, from short windows of one run that are sampled and left alone in turn."""

import math
import statistics
import subprocess
import sys
import time
from pathlib import Path

from table import Row

PAIRS = 60
MOST_SLOWDOWN = 0.01

PYTHON_PROGRAM = """
import mmap, sys
file = open(sys.argv[1], "r+b")
progress = memoryview(mmap.mmap(file.fileno(), 8)).cast("Q")
def leaf(value): return value + 1
def f0():
    while True:
        for value in range(100): leaf(value)
        progress[0] += 1
for depth in range(1, 50): exec(f"def f{depth}(): f{depth - 1}()")
f49()
"""


def measure(name: str, command: list[str], harness: Path, scratch: Path) -> list[Row]:
    progress = scratch / "progress"
    progress.write_bytes(bytes(8))
    with subprocess.Popen([*command, str(progress)]) as program:
        try:
            time.sleep(0.3)
            watch = [str(harness), "watch", str(progress), str(program.pid), str(PAIRS)]
            lines = subprocess.run(watch, check=True, capture_output=True, text=True).stdout.splitlines()
        finally:
            program.kill()
    sampled, alone, core_shares, rates = zip(*(map(float, line.split()) for line in lines), strict=True)
    slowdowns = sorted(b / a - 1 for a, b in zip(sampled, alone, strict=True))
    # The ranks between which the true median lies, 19 times in 20.
    rank = round(PAIRS / 2 - 0.98 * math.sqrt(PAIRS))
    low, high = slowdowns[rank - 1], slowdowns[-rank]
    return [
        Row(
            f"{name}: slowdown",
            f"{statistics.median(slowdowns):+.1%} ({low:+.1%} to {high:+.1%})",
            target=f"under {MOST_SLOWDOWN:.0%}",
            met=None if low < MOST_SLOWDOWN <= high else high < MOST_SLOWDOWN,
        ),
        Row(f"{name}: sampler", f"{statistics.mean(core_shares):.1%} of a core, {statistics.mean(rates):.0f} Hz"),
    ]


def run(warpglass: Path, _data: Path | None, scratch: Path) -> list[Row]:
    harness = warpglass.parent.parent / "bench" / "stack_cost"
    programs = {
        "Python, 50 frames": [sys.executable, "-c", PYTHON_PROGRAM],
        "native, 20 frames": [str(harness), "spin"],
        "native, only switching threads": [str(harness), "switch"],
    }
    return [row for name, command in programs.items() for row in measure(name, command, harness, scratch)]
