"""The verdict on real H100 runs with one planted cause each, against what fixing that cause really gained."""

import gzip
import json
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from table import Row, show

Json = dict[str, Any]

QUIET = 1.3
STEP_TOLERANCE = 0.05
NEEDS_COUNTERS = {"uncoalesced-access", "divergence"}
COUNTER_TOLERANCES = {"tensor_active_pct": 4.0, "dram_pct": 4.0, "occupancy_pct": 4.0, "threads_per_warp": 1.0}
# What the programs do, which their truth.json does not say.
IDENTICAL_REPEATS = {"handwritten-gelu": 4, "healthy-gemm": 8, "kept-activations": 8, "launch-bound": 24}
GROWTH_PER_STEP = {"kept-activations": 8192 * 8192 * 2}


@dataclass(frozen=True)
class Case:
    folder: Path
    truth: Json
    reports: dict[str, Json]  # by variant

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def cause(self) -> str:
        return str(self.truth["cause"])


def report(warpglass: Path, trace: Path) -> Json:
    done = subprocess.run([warpglass, "report", "--json", trace], check=True, capture_output=True)
    return dict(json.loads(done.stdout))


def load(warpglass: Path, folder: Path) -> Case:
    truth = json.loads((folder / "truth.json").read_text())
    variants = [variant for variant in ("slow", "fixed", "run") if variant in truth]
    return Case(folder, truth, {v: report(warpglass, folder / f"{v}.trace.json.gz") for v in variants})


def first_cause(result: Json) -> str:
    return str(result["findings"][0]["cause"]) if result["findings"] else "none"


def claimed(result: Json, cause: str | None = None) -> float:
    """The largest speed-up of a cause, or of any. A risk has none, so it counts as a large one."""
    findings = [finding for finding in result["findings"] if cause in (None, finding["cause"])]
    return max((float(finding["speedup"] or "inf") for finding in findings), default=1.0)


def measured_gains(case: Case) -> list[float]:
    slow, fixed = case.truth["slow"], case.truth["fixed"]
    return sorted(slow[key] / fixed[key] for key in ("step_ms", "untraced_step_ms"))


def estimate_error(case: Case) -> float:
    """As a factor. Anything between the traced and the untraced gain is right."""
    low, high = measured_gains(case)
    estimate = claimed(case.reports["slow"], case.cause)
    return max(low / estimate, estimate / high, 1.0)


def step_error(case: Case, variant: str) -> float:
    steps = case.reports[variant]["steps"]
    mean = float(steps["mean_ms"]) if steps else 0.0
    true_step = float(case.truth[variant]["step_ms"])
    return min(abs(mean * parts / true_step - 1) for parts in (1, IDENTICAL_REPEATS.get(case.name, 1)))


def counter_errors(case: Case) -> Iterable[tuple[str, float]]:
    kernels = {kernel["name"]: kernel["counters"] for kernel in case.reports["slow"]["kernels"]}
    for answer in json.loads((case.folder / "ncu.json").read_text()):
        if answer["share_pct"] < 5:
            continue
        counters = kernels[answer["name"]] or {}
        for key in COUNTER_TOLERANCES:
            if counters.get(key) is not None:
                yield key, abs(counters[key] - answer[key])
            elif key == "dram_pct":  # every trace has this counter
                yield key, float("inf")


def without_counters(trace: Path, scratch: Path) -> Path:
    document = json.loads(gzip.decompress(trace.read_bytes()))
    events = document["traceEvents"]
    document["traceEvents"] = [event for event in events if (event["ph"], event.get("name")) != ("C", "counters")]
    stripped = scratch / "without-counters.json"
    stripped.write_text(json.dumps(document))
    return stripped


def tally(name: str, passed: dict[str, bool], least: float = 1.0, note: str = "") -> Row:
    count = sum(passed.values())
    missed = ", ".join(case for case, ok in passed.items() if not ok)
    ours = f"{count} of {len(passed)}" + (f", {note}" if note else "") + (f" (not {missed})" if missed else "")
    target = "all" if least == 1 else f"{least:.0%} or more"
    return Row(name, ours, target=target, met=bool(passed) and count >= least * len(passed))


def case_row(case: Case) -> Row:
    low, high = measured_gains(case)
    slow = case.reports["slow"]
    estimate = claimed(slow, first_cause(slow))
    ours = first_cause(slow) + (f", {estimate:.2f}x" if estimate < float("inf") else "")
    return Row(case.name, ours, f"measured {low:.2f}x to {high:.2f}x", case.cause, first_cause(slow) == case.cause)


def verdict_rows(cases: list[Case]) -> list[Row]:
    planted = [case for case in cases if "slow" in case.reports]
    errors = {case.name: estimate_error(case) for case in planted if case.name not in GROWTH_PER_STEP}
    steps = {f"{case.name}/{variant}": step_error(case, variant) for case in cases for variant in case.reports}
    growth = {
        case.name: (case.reports["slow"]["memory_growth"] or {}).get("bytes_per_step", 0) / GROWTH_PER_STEP[case.name]
        for case in planted
        if case.name in GROWTH_PER_STEP
    }
    return [
        *map(case_row, planted),
        tally("planted cause ranks first", {c.name: first_cause(c.reports["slow"]) == c.cause for c in planted}),
        tally("gone from the fixed twin", {c.name: claimed(c.reports["fixed"], c.cause) < QUIET for c in planted}),
        tally(
            "healthy runs are quiet", {c.name: claimed(c.reports["run"]) <= QUIET for c in cases if "run" in c.reports}
        ),
        tally(
            "gain within a factor of 2",
            {n: e <= 2 for n, e in errors.items()},
            note=f"worst {max(errors.values()):.2f}",
        ),
        tally("gain within a factor of 1.5", {n: e <= 1.5 for n, e in errors.items()}, least=2 / 3),
        tally("memory growth within 10%", {n: abs(ratio - 1) <= 0.1 for n, ratio in growth.items()}),
        tally(
            "step within 5%",
            {n: e <= STEP_TOLERANCE for n, e in steps.items()},
            note=f"worst {max(steps.values()):.1%}",
        ),
    ]


def counter_rows(cases: list[Case]) -> list[Row]:
    errors = [error for case in cases if (case.folder / "ncu.json").exists() for error in counter_errors(case)]
    rows = []
    for key, tolerance in COUNTER_TOLERANCES.items():
        found = [error for name, error in errors if name == key]
        worst = max(found, default=float("inf"))
        ours = f"within {worst:.2f} on {len(found)} kernels"
        rows.append(Row(f"{key} against Nsight Compute", ours, target=f"within {tolerance:g}", met=worst <= tolerance))
    return rows


def other_trace_rows(warpglass: Path, cases: list[Case], data: Path, scratch: Path) -> list[Row]:
    def ranks_first(trace: Path, cause: str) -> bool:
        return first_cause(report(warpglass, trace)) == cause

    stripped = {
        case.name: ranks_first(without_counters(case.folder / "slow.trace.json.gz", scratch), case.cause)
        for case in cases
        if "slow" in case.reports and case.cause not in NEEDS_COUNTERS
    }
    pytorch = {c.name: ranks_first(trace, c.cause) for c in cases for trace in c.folder.glob("slow.pytorch.json.gz")}
    no_workers = (data / "public/traces/kineto/2021-06/resnet50_num_workers_0").glob("*.json.gz")
    return [
        tally("first with counters stripped", stripped),
        tally("first in torch.profiler's own trace", pytorch),
        tally("ResNet without loader workers stalls", {t.name: ranks_first(t, "host-stall") for t in no_workers}),
    ]


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    if data is None:
        return [Row("scorecard", "skipped: the large test data is not here")]
    cases = [load(warpglass, truth.parent) for truth in sorted(data.glob("recordings/*/truth.json"))]
    return verdict_rows(cases) + counter_rows(cases) + other_trace_rows(warpglass, cases, data, scratch)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        show("scorecard", run(Path(sys.argv[1]), Path(sys.argv[2]), Path(folder)))
