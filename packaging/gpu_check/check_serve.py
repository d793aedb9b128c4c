"""What the counters cost `serve` while nobody is watching, and their sharing with `run` and `lend`."""

import http.client
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bundle import Bundle, CheckError
from table import Row

SECONDS = 10
# Only CUPTI's counters tell reads from writes.
COUNTED = "warpglass_dram_read_ratio"


class Served:
    def __init__(self, pid: int, address: str) -> None:
        self.pid, self.address = pid, address

    def values(self, name: str) -> list[float]:
        connection = http.client.HTTPConnection(self.address, timeout=10)
        connection.request("GET", "/metrics")
        text = connection.getresponse().read().decode()
        return [float(value) for value in re.findall(rf"^{name}\{{.*\}} (\S+)$", text, re.MULTILINE)]

    def starts_counting(self) -> bool:
        deadline = time.monotonic() + SECONDS
        while not self.values(COUNTED) and time.monotonic() < deadline:
            time.sleep(0.2)
        return bool(self.values(COUNTED))

    def cost(self) -> tuple[float, float]:
        """The percentage of a core, and the resident megabytes."""

        def stat() -> list[str]:
            return Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()

        before = stat()
        time.sleep(SECONDS)
        after = stat()
        ticks = sum(int(after[field]) - int(before[field]) for field in (11, 12))
        return 100 * ticks / os.sysconf("SC_CLK_TCK") / SECONDS, int(after[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


@contextmanager
def serving(bundle: Bundle, *flags: str) -> Iterator[Served]:
    command = [str(bundle.warpglass), "serve", "--incident-quota", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not process.stdout or not (line := process.stdout.readline()):
                raise CheckError("serve did not start")
            yield Served(process.pid, line.split("/")[2])
        finally:
            process.terminate()


def check_sharing(bundle: Bundle, served: Served, program: Path) -> Iterator[Row]:
    with subprocess.Popen([program, "--steps", "100000"], stdout=subprocess.DEVNULL) as running:
        time.sleep(4)
        active, occupancy = (max(served.values(f"warpglass_{name}_ratio")) for name in ("sm_active", "warp_occupancy"))
        running.kill()
    figures = f"SMs {active:.0%}, occupancy {occupancy:.0%}"
    yield Row("counters at rest, under load", figures, "", "0 < occupancy <= SMs", 0 < occupancy <= active)

    _, report = bundle.record("shared", [program, "--steps", "1200"])
    is_shared = f"at 1000 Hz, shared by process {served.pid}" in json.dumps(report)
    counted = sum(bool(kernel["counters"]) for kernel in report["kernels"])
    yield Row("run beside serve", f"{counted} kernels with counters", "", "some, shared", is_shared and counted > 0)

    # In another namespace, a recorder knows nothing of the sharing, as Nsight does not.
    path = bundle.scratch / "lent.warp"
    stranger: list[str | Path] = ["env", "WARPGLASS_NAMESPACE=stranger", bundle.warpglass, "run", "-o", path]
    bundle.output_of([bundle.warpglass, "lend", "--", *stranger, "--", program, "--steps", "600"])
    was_free = "CUPTI PM sampling at 1000 Hz" in bundle.output_of([bundle.warpglass, "report", "--json", path])
    is_back = served.starts_counting()
    yield Row("lend", f"free: {was_free}, back: {is_back}", "", "both", was_free and is_back)


def check(bundle: Bundle) -> Iterator[Row]:
    with serving(bundle, "--no-counters") as served:
        plain, megabytes = served.cost()
    yield Row("serve without counters", f"{plain:.1f} % of a core, {megabytes:.0f} MB")

    with serving(bundle) as served:
        if not served.starts_counting():
            yield Row("counters", "skipped: they are not to be had here; see warpglass doctor")
            return
        share, megabytes = served.cost()
        yield Row(
            "counters at rest",
            f"{share - plain:+.1f} % of a core, {megabytes:.0f} MB",
            "",
            "under 5 %",
            share - plain < 5,
        )
        if (program := bundle.folder / "examples/cuda_pipeline").exists():
            yield from check_sharing(bundle, served, program)
        else:
            yield Row("sharing", "skipped: the bundle was built without a CUDA toolkit")
