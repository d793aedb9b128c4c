"""How fast traces are imported, in how much memory, and into how few bytes."""

import gzip
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from process_cost import cost_of, failure_of
from table import Row

LEAST_MB_PER_SECOND = 200
LARGE_TRACE_BYTES = 2_000_000_000
MOST_MEMORY_BYTES = 1_000_000_000
MOST_SPAN_BYTES = 6
MOST_SAMPLE_BYTES = 40
REPEATS = 3
LOAD_IN_PYTHON = (
    "import gzip, json, sys; path = sys.argv[1]; json.load(gzip.open(path) if path.endswith('.gz') else open(path))"
)


def seconds_on_one_core(*command: str | Path) -> float:
    core = max(os.sched_getaffinity(0))
    start = time.perf_counter()
    done = subprocess.run(["taskset", "-c", str(core), *command], capture_output=True, check=False)
    if done.returncode != 0:
        raise failure_of(command, done.stderr)
    return time.perf_counter() - start


def launch_events(launch: int) -> str:
    """An operator, its call, its kernel and their flow, laid out as PyTorch does."""
    start = 7_320_421_371_000 + launch * 25
    jitter = launch * 7919 % 1000
    host = f'"pid": 4100, "tid": 4100,\n    "ts": {start}.{jitter:03}'
    device = f'"pid": 0, "tid": 7,\n    "ts": {start + 12}.{jitter:03}'
    return f"""  {{
    "ph": "X", "cat": "cpu_op", "name": "aten::op_{launch % 40}", {host}, "dur": 11.{jitter:03},
    "args": {{"External id": {launch}, "Input type": ["float", "float"], "Input Dims": [[64, {launch % 40}], [64]]}}
  }},
  {{
    "ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", {host}, "dur": 4.{jitter:03},
    "args": {{"External id": {launch}, "cbid": 211, "correlation": {launch}}}
  }},
  {{"ph": "s", "id": {launch}, {host}, "cat": "ac2g", "name": "ac2g"}},
  {{
    "ph": "X", "cat": "kernel", "name": "void elementwise_kernel<4, Functor{launch % 40}<float>>(int, float*)",
    {device}, "dur": 9.{jitter:03},
    "args": {{
      "External id": {launch}, "device": 0, "context": 1, "stream": 7, "correlation": {launch},
      "registers per thread": 32, "shared memory": 0, "grid": [{launch % 40 + 1}, 1, 1], "block": [128, 1, 1]
    }}
  }},
  {{"ph": "f", "id": {launch}, {device}, "cat": "ac2g", "name": "ac2g", "bp": "e"}},
"""


def generate_trace(path: Path, size: int) -> Path:
    with path.open("w") as file:
        written = file.write('{"traceEvents": [\n')
        launch = 0
        while written < size:
            launch += 1
            written += file.write(launch_events(launch))
        file.write('  {"ph": "M", "name": "process_name", "pid": 4100, "args": {"name": "python"}}\n]}\n')
    return path


def speed_row(name: str, warpglass: Path, traces: list[Path], json_bytes: int, scratch: Path) -> Row:
    ours = peer = 0.0
    for trace in traces:
        output = scratch / "speed.warp"
        ours += min(seconds_on_one_core(warpglass, "export", trace, "-o", output) for _ in range(REPEATS))
        peer += min(seconds_on_one_core(sys.executable, "-c", LOAD_IN_PYTHON, trace) for _ in range(REPEATS))
    speed = json_bytes / ours / 1e6
    comparison = f"Python's json.load: {json_bytes / peer / 1e6:.0f} MB/s ({peer / ours:.1f}x)"
    return Row(name, f"{speed:.0f} MB/s", comparison, f">= {LEAST_MB_PER_SECOND} MB/s", speed >= LEAST_MB_PER_SECOND)


def speed_rows(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    if data is None:
        trace = generate_trace(scratch / "small.json", 50_000_000)
        return [speed_row("generated JSON to .warp, one core", warpglass, [trace], trace.stat().st_size, scratch)]
    packed = sorted(data.glob("public/traces/[hk]*/**/*.json.gz"), key=lambda path: path.stat().st_size)[-6:]
    plain = [scratch / f"real-{index}.json" for index in range(len(packed))]
    for source, target in zip(packed, plain, strict=True):
        with gzip.open(source) as reader, target.open("wb") as writer:
            shutil.copyfileobj(reader, writer)
    size = sum(path.stat().st_size for path in plain)
    return [
        speed_row("6 PyTorch traces to .warp, one core", warpglass, plain, size, scratch),
        speed_row("the same gzipped", warpglass, packed, size, scratch),
    ]


def memory_rows(warpglass: Path, scratch: Path) -> list[Row]:
    if shutil.disk_usage(scratch).free < 2 * LARGE_TRACE_BYTES:
        return [Row("peak memory, 2 GB trace", "skipped: needs 4 GB of free disk")]
    trace = generate_trace(scratch / "large.json", LARGE_TRACE_BYTES)
    costs = {
        "export to .warp": cost_of(warpglass, "export", trace, "-o", scratch / "large.warp"),
        "report": cost_of(warpglass, "report", trace),
    }
    trace.unlink()
    return [
        Row(
            f"peak memory, 2 GB trace, {command}",
            f"{cost.peak_bytes / 1e6:.0f} MB in {cost.seconds:.1f} s",
            target="< 1000 MB",
            met=cost.peak_bytes < MOST_MEMORY_BYTES,
        )
        for command, cost in costs.items()
    ]


def size_rows(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    """Spans are charged with all of a file but its samples: names, allocations, roll-ups and SQLite's own pages."""
    if data is None:
        return [Row("bytes on disk", "skipped: needs the large test data")]
    file_bytes = sample_bytes = gzip_bytes = spans = samples = 0
    recording = scratch / "size.warp"
    totals = "SELECT total(row_count), total(length(data) + length(rollups)) FROM chunks WHERE table_name = ?"
    for trace in sorted(data.glob("recordings/*/*.json.gz")):
        seconds_on_one_core(warpglass, "export", trace, "-o", recording)
        file_bytes += recording.stat().st_size
        gzip_bytes += trace.stat().st_size
        with closing(sqlite3.connect(recording)) as database:
            spans += int(database.execute(totals, ["spans"]).fetchone()[0])
            rows, size = database.execute(totals, ["samples"]).fetchone()
        samples += int(rows)
        sample_bytes += int(size)
    for_span = (file_bytes - sample_bytes) / spans
    for_sample = sample_bytes / samples
    return [
        Row(f"on disk, each of {spans:,} spans", f"{for_span:.2f} B", "", "<= 6 B", for_span <= MOST_SPAN_BYTES),
        Row(
            f"on disk, each of {samples:,} samples",
            f"{for_sample:.1f} B",
            "",
            "<= 40 B",
            for_sample <= MOST_SAMPLE_BYTES,
        ),
        Row(
            "on disk, all recordings",
            f"{file_bytes / 1e6:.1f} MB",
            f"gzipped JSON: {gzip_bytes / 1e6:.1f} MB ({gzip_bytes / file_bytes:.1f}x)",
        ),
    ]


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    return speed_rows(warpglass, data, scratch) + memory_rows(warpglass, scratch) + size_rows(warpglass, data, scratch)
