"""Made-up programs and files, under the names that the manual's examples use."""

import cmath
import datetime
import gzip
import hashlib
import json
import math
import random
import sqlite3
import struct
import tarfile
import wave
from array import array
from contextlib import closing

from harness import CUDA_PROGRAM, ROOT, SYSTEM_PYTHON, WARPGLASS

KERNELS = ("sm90_gemm", "softmax", "add_rows")
LAUNCH = f'exec "{CUDA_PROGRAM}" device 0 name sm90_gemm rate 100 kernels 5'
PROGRAMS = {
    "bin/python": f'exec {SYSTEM_PYTHON} "$@"',
    "bin/torchrun": 'shift 2; exec python "$@"',
    "bin/srun": 'SLURM_JOB_ID=4242 SLURM_PROCID=0 exec "$@"',
    "bin/journalctl": "cat dmesg.txt",
    "bin/ncu": 'shift 2; exec "$@"',
    "bin/man": "cat",
    "bin/sqlite3": """exec python -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute(sys.argv[2])' "$@" """,
    "app": LAUNCH,
}
NSYS_EXPORT = """
    CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);
    INSERT INTO StringIds VALUES(1, 'gemm');
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid, shortName);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES(2000, 3000, 0, 7, 1, 5 << 24, 1);
"""
SENSORS = """\
name,east_m,north_m,arrival_s,arrival_sigma_s,bearing_deg,bearing_sigma_deg
roof,0,0,0.000001668,2e-8,53.1,1
mast,1000,100,0.000002540,2e-8,,
van,900,1200,0.000003336,3e-8,,
"""


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else bytes(content))


def chrome_trace(steps, gpus=1, rank=0):
    """A step every second, in which the GPUs wait for the host."""
    events = []
    for step in range(steps):
        for gpu in range(gpus):
            for index, name in enumerate(KERNELS):
                start, link = step * 1e6 + index * 1e5, {"correlation": len(events) + 1}
                call = {"cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "dur": 5, "args": link}
                shape = {"device": gpu, "stream": 7, "grid": [1024, 1, 1], "block": [256, 1, 1]}
                kernel = {"cat": "kernel", "name": name, "pid": gpu, "tid": 7, "dur": 9e4, "args": link | shape}
                events += [{"ph": "X", "ts": start + 5 * gpu} | call, {"ph": "X", "ts": start + 30} | kernel]
            level = 60 + 30 * math.sin(step)
            readings = {"power_watts": 5 * level, "sm_active_pct": level}
            events.append({"ph": "C", "name": "sensors", "pid": gpu, "ts": step * 1e6, "args": readings})
    devices = [{"id": gpu, "name": "Made-up GPU", "numSms": 132} for gpu in range(gpus)]
    return json.dumps({"deviceProperties": devices, "distributedInfo": {"rank": rank}, "traceEvents": events})


def write_programs(folder):
    for name, script in PROGRAMS.items():
        write(folder / name, f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    (folder / "bin/warpglass").symlink_to(WARPGLASS)
    (folder / "bin/python3").symlink_to("python")
    for name in ("train.py", "serve.py"):
        write(folder / name, "import subprocess\nsubprocess.run('./app', check=True)\n")


def write_traces(folder, export):
    short = chrome_trace(20)
    write(folder / "long.json", chrome_trace(1000, gpus=4))
    export("long.json", "train.warp")
    for name in ("trace.json.gz", "trace.pt.trace.json.gz"):
        write(folder / name, gzip.compress(short.encode()))
    export("trace.json.gz", "run.warp")
    for name in ("before.warp", "after.warp", "main/1.warp", "main/2.warp", "branch/1.warp", "branch/2.warp"):
        write(folder / name, (folder / "run.warp").read_bytes())
    for rank in range(2):
        write(folder / f"rank-{rank}.pt.trace.json", chrome_trace(20, rank=rank))
    (folder / "runs").mkdir()
    write(folder / "runs/4242/first.warp", (folder / "run.warp").read_bytes())
    with closing(sqlite3.connect(folder / "report.sqlite")) as database:
        database.executescript(NSYS_EXPORT)
    write(folder / "rocprof-output/1_kernel_trace.csv", "Kernel_Name,Start_Timestamp,End_Timestamp\nsaxpy,1000,9000\n")
    write(folder / "dmesg.txt", "[    0.000000] Linux version 6.1.0\n[    4.200000] NVRM: loading NVIDIA UNIX module\n")


def burst(seed, count=20_000):
    """QPSK in the middle of noise."""
    draw = random.Random(seed)
    symbols = [cmath.rect(0.5, math.pi / 4 * draw.choice((1, 3, 5, 7))) for _ in range(count // 8)]
    signal = [symbols[at // 8] if count // 4 < at < 3 * count // 4 else 0 for at in range(count)]
    return [sample + complex(draw.gauss(0, 0.01), draw.gauss(0, 0.01)) for sample in signal]


def interleaved(samples, kind="f", scale=1, offset=0):
    parts = (part * scale + offset for sample in samples for part in (sample.real, sample.imag))
    return array(kind, parts if kind == "f" else map(round, parts)).tobytes()


def write_sigmf(folder, name, data, channels=1):
    described = {"core:datatype": "cf32_le", "core:sample_rate": 1e5, "core:version": "1.0.0"}
    described |= {"core:num_channels": channels, "core:sha512": hashlib.sha512(data).hexdigest()}
    meta = {"global": described, "captures": [{"core:sample_start": 0}]}
    write(folder / f"{name}.sigmf-meta", json.dumps(meta | {"annotations": []}))
    write(folder / f"{name}.sigmf-data", data)


def write_captures(folder):
    one, other = burst(1), burst(2)
    floats, shorts, octets = interleaved(one), interleaved(one, "h", 30_000), interleaved(one, "B", 127, 127.5)
    files = {"symbols.cf32": floats, "burst.cf32": floats * 61, "wifi.dat": shorts, "capture.cs16": shorts}
    files |= {"g001_433.92M_250k.cu8": octets, "unknown.bin": octets, "modes.bin": octets, "band.cu8": octets * 20}
    mixtures = [[a + gain * b for a, b in zip(one, other, strict=True)] for gain in (0.3, -0.8j, 0.9)]
    files |= {f"antenna{index}.cf32": interleaved(mixture) for index, mixture in enumerate(mixtures)}
    for name, data in files.items():
        write(folder / name, data)
    with wave.open(str(folder / "pass.wav"), "wb") as sound:
        sound.setparams((2, 2, 48_000, 0, "NONE", ""))
        sound.writeframes(shorts)
    write_sigmf(folder, "band", floats * 13)
    write_sigmf(folder, "gate", floats)
    write_sigmf(folder, "array", interleaved([each for pair in zip(*mixtures[:2], strict=True) for each in pair]), 2)
    with tarfile.open(folder / "pass.sigmf", "w") as archive:
        for part in ("meta", "data"):
            archive.add(folder / f"gate.sigmf-{part}", f"pass/pass.sigmf-{part}")


def npy(values, shape):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}".ljust(117) + "\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + array("f", values).tobytes()


def write_tables(folder):
    draw = random.Random(3)
    dictionary = [draw.gauss(0, 1) for _ in range(20 * 50)]
    write(folder / "dictionary.npy", npy(dictionary, (20, 50)))
    write(folder / "measured.npy", npy(dictionary[7::50], (20,)))
    write(folder / "sensors.csv", SENSORS)
    rows = ["Date,Open,High,Low,Close,Volume"]
    for day in range(300):
        price = 100 + 10 * math.sin(day / 9)
        date = datetime.date(2020, 1, 1) + datetime.timedelta(day)
        rows.append(f"{date},{price:.2f},{price + 2:.2f},{price - 1:.2f},{price + 1:.2f},{1000 + day}")
    for name in ("SPY.csv", "prices.csv", "prices/one.csv", "prices/two.csv"):
        write(folder / name, "\n".join(rows))


def set_stage(case):
    """In the case's folder, with the programs on its PATH."""
    write_programs(case.folder)
    write_traces(case.folder, lambda source, target: case.warpglass("export", source, "-o", target))
    write_captures(case.folder)
    write_tables(case.folder)
    (case.folder / "examples").symlink_to(ROOT / "examples")
    case.environment["PATH"] = f"{case.folder / 'bin'}:{case.environment['PATH']}"
