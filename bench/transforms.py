"""The signal transforms on one core and on two, beside SciPy, NumPy and FFTW. Each time is the best of many runs."""

import importlib
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from table import Row
from transform_peers import MOST_DIFFERENCE, SAMPLES, TITLES, Peers, best_seconds, difference, noisy_qpsk

ROUNDS, SECONDS = 3, 0.1
# Two cores of a virtual machine are seldom both undisturbed for long, so long work needs as many tries as short work.
LEAST_TRIES = 8
FFT_SIZES = (64, 256, 1000, 1024, 2048, 4096, 8192, 65536, 1009)
MOST_FFT_RATIO = 1.5
LEAST_SPEEDUP, LEAST_WELCH_SPEEDUP, LEAST_TWO_CORE_GAIN = 5, 15, 1.7
# Shorter work is over before a second thread has made up for waking.
LARGE_SECONDS = 0.002


def compare(program: str, scratch: Path) -> list[dict[str, Any]]:
    numpy, fft, signal = map(importlib.import_module, ("numpy", "scipy.fft", "scipy.signal"))
    peers = Peers(numpy, fft)

    def scipy_welch(x: Any) -> list[Any]:
        return [fft.fftshift(signal.welch(x, nperseg=1024, detrend=False, return_onesided=False)[1])]

    cases = [("welch", 1_000_000, "SciPy", scipy_welch), ("welch", 1_000_000, "NumPy", peers.welch)]
    cases += [(name, count, "NumPy", getattr(peers, name)) for name, count in SAMPLES.items()]
    results = []
    for name, count, peer_name, peer in cases:
        x = noisy_qpsk(numpy, count)
        x.tofile(scratch / "input")
        times: dict[str, list[float]] = {"peer": [], "1": [], "2": []}
        for _ in range(ROUNDS):
            times["peer"].append(best_seconds(partial(peer, x), SECONDS))
            seconds = max(SECONDS, LEAST_TRIES * min(times["1"], default=0))
            for threads in "12":
                command = [program, name, "cpu", threads, str(seconds), f"{scratch}/input", f"{scratch}/output"]
                times[threads].append(float(subprocess.check_output(command)))
        theirs = numpy.concatenate([part.ravel() for part in peer(x)])
        apart = difference(numpy, numpy.fromfile(scratch / "output", numpy.float32), theirs)
        best = {key: min(values) for key, values in times.items()}
        results.append({"name": name, "count": count, "peer_name": peer_name, "difference": apart} | best)
    return results


def transform_rows(result: dict[str, Any]) -> list[Row]:
    title = f"{TITLES[result['name']]} of {result['count']:,}"
    one, two, peer = result["1"], result["2"], result["peer"]
    if not result["difference"] <= MOST_DIFFERENCE:
        return [Row(title, f"differs by {result['difference']:.1e} of the peak", result["peer_name"], "agrees", False)]
    beside = f"{result['peer_name']} {peer * 1e3:.3g} ms, {peer / one:.1f}x"
    if result["name"] == "welch" and result["peer_name"] == "NumPy":
        return [Row(f"{title}, one core", f"{one * 1e3:.3g} ms", beside)]
    least = LEAST_WELCH_SPEEDUP if result["name"] == "welch" else LEAST_SPEEDUP
    judged = one >= LARGE_SECONDS and len(os.sched_getaffinity(0)) > 1
    return [
        Row(f"{title}, one core", f"{one * 1e3:.3g} ms", beside, f"{least}x", peer / one >= least),
        Row(
            f"{title}, two cores",
            f"{two * 1e3:.3g} ms",
            f"{peer / two:.1f}x, and {one / two:.2f}x one core",
            f"{LEAST_TWO_CORE_GAIN}x one core" if judged else "",
            one / two >= LEAST_TWO_CORE_GAIN if judged else None,
        ),
    ]


def fft_rows(program: Path) -> list[Row]:
    if not program.exists():
        return [Row("FFT", "skipped: FFTW is not installed")]
    rows = []
    for line in subprocess.check_output([str(program), *map(str, FFT_SIZES)], text=True).splitlines():
        size, ours, theirs, apart = map(float, line.split())
        peer = f"FFTW {theirs * 1e6:.3g} us, {ours / theirs:.2f} of its time"
        met = ours / theirs <= MOST_FFT_RATIO and apart <= MOST_DIFFERENCE
        rows.append(Row(f"FFT of {size:,.0f}", f"{ours * 1e6:.3g} us", peer, f"{MOST_FFT_RATIO} of it", met))
    return rows


def run(warpglass: Path, _data: Path | None, scratch: Path) -> list[Row]:
    programs = warpglass.parent.parent / "bench"
    python = os.environ.get("WARPGLASS_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import scipy"], capture_output=True, check=False).returncode != 0:
        return [Row("transforms", "skipped: this Python has no SciPy"), *fft_rows(programs / "fft_speed")]
    # Without the last two, malloc maps each large array anew, and NumPy would be timed on page faults.
    settings = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**30)}
    command = [python, "-B", __file__, str(programs / "transform_speed"), str(scratch)]
    results = json.loads(subprocess.check_output(command, env=os.environ | settings))
    return [row for result in results for row in transform_rows(result)] + fft_rows(programs / "fft_speed")


if __name__ == "__main__":
    print(json.dumps(compare(sys.argv[1], Path(sys.argv[2]))))
