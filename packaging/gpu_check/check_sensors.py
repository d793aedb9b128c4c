"""Readings agree with nvidia-smi's, `devices` is as quick, and watching does not slow a workload."""

import json
import subprocess
import time
from collections.abc import Iterator
from statistics import median

from bundle import HAS_TORCH, NO_TORCH, Bundle, Words
from table import Row

MIB = 1 << 20
# Our name, nvidia-smi's, our units in one of its, and how far apart they may be in its units.
SENSORS = [
    ("temperature_celsius", "temperature.gpu", 1, 2),
    ("memory_temperature_celsius", "temperature.memory", 1, 2),
    ("power_watts", "power.draw.instant", 1, 15),
    ("power_limit_watts", "enforced.power.limit", 1, 0.01),
    ("busy_pct", "utilization.gpu", 1, 5),
    ("memory_used_bytes", "memory.used", MIB, 2),
    ("memory_total_bytes", "memory.total", MIB, 1),
    ("memory_reserved_bytes", "memory.reserved", MIB, 1),
    ("sm_clock_mhz", "clocks.sm", 1, 30),
    ("sm_clock_max_mhz", "clocks.max.sm", 1, 0),
    ("memory_clock_mhz", "clocks.mem", 1, 0),
    ("fan_pct", "fan.speed", 1, 2),
    ("pcie_generation", "pcie.link.gen.current", 1, 0),
    ("pcie_width", "pcie.link.width.current", 1, 0),
    ("ecc_uncorrected_errors", "ecc.errors.uncorrected.volatile.total", 1, 0),
]
ROUNDS = 3


def nvidia_smi(bundle: Bundle, uuid: str) -> list[float | None]:
    query = "--query-gpu=" + ",".join(sensor[1] for sensor in SENSORS)
    cells = bundle.output_of(["nvidia-smi", "-i", uuid, query, "--format=csv,noheader,nounits"]).split(",")
    return [float(cell) if cell.strip()[:1].isdigit() else None for cell in cells]


def agreement(bundle: Bundle) -> Iterator[Row]:
    command: Words = [bundle.warpglass, "devices", "--json"]
    uuid = json.loads(bundle.output_of(command))["devices"][0]["uuid"]
    before = nvidia_smi(bundle, uuid)
    gpu = json.loads(bundle.output_of(command))["devices"][0]
    after = nvidia_smi(bundle, uuid)
    for (name, _, unit, slack), first, last in zip(SENSORS, before, after, strict=True):
        ours = None if gpu["sensors"][name] is None else gpu["sensors"][name] / unit
        if ours is None or first is None or last is None:
            agrees = ours is None and first is None
        else:
            agrees = min(first, last) - slack <= ours <= max(first, last) + slack
        yield Row(name, str(ours), f"nvidia-smi {first}, then {last}", f"within {slack}", agrees)
    causes = [finding["cause"] for finding in gpu["findings"]]
    yield Row("health", f"{gpu['status']} {causes}", "", "healthy", gpu["status"] == "healthy")


def milliseconds(bundle: Bundle, command: Words) -> float:
    start = time.perf_counter()
    bundle.output_of(command)
    return 1000 * (time.perf_counter() - start)


def step_seconds(bundle: Bundle) -> float:
    return float(json.loads(bundle.output_of(bundle.workload("training", "--seconds", "1.5")))["training"])


def slowdown(bundle: Bundle) -> Row:
    alone, watched = [], []
    for _ in range(ROUNDS):
        alone.append(step_seconds(bundle))
        with subprocess.Popen([bundle.warpglass, "health", "--duration", "10m"], stdout=subprocess.DEVNULL) as monitor:
            try:
                watched.append(step_seconds(bundle))
            finally:
                monitor.kill()
    points, noise = 100 * (median(watched) / median(alone) - 1), 100 * (max(alone) / min(alone) - 1)
    return Row("training, watched", f"{points:+.2f} %", f"alone, it varies by {noise:.2f} %", "0.5 %", points < 0.5)


def check(bundle: Bundle) -> Iterator[Row]:
    yield from agreement(bundle)
    pairs = [
        (milliseconds(bundle, [bundle.warpglass, "devices"]), milliseconds(bundle, ["nvidia-smi"])) for _ in range(9)
    ]
    ours, theirs = (median(times) for times in zip(*pairs, strict=True))
    yield Row("devices", f"{ours:.0f} ms", f"nvidia-smi {theirs:.0f} ms", "no slower", ours <= theirs)
    yield slowdown(bundle) if HAS_TORCH else Row("a watched workload", NO_TORCH)
