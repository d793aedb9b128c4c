"""Switching the CUDA tracer on and off in a running program."""

import json
import subprocess
from collections.abc import Iterator

from bundle import Bundle, counts_in
from table import Row


def check(bundle: Bundle) -> Iterator[Row]:
    program = bundle.folder / "examples/cuda_pipeline"
    if not program.exists():
        yield Row("long jobs", "skipped: the bundle was built without a CUDA toolkit")
        return

    _, report = bundle.record("windows", [program, "--steps", "1200"], "--delay", "1s", "--overhead", "1")
    kernels, unknown = counts_in(report)[0], report["devices"][0]["unknown_us"]
    yield Row(
        "--delay and --overhead",
        f"{kernels} kernels, {unknown / 1e6:.1f} s unknown",
        "",
        "some of each",
        kernels > 0 < unknown,
    )

    path = bundle.scratch / "woken.warp"
    with subprocess.Popen([bundle.warpglass, "env", "--", program, "--steps", "100000"]) as running:
        try:
            bundle.output_of([bundle.warpglass, "record", "--pid", str(running.pid), "--duration", "4s", "-o", path])
            lives = running.poll() is None
        finally:
            running.kill()
    kernels = counts_in(json.loads(bundle.output_of([bundle.warpglass, "report", "--json", path])))[0]
    yield Row("record wakes a tracer", f"{kernels} kernels", "", "some, and it runs on", kernels > 0 and lives)
