"""PyTorch under `run`, against torch.profiler in a separate run."""

import json
import sys
from collections import Counter
from collections.abc import Iterator

from bundle import HAS_TORCH, NO_TORCH, Bundle, counts_in
from table import Row


def check(bundle: Bundle) -> Iterator[Row]:
    if not HAS_TORCH:
        yield Row("PyTorch", NO_TORCH)
        return

    work = ["training", "graph", "--steps", "5"]
    trace = bundle.scratch / "torch-profiler.json"
    bundle.output_of(bundle.workload(*work, "--torch-profiler", "gpu", "--trace", str(trace)))
    categories = Counter(event.get("cat") for event in json.loads(trace.read_text())["traceEvents"])
    theirs = (categories["kernel"], categories["gpu_memcpy"])
    _, report = bundle.record("pytorch", bundle.workload(*work))
    yield Row(
        "kernels and copies", str(counts_in(report)), f"torch.profiler {theirs}", "equal", counts_in(report) == theirs
    )

    _, report = bundle.record("beside-profiler", bundle.workload("tiny", "--steps", "3", "--torch-profiler", "gpu"))
    told = any("torch.profiler" in problem["detail"] for problem in report["loss"]["problems"])
    yield Row("torch.profiler takes CUPTI", "said so" if told else "said nothing", "", "says so", told)

    _, report = bundle.record(
        "train", [sys.executable, bundle.folder / "examples/train.py", "--plant", "host-stall", "--steps", "20"]
    )
    finding = report["findings"][0]
    found = (finding["cause"], (finding["where"] or {}).get("function"))
    yield Row("train.py --plant host-stall", str(found), "", "in load_batch", found == ("host-stall", "load_batch"))
