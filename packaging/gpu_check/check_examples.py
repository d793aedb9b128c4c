"""The CUDA example: every launch is counted, and each planted bottleneck is found."""

import re
from collections.abc import Iterator

from bundle import Bundle, counts_in, losses_in
from table import Row

PLANTS = [
    "host-stall",
    "pageable-copy",
    "small-copies",
    "launch-bound",
    "small-grid",
    "uncoalesced-access",
    "page-migration",
]


def check(bundle: Bundle) -> Iterator[Row]:
    program = bundle.folder / "examples/cuda_pipeline"
    if not program.exists():
        yield Row("CUDA example", "skipped: the bundle was built without a CUDA toolkit")
        return

    printed, report = bundle.record("example", [program, "--steps", "300"])
    launched = tuple(map(int, re.findall(r"(\d+) (?:kernels|copies)", printed)))
    yield Row(
        "kernels and copies", str(counts_in(report)), f"launched {launched}", "equal", counts_in(report) == launched
    )
    steps = sum(each["count"] for each in report["ranges"] if each["name"] == "step")
    yield Row("NVTX ranges", str(steps), "300 made", "equal", steps == 300)
    counters = next(source for source in report["sources"] if source["kind"] == "counters")
    yield Row("counters", f"{counters['method']} ({counters['why'] or 'the best there is'})")
    yield Row("lost", str(losses_in(report)), "", "nothing", not losses_in(report))

    for plant in PLANTS:
        _, report = bundle.record(
            plant, [program, "--plant", plant, "--steps", "12" if plant == "small-grid" else "30"]
        )
        first = report["findings"][0]["cause"] if report["findings"] else "nothing"
        yield Row(f"--plant {plant}", first, "", "found first", first == plant)

    _, report = bundle.record("opencl", [program.with_name("opencl_pipeline"), "--steps", "10"])
    yield Row("OpenCL example", str(counts_in(report)), "launched (20, 10)", "equal", counts_in(report) == (20, 10))
