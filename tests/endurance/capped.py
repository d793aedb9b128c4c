"""Runs the product under a cap on its memory, and says what it used."""

import os
import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from harness import PATIENCE, WARPGLASS, Case

MOST_BYTES = 2 << 30  # an array within its limit takes half of it


@dataclass
class Use:
    status: int
    errors: str
    cpu_seconds: float
    peak_mb: float


def peak_mb_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith("VmHWM")), default=0)


def set_caps():
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE))


class CappedCase(Case):
    has_gpu = False

    def use_of(self, *words):
        errors = self.folder / "errors.txt"
        with errors.open("w") as file:
            process = self.start(WARPGLASS, *words, stdout=subprocess.DEVNULL, stderr=file, preexec_fn=set_caps)
        # The peak that wait4 gives includes this Python's, from before the exec.
        peak_mb = 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak_mb = max(peak_mb, peak_mb_of(process.pid))
            time.sleep(0.005)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        return Use(process.returncode, errors.read_text(), ended[2].ru_utime + ended[2].ru_stime, peak_mb)
