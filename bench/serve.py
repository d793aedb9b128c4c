"""What `serve` costs on eight stand-in GPUs. The stand-ins answer at once, so a driver's own time is not in this."""

import http.client
import os
import statistics
import subprocess
import time
from pathlib import Path

from table import Row
from tracing import resident_mb

SECONDS = 30
SCRAPE_INTERVAL = 5


def cpu_seconds(pid: int) -> float:
    """From the scheduler's count, since clock ticks are too coarse for this."""
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def cost(warpglass: Path, environment: dict[str, str], *flags: str) -> tuple[float, float, float]:
    """Gives the percentage of a core, the resident megabytes, and the milliseconds of a scrape."""
    command = [str(warpglass), "serve", "--dcgm-names", "--incident-quota", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as served:
        try:
            assert served.stdout
            connection = http.client.HTTPConnection(served.stdout.readline().split("/")[2], timeout=10)
            time.sleep(1)
            used, start, scrapes = cpu_seconds(served.pid), time.monotonic(), []
            for _ in range(SECONDS // SCRAPE_INTERVAL):
                asked = time.monotonic()
                connection.request("GET", "/metrics")
                connection.getresponse().read()
                scrapes.append(1000 * (time.monotonic() - asked))
                time.sleep(SCRAPE_INTERVAL)
            share = 100 * (cpu_seconds(served.pid) - used) / (time.monotonic() - start)
            return share, resident_mb(served.pid), statistics.median(scrapes)
        finally:
            served.terminate()


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    build = warpglass.parents[1]
    environment = os.environ | {
        "LD_LIBRARY_PATH": str(build / "testing/stand_ins"),
        "STAND_IN_GPUS": "8",
        "WARPGLASS_NAMESPACE": scratch.name,
    }
    share, megabytes, scrape = cost(warpglass, environment, "--no-counters")
    counting_share, counting_megabytes, _ = cost(warpglass, environment)
    printed = subprocess.check_output([build / "bench/simulated_day", scratch], env=environment)
    hours = [float(line) for line in printed.split()]
    growth = hours[-1] - hours[1]
    return [
        Row("CPU, without counters", f"{share:.2f} % of a core", "", "under 1 %", share < 1),
        Row("memory, without counters", f"{megabytes:.1f} MB", "", "under 50 MB", megabytes < 50),
        Row("with counters at rest", f"{counting_share:.2f} % of a core, {counting_megabytes:.1f} MB"),
        Row("a scrape, with --dcgm-names", f"{scrape:.1f} ms"),
        Row(
            "a simulated day, with an incident each hour",
            f"{hours[1]:.1f} MB to {hours[-1]:.1f} MB",
            "",
            "grows under 1 MB, stays under 50",
            growth < 1 and max(hours) < 50 and any(scratch.glob("incident-*")),
        ),
    ]
