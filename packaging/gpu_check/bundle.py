"""What a check is given. A check is `def check(bundle: Bundle) -> Iterator[Row]`."""

import importlib.util
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Words = Sequence[str | Path]
Json = dict[str, Any]

HAS_TORCH = importlib.util.find_spec("torch") is not None
NO_TORCH = "skipped: this Python has no PyTorch; set PYTHON to one that has"


class CheckError(Exception):
    pass


@dataclass(frozen=True)
class Bundle:
    folder: Path
    scratch: Path
    deadline: float

    @property
    def warpglass(self) -> Path:
        return self.folder / "bin/warpglass"

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def workload(self, *arguments: str) -> Words:
        """A command for workloads.py, which needs PyTorch."""
        return [sys.executable, "-B", Path(__file__).with_name("workloads.py"), *arguments]

    def output_of(self, command: Words, environment: dict[str, str] | None = None) -> str:
        pipe = subprocess.PIPE
        variables = os.environ | (environment or {})
        with subprocess.Popen(
            command, stdout=pipe, stderr=pipe, text=True, env=variables, start_new_session=True
        ) as child:
            try:
                out, err = child.communicate(timeout=max(self.seconds_left(), 1))
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
                raise CheckError(f"out of time in {command[0]}") from None
        if child.returncode != 0:
            raise CheckError(f"{Path(command[0]).name} exited with {child.returncode}: {err.strip()[-300:]}")
        return out

    def record(self, name: str, command: Words, *flags: str) -> tuple[str, Json]:
        """Gives what the program printed, and the report."""
        path = self.scratch / f"{name}.warp"
        printed = self.output_of([self.warpglass, "run", "-o", path, *flags, "--", *command])
        return printed, json.loads(self.output_of([self.warpglass, "report", "--json", path]))


def counts_in(report: Json) -> tuple[int, int]:
    return sum(each["kernels"] for each in report["devices"]), sum(each["copies"] for each in report["devices"])


def losses_in(report: Json) -> list[str]:
    return [key for key in ("dropped_events", "untimed_events", "truncated", "untraced") if report["loss"][key]]
