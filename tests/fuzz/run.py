"""Runs the fuzzers, each for so many seconds of CPU time. `./dev fuzz` builds them first."""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
NAMES = sorted(folder.name for folder in (HERE / "seeds").iterdir())
MOST_CRASHES = 20
# Weighing rare features and looking for leaks each take longer than an input does. `./dev asan` looks for leaks.
OPTIONS = ["-max_len=4096", "-entropic=0", "-detect_leaks=0", "-print_final_stats=1"]
SANITIZERS = {"ASAN_OPTIONS": "quarantine_size_mb=16:malloc_context_size=6", "UBSAN_OPTIONS": "print_stacktrace=1"}
PROGRESS = re.compile(r"^#(\d+)\s+\w+\s+cov: (\d+)", re.MULTILINE)
FINAL_RUNS = re.compile(r"^stat::number_of_executed_units: (\d+)", re.MULTILINE)
SAVED_INPUT = re.compile(r"Test unit written to (\S+)")
CAUSE = re.compile(r"what\(\):\s+(.*)|^(\S+: runtime error: [\w ]+)|^SUMMARY: (.*)", re.MULTILINE)


@dataclass
class Totals:
    seconds: float = 0
    runs: int = 0
    edges: int = 0
    findings: dict[str, str] = field(default_factory=dict)  # an input for each cause


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Target:
    def __init__(self, build: Path, name: str, resume: bool) -> None:
        self.name = name
        self.program = build / "testing" / f"fuzz_{name}"
        self.home = build / "fuzz" / name
        (self.home / "corpus").mkdir(parents=True, exist_ok=True)
        self.saved = self.home / "totals.json"
        self.totals = Totals(**json.loads(self.saved.read_text())) if resume and self.saved.exists() else Totals()

    def command(self) -> list[str]:
        words = self.home / "dictionary"
        words.write_text("".join((HERE / "dictionaries" / name).read_text() for name in ("common", self.name)))
        kept = [str(folder) for kind in ("seeds", "findings") if (folder := HERE / kind / self.name).exists()]
        options = [*OPTIONS, f"-dict={words}", f"-artifact_prefix={self.home}/"]
        return [str(self.program), *options, str(self.home / "corpus"), *kept]

    def run_once(self, seconds: float) -> bool:
        """Until the totals reach so many seconds, or the first finding. Returns whether there was none."""
        before = self.totals.seconds
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        with (self.home / "log").open("w") as log, tempfile.TemporaryDirectory(dir=memory) as scratch:
            settings = {**SANITIZERS, **os.environ, "TMPDIR": scratch, "TEST_TMPDIR": scratch}
            fuzzer = subprocess.Popen(self.command(), stdout=log, stderr=log, env=settings)
            while fuzzer.poll() is None:
                self.totals.seconds = before + cpu_seconds(fuzzer.pid)
                self.saved.write_text(json.dumps(asdict(self.totals)))
                if self.totals.seconds >= seconds:
                    fuzzer.send_signal(signal.SIGUSR1)
                time.sleep(0.25)
        self.count((self.home / "log").read_text(errors="replace"), fuzzer.returncode)
        self.saved.write_text(json.dumps(asdict(self.totals)))
        return fuzzer.returncode == 0

    def count(self, log: str, status: int) -> None:
        runs, edges = (PROGRESS.findall(log) or [(0, 0)])[-1]
        self.totals.runs += int((FINAL_RUNS.findall(log) or [runs])[-1])
        self.totals.edges = max(self.totals.edges, int(edges))
        if status == 0:
            return
        cause = CAUSE.search(log)
        saved = SAVED_INPUT.search(log)
        place = saved[1] if saved else str(self.home / "log")
        self.totals.findings.setdefault(cause[cause.lastindex or 0] if cause else f"exit status {status}", place)
        if saved:
            Path(f"{place}.log").write_text(log)

    def run(self, seconds: float) -> None:
        crashes = 0
        while self.totals.seconds < seconds and crashes < MOST_CRASHES:
            crashes += not self.run_once(seconds)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}; by default, all")
    parser.add_argument("--seconds", type=float, default=600, help="of CPU time for each; by default, 600")
    parser.add_argument("--resume", action="store_true", help="count what the last run had, and keep its findings")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="by default, one for each core")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no target {min(unknown)}; choose among {', '.join(NAMES)}")

    targets = [Target(arguments.build.resolve(), name, arguments.resume) for name in arguments.names or NAMES]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(lambda target: target.run(arguments.seconds), targets))

    print(f"{'Target':16}{'CPU s':>7}{'Runs':>13}{'Edges':>9}{'Findings':>10}")
    for target in targets:
        totals = target.totals
        print(f"{target.name:16}{totals.seconds:7.0f}{totals.runs:13,}{totals.edges:9,}{len(totals.findings):10}")
    for target in targets:
        for cause, place in target.totals.findings.items():
            print(f"\n{target.name}: {cause}\n  {target.program} {place}")
    return 1 if any(target.totals.findings for target in targets) else 0


if __name__ == "__main__":
    sys.exit(main())
