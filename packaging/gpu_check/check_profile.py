"""`warpglass.profile()` in a program whose CUDA has started, alone and under `run`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from bundle import HAS_TORCH, NO_TORCH, Bundle, Json, counts_in
from table import Row


def rows_of(way: str, profiles: list[Json]) -> Iterator[Row]:
    reports = [each["report"] for each in profiles]
    kernels = [counts_in(report)[0] for report in reports[:2]]
    yield Row(f"{way}: kernels of two profiles", str(kernels), "", "[5000, 3000]", kernels == [5000, 3000])
    lost = sum(report["loss"][key] for report in reports for key in ("dropped_events", "untimed_events", "untraced"))
    yield Row(f"{way}: events lost or untimed", str(lost), "", "0", lost == 0)
    described = [all(device["uuid"] for device in report["devices"] if device["kernels"]) for report in reports]
    yield Row(f"{way}: profiles that describe their device", f"{sum(described)} of 3", "", "3", all(described))
    device_ms = profiles[-1]["device_ns"] / 1e6
    yield Row(f"{way}: device time within the ranges", f"{device_ms:.0f} ms", "", "over 0", device_ms > 0)
    # A stop that takes 5 s has waited in vain for CUPTI's buffers.
    start_s, stop_s = (max(each[key] for each in profiles) for key in ("start_s", "stop_s"))
    yield Row(f"{way}: longest start and stop", f"{start_s:.2f} s, {stop_s:.2f} s", "", "a stop in 3 s", stop_s < 3)


def check(bundle: Bundle) -> Iterator[Row]:
    if not HAS_TORCH:
        yield Row("PyTorch", NO_TORCH)
        return
    workload = [sys.executable, "-B", str(Path(__file__).with_name("profiled_workload.py"))]
    alone = bundle.output_of(workload, {"PYTHONPATH": str(bundle.folder / "lib/warpglass/python")})
    yield from rows_of("alone", json.loads(alone))
    printed, whole = bundle.record("around-profiles", workload)
    yield from rows_of("under run", json.loads(printed))
    kernels = counts_in(whole)[0]
    least = 2000 + sum(counts_in(each["report"])[0] for each in json.loads(printed))
    yield Row("kernels that run itself has", str(kernels), "", f"over {least}", kernels > least)
