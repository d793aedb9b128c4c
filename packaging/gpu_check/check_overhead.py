"""Step time over the untraced program's, for each way of tracing. Runs are fresh processes, and rounds interleave."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bundle import HAS_TORCH, NO_TORCH, Bundle
from table import Row

WORKLOADS = {
    "tiny": "1,000 tiny kernels",
    "decode": "eager decode",
    "graph": "decode as a graph",
    "training": "transformer training",
}
UNTRACED, FLOOR, OURS = "untraced", "bare CUPTI, work and launches", "warpglass run"
MOST_ROUNDS = 5


class Trials:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.times: dict[str, list[dict[str, float]]] = defaultdict(list)
        self.longest = 0.0

    def has_time_for(self, runs: int) -> bool:
        return self.bundle.seconds_left() > self.longest * (runs + 1)

    def run(self, mode: str, floor: str = "", torch_profiler: str = "") -> None:
        command = self.bundle.workload(*WORKLOADS, *(["--torch-profiler", torch_profiler] if torch_profiler else []))
        if mode == OURS:
            command = [self.bundle.warpglass, "run", "-o", self.bundle.scratch / "overhead.warp", "--", *command]
        library = str(Path(__file__).with_name("libcupti_floor.so"))
        start = time.monotonic()
        printed = self.bundle.output_of(
            command, {"CUDA_INJECTION64_PATH": library, "FLOOR_DETAIL": floor} if floor else {}
        )
        self.longest = max(self.longest, time.monotonic() - start)
        self.times[mode].append(json.loads(printed))

    def run_round(self) -> None:
        self.run(UNTRACED)
        self.run(FLOOR, floor="launches")
        self.run(OURS)

    def points(self, mode: str, workload: str) -> float:
        traced, untraced = (median(each[workload] for each in self.times[name]) for name in (mode, UNTRACED))
        return 100 * (traced / untraced - 1)


def check(bundle: Bundle) -> Iterator[Row]:
    if not HAS_TORCH:
        yield Row("overhead", NO_TORCH)
        return

    trials = Trials(bundle)
    trials.run_round()
    while len(trials.times[OURS]) < MOST_ROUNDS and trials.has_time_for(3 if len(trials.times[OURS]) < 3 else 8):
        trials.run_round()
    for mode, floor, torch_profiler in [
        ("bare CUPTI, nothing on", "nothing", ""),
        ("bare CUPTI, work only", "work", ""),
        ("bare CUPTI, every call", "calls", ""),
        ("torch.profiler, GPU only", "", "gpu"),
        ("torch.profiler, its default", "", "default"),
    ]:
        if trials.has_time_for(2):
            trials.run(mode, floor, torch_profiler)

    for workload, title in WORKLOADS.items():
        ours, floor_points = trials.points(OURS, workload), trials.points(FLOOR, workload)
        target, met = ("under 2 %", ours < 2) if workload == "training" else ("floor + 3", ours <= floor_points + 3)
        yield Row(title, f"{ours:+.1f} %", f"bare CUPTI {floor_points:+.1f} %", target, met)
    for mode, runs in trials.times.items():
        if mode != UNTRACED:
            figures = "  ".join(f"{name} {trials.points(mode, name):+.1f} %" for name in WORKLOADS)
            yield Row(f"{mode} ({len(runs)}x)", "", figures)
