"""The time and the peak memory of a command that runs for seconds."""

import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    output: bytes


def failure_of(command: object, remarks: bytes) -> RuntimeError:
    return RuntimeError(f"{command} failed: {remarks.decode(errors='replace')}")


def cost_of(*command: str | Path) -> Cost:
    """It polls, as what wait4 reports would count this process's memory at the fork."""
    peak = 0
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as remarks:
        child = subprocess.Popen(command, stdout=output, stderr=remarks)
        while child.poll() is None:
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text()):
                peak = int(found[1]) * 1024
            time.sleep(0.01)
        if child.returncode != 0:
            remarks.seek(0)
            raise failure_of(command, remarks.read())
        output.seek(0)
        return Cost(time.perf_counter() - start, peak, output.read())
