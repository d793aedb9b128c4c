"""The way from the real tracer to the disk, fed by the stand-in CUPTI."""

import json
import os
import sqlite3
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from table import Row

WANTED_RATE = 2_000_000


@dataclass(frozen=True)
class Flood:
    events_per_second: float
    dropped: int
    resident_mb: list[float]  # the recorder's, ten times a second while the program ran


def resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def flood(warpglass: Path, scratch: Path, events: int, rate: int) -> Flood:
    """Each launch is two events: the call and the kernel."""
    program = warpglass.parents[1] / "testing/cuda_program"
    steps = f"device 0 rate {rate // 2} say start kernels {events // 2} say end".split()
    path = scratch / "flood.warp"
    command = [str(warpglass), "run", "-o", str(path), "--", str(program), *steps]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as recorder:
        assert recorder.stdout
        recorder.stdout.readline()
        start = time.monotonic()
        os.set_blocking(recorder.stdout.fileno(), False)
        resident = []
        while not recorder.stdout.read() and recorder.poll() is None:
            resident.append(resident_mb(recorder.pid))
            time.sleep(0.1)
        elapsed = time.monotonic() - start
    report = json.loads(subprocess.check_output([warpglass, "report", "--json", path]))
    arrived = report["kernels"][0]["count"] + report["calls"][0]["count"]
    return Flood(arrived / elapsed, events - arrived, resident)


def rows_per_second_in_sqlite(scratch: Path) -> float:
    count = 500_000
    rows = [(at * 1000, 500, at % 2, 1, at // 2) for at in range(count)]
    database = sqlite3.connect(scratch / "rows.sqlite")
    database.executescript(
        "CREATE TABLE spans(start, duration, track, name, link); CREATE INDEX by_time ON spans(start)"
    )
    start = time.monotonic()
    with database:
        database.executemany("INSERT INTO spans VALUES(?, ?, ?, ?, ?)", rows)
    return count / (time.monotonic() - start)


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    long = flood(warpglass, scratch, 50_000_000, WANTED_RATE * 21 // 20)
    fifth = len(long.resident_mb) // 5
    early, late = max(long.resident_mb[: 2 * fifth]), max(long.resident_mb[-fifth:])
    peer = rows_per_second_in_sqlite(scratch)
    delay_ms = float(subprocess.check_output([warpglass.parents[1] / "bench/tracer_delay", warpglass.parents[1]]))
    return [
        Row(
            "50 M events, tracer to disk",
            f"{long.events_per_second / 1e6:.2f} M/s, {long.dropped} dropped",
            f"SQLite rows {peer / 1e6:.2f} M/s, {long.events_per_second / peer:.1f}x",
            "2 M/s, none dropped",
            long.events_per_second >= WANTED_RATE and long.dropped == 0,
        ),
        Row(
            "recorder's memory, at 20 M and at 50 M", f"{early:.0f} MB, {late:.0f} MB", "", "flat", late <= early * 1.05
        ),
        Row("launch to recorder, worst of 200", f"{delay_ms:.0f} ms", "", "50 ms", delay_ms <= 50),
    ]
