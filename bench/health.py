"""The always-on sampler on eight stand-in GPUs, and `warpglass devices` beside nvidia-smi."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

from table import Row


def median_ms(command: list[str], environment: dict[str, str]) -> float:
    times = []
    for _ in range(21):
        start = time.perf_counter()
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def listing(warpglass: Path, stand_ins: dict[str, str]) -> Row:
    devices = [str(warpglass), "devices"]
    if not shutil.which("nvidia-smi"):
        return Row("devices, 8 stand-in GPUs", f"{median_ms(devices, stand_ins):.1f} ms", "no nvidia-smi here")
    real = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    ours, theirs = median_ms(devices, real), median_ms(["nvidia-smi"], real)
    return Row("devices", f"{ours:.1f} ms", f"nvidia-smi {theirs:.1f} ms", "no slower", ours <= theirs)


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    build = warpglass.parents[1]
    (scratch / "proc").symlink_to("/proc")
    stand_ins = os.environ | {
        "LD_LIBRARY_PATH": str(build / "testing/stand_ins"),
        "WARPGLASS_SYSROOT": str(scratch),
        "STAND_IN_GPUS": "8",
        "STAND_IN_PROCESSES": f"{os.getpid()}:1000000:50",
    }
    cost = json.loads(subprocess.check_output([build / "bench/monitor_cost", "10"], env=stand_ins))
    judged, core, resident = cost["judged_us"], cost["core_pct"], cost["resident_mb"]
    return [
        Row(f"snapshot of {cost['devices']} devices", f"{cost['snapshot_us']:.1f} us"),
        Row("snapshot with health", f"{judged:.1f} us", "", "under 100 us", judged < 100),
        Row("sampling at 10 Hz", f"{core:.2f} % of a core", "", "under 1 %", core < 1),
        Row("resident memory", f"{resident:.1f} MB", "", "under 50 MB", resident < 50),
        listing(warpglass, stand_ins),
    ]
