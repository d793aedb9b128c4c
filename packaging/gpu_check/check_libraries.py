"""Programs on other people's libraries are traced whole, and following a verdict gains about what it says."""

import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path

from bundle import Bundle, Json, counts_in, losses_in
from table import Row

# For each of library_programs.py, the module that it needs and the cause that its mend removes.
PROGRAMS = {
    "vision": ("torchvision", "host-stall"),
    "generate": ("transformers", None),
    "compile": ("triton", "launch-bound"),
    "jax": ("jax", None),
    "cupy": ("cupy", "pageable-copy"),
    "triton": ("triton", "small-grid"),
}
MOST_FACTOR = 2


def whole(name: str, report: Json) -> Row:
    kernels, lost = counts_in(report)[0], losses_in(report)
    causes = ", ".join(finding["cause"] for finding in report["findings"])
    return Row(name, f"{kernels:,} kernels; lost {lost or 'nothing'}", causes, "nothing lost", kernels > 0 and not lost)


def program_rows(bundle: Bundle, name: str, cause: str | None) -> Iterator[Row]:
    command = [sys.executable, "-B", str(Path(__file__).with_name("library_programs.py")), name]
    slow, report = bundle.record(name, command)
    yield whole(name, report)
    if cause is None:
        return
    fast, mended = bundle.record(f"{name}-mended", [*command, "--mended"])
    yield whole("  mended", mended)
    gain = float(slow) / float(fast)
    estimate = next((finding["speedup"] for finding in report["findings"] if finding["cause"] == cause), None)
    is_near = estimate is not None and 1 / MOST_FACTOR < estimate / gain < MOST_FACTOR
    told = f"estimated {estimate:.2f} times" if estimate else f"no estimate for {cause}"
    yield Row("  gain", told, f"measured {gain:.2f} times", f"within a factor of {MOST_FACTOR}", is_near)


def check(bundle: Bundle) -> Iterator[Row]:
    for name, (module, cause) in PROGRAMS.items():
        if importlib.util.find_spec(module) is None:
            yield Row(name, f"skipped: this Python has no {module}")
        else:
            yield from program_rows(bundle, name, cause)

    if (example := bundle.folder / "examples/cuda_pipeline").exists():
        _, one = bundle.record("one", [example, "--steps", "100"])
        _, two = bundle.record("two", ["sh", "-c", '"$@" & "$@"; wait', "sh", example, "--steps", "100"])
        twice = tuple(2 * count for count in counts_in(one))
        yield Row("two processes at once", str(counts_in(two)), f"twice one, {twice}", "equal", counts_in(two) == twice)
