"""`watch` and `log` on a GPU, and holding a CUDA program through CUPTI's callbacks."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bundle import HAS_TORCH, NO_TORCH, Bundle, Words, counts_in
from table import Row


def check_hold(bundle: Bundle) -> Iterator[Row]:
    command = bundle.workload("training", "--steps", "30")
    _, plain = bundle.record("unheld", command)
    path = bundle.scratch / "held.warp"
    rule = "duration > 100us and blocks > 0"
    words: Words = [bundle.warpglass, "run", "-o", path, "--break", rule, "--", *command]
    try:
        told = subprocess.run(words, capture_output=True, text=True, timeout=60, check=False).stderr
    except subprocess.TimeoutExpired:
        told = ""
    stops = told.count("after the hit, before cu")
    yield Row("a breakpoint holds CUDA's launches", f"{stops} holds", "", "3, and it goes on", stops == 3)
    if told:
        counts = counts_in(json.loads(bundle.output_of([bundle.warpglass, "report", "--json", path])))
        yield Row("kernels and copies, held", str(counts), str(counts_in(plain)), "equal", counts == counts_in(plain))


def check(bundle: Bundle) -> Iterator[Row]:
    if not HAS_TORCH:
        yield Row("PyTorch", NO_TORCH)
        return

    workload = [sys.executable, "-B", str(Path(__file__).with_name("watched_workload.py"))]
    plain_ms = float(bundle.record("unwatched", [*workload, "plain"])[0].split()[1])
    printed, report = bundle.record("watched", [*workload, "watched"])
    waits, watched_ms = map(float, printed.split())
    names = {series["name"] for source in report["sources"] for series in source["series"]}
    has_all = {"loss", "layer/layers.0.linear1/activation_rms", "layer/layers.0.linear1/weight_change"} <= names
    faults = [each["detail"] for each in report["loss"]["problems"] if each["detail"].startswith("warpglass.")]
    yield Row("series from the device", "; ".join(faults) or f"{len(names)} series", "", "all", has_all and not faults)
    yield Row("steps that waited for the device", f"{waits:.0f} of 8", "", "0", waits == 0)
    cost = watched_ms / plain_ms - 1
    yield Row("cost of watch and log", f"{cost:+.1%}", f"{plain_ms:.1f} ms a step without", "2 %", cost < 0.02)
    yield from check_hold(bundle)
