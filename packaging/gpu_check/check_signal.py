"""The signal transforms on CUDA: their answers against the CPU's, and their times beside CuPy's and their floors.

Every time is that of a whole call, which ends with the result on the host. The limits are an H100's.
"""

import importlib
import importlib.util
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bundle import Bundle
from table import Row
from transform_peers import MOST_DIFFERENCE, SAMPLES, TITLES, Peers, best_seconds, difference, noisy_qpsk

WELCH_SAMPLES = 100_000_000
LEAST_WELCH_SPEEDUP = 8
MOST_OVER_UPLOAD = 1.15
MOST_MS = {"welch": 1.1, "wvd": 0.1, "cwd": 0.3, "fam": 1.0, "dna": 0.05, "cumulants": 0.05}
SECONDS = 0.2


class Timings:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.numpy = importlib.import_module("numpy")
        self.input, self.output = bundle.scratch / "signal.cf32", bundle.scratch / "signal.f32"

    def ours_ms(self, name: str, place: str) -> float:
        program = Path(__file__).with_name("transform_speed")
        return 1e3 * float(self.bundle.output_of([program, name, place, "0", str(SECONDS), self.input, self.output]))

    def last_answer(self) -> Any:
        return self.numpy.fromfile(self.output, self.numpy.float32)

    def cupy_ms(self, name: str, x: Any, expected: Any) -> float:
        cupy, fft, signal = map(importlib.import_module, ("cupy", "cupyx.scipy.fft", "cupyx.scipy.signal"))

        def cupy_welch(samples: Any) -> list[Any]:
            return [fft.fftshift(signal.welch(samples, nperseg=1024, detrend=False, return_onesided=False)[1])]

        def on_host(samples: Any) -> list[Any]:
            return [cupy.asnumpy(part).ravel() for part in peer(samples)]

        peer = cupy_welch if name == "welch" else getattr(Peers(cupy, fft), name)
        resident = cupy.asarray(x)
        apart = difference(self.numpy, self.numpy.concatenate(on_host(resident)), expected)
        if not apart <= MOST_DIFFERENCE:
            raise ValueError(f"its answer differs from the CPU's by {apart:.1e} of the peak")
        return 1e3 * best_seconds(partial(on_host, resident), SECONDS)

    def rows(self, name: str, count: int) -> Iterator[Row]:
        title = f"{TITLES[name]} of {count:,}"
        x = noisy_qpsk(self.numpy, count)
        x.tofile(self.input)
        cpu = self.ours_ms(name, "cpu")
        expected = self.last_answer()
        times, differences = {}, []
        for place in ("resident", "pinned", "pageable"):
            times[place] = self.ours_ms(name, place)
            differences.append(difference(self.numpy, self.last_answer(), expected))
        agrees = all(apart <= MOST_DIFFERENCE for apart in differences)
        yield Row(f"{title}: differs from the CPU by", f"{max(differences):.1e}", "", f"{MOST_DIFFERENCE:.0e}", agrees)

        resident = times["resident"]
        peer: float | None = None
        try:
            peer = self.cupy_ms(name, x, expected)
            beside = f"CuPy {peer:.3g} ms, {peer / resident:.1f}x"
        except (ImportError, MemoryError, RuntimeError, ValueError) as error:
            beside = f"skipped CuPy: {str(error).strip()[:80]}"
        yield Row(f"{title}: resident", f"{resident:.3g} ms", beside, f"{MOST_MS[name]} ms", resident <= MOST_MS[name])
        yield Row(f"{title}: from pageable memory", f"{times['pageable']:.3g} ms", f"all cores {cpu:.3g} ms")
        if name == "welch":
            yield from self.welch_rows(title, times, peer)
        else:
            expected.tofile(self.input)
            yield Row(f"{title}: floor, one download of the result", f"{self.ours_ms('download', 'resident'):.3g} ms")

    def welch_rows(self, title: str, times: dict[str, float], peer: float | None) -> Iterator[Row]:
        if peer is not None:
            speedup = peer / times["resident"]
            yield Row(
                f"{title}: over CuPy", f"{speedup:.1f}x", "", f"{LEAST_WELCH_SPEEDUP}x", speedup >= LEAST_WELCH_SPEEDUP
            )
        # A copy reads the samples and writes them.
        yield Row(f"{title}: floor, one read of the samples", f"{self.ours_ms('copy', 'resident') / 2:.3g} ms")
        upload = self.ours_ms("upload", "pinned")
        ratio = times["pinned"] / upload
        beside = f"the upload alone {upload:.3g} ms, {ratio:.2f} of it"
        target = f"{MOST_OVER_UPLOAD} of it"
        yield Row(
            f"{title}: from pinned memory", f"{times['pinned']:.3g} ms", beside, target, ratio <= MOST_OVER_UPLOAD
        )


def check(bundle: Bundle) -> Iterator[Row]:
    if importlib.util.find_spec("numpy") is None:
        yield Row("transforms", "skipped: this Python has no NumPy; set PYTHON to one that has")
        return
    timings = Timings(bundle)
    try:
        for name, count in (SAMPLES | {"welch": WELCH_SAMPLES}).items():
            yield from timings.rows(name, count)
    finally:
        timings.input.unlink(missing_ok=True)
        timings.output.unlink(missing_ok=True)
