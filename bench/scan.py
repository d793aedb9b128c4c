"""How right `signal scan` is on real captures and on generated signals, and what a 10 GB capture costs."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from process_cost import cost_of
from radio_captures import CAPTURES, Burst, perturbed, strongest
from radio_signals import CLASSES, Samples, flicker, generate, noise
from table import Row

SNRS_DB = (0, 5, 10, 15, 20)
TARGET_SNR_DB = 15
LEAST_ACCURACY = 0.95
SIGNALS_IN_CLASS = int(os.environ.get("WARPGLASS_BENCH_SIGNALS", "20"))
FIRST_SEED = 10_000  # well clear of those that the tests use
RATE_TOLERANCE = 0.005
NOISE_CAPTURES = 60
LARGE_BYTES = 10_000_000_000
MOST_MEMORY_BYTES = 300_000_000


def scan(warpglass: Path, path: Path, *flags: str) -> list[Burst]:
    done = subprocess.run([warpglass, "signal", "scan", "--json", path, *flags], check=True, capture_output=True)
    return list(json.loads(done.stdout)["bursts"])


def scan_samples(warpglass: Path, path: Path, samples: Samples, *flags: str) -> list[Burst]:
    is_real = np.isrealobj(samples)
    samples.astype("<f4" if is_real else "<c8").tofile(path)
    bursts = scan(warpglass, path, "--format", "rf32_le" if is_real else "cf32", *flags)
    path.unlink()
    return bursts


def real_rows(warpglass: Path, data: Path) -> Iterator[Row]:
    for known in CAPTURES:
        path = known.path(data)
        bursts = scan(warpglass, path, *known.flags)
        main = strongest(bursts)
        ours = f"{main['modulation']}, rate off by {known.error(main):+.2%}; {len(bursts)} found"
        target = f"{known.modulation or 'any class'}, {known.tolerance:.1%}"
        yield Row(path.name[:28], ours, target=target, met=known.fits(main))


def perturbed_row(warpglass: Path, data: Path, scratch: Path) -> Row:
    misses: Counter[str] = Counter()
    trials = 0
    for known in CAPTURES:
        for change, samples in perturbed(known.samples(data), FIRST_SEED):
            trials += 1
            if not known.fits(
                strongest(scan_samples(warpglass, scratch / "changed", samples, "--rate", str(known.sample_rate)))
            ):
                misses[change] += 1
    missed = ", ".join(f"{count} {change}" for change, count in misses.most_common())
    return Row(
        "the same, perturbed", f"{trials - misses.total()} of {trials} right" + f"; missed {missed}" * bool(missed)
    )


def generated_rows(warpglass: Path, scratch: Path) -> Iterator[Row]:
    def trial(case: tuple[str, int, int]) -> tuple[str, Burst, float | None]:
        signal = generate(*case)
        bursts = scan_samples(warpglass, scratch / f"{case[0]}{case[2]}.cf32", signal.samples)
        return signal.modulation, strongest(bursts), signal.symbol_rate

    named: list[tuple[float, bool]] = []
    for snr in SNRS_DB:
        cases = [(name, snr, FIRST_SEED + index) for name in CLASSES for index in range(SIGNALS_IN_CLASS)]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            trials = list(pool.map(trial, cases))
        misses = Counter(name for name, burst, _ in trials if burst["modulation"] != name)
        rates = [abs((burst["symbol_rate_hz"] or 0) / rate - 1) < RATE_TOLERANCE for _, burst, rate in trials if rate]
        named += [(burst["confidence"], burst["modulation"] == name) for name, burst, _ in trials]
        accuracy = 1 - misses.total() / len(trials)
        worst = ", ".join(f"{count} {name}" for name, count in misses.most_common(3))
        ours = f"{accuracy:.1%} of {len(trials)} classes, {np.mean(rates):.1%} of rates" + f"; missed {worst}" * bool(
            worst
        )
        if snr == TARGET_SNR_DB:
            yield Row(f"Es/N0 {snr} dB", ours, target=f"{LEAST_ACCURACY:.0%}", met=accuracy >= LEAST_ACCURACY)
        else:
            yield Row(f"Es/N0 {snr} dB", ours)
    for low, high in ((0, 0.5), (0.5, 0.9), (0.9, 1)):
        rights = [is_right for confidence, is_right in named if low < confidence <= high]
        yield Row(f"confidence {low} to {high}", f"{np.mean(rights):.0%} of {len(rights)} right" if rights else "none")


def noise_row(warpglass: Path, scratch: Path) -> Row:
    random = np.random.default_rng(FIRST_SEED)
    bursts = 0
    for index in range(NOISE_CAPTURES):
        samples = noise(random, round(2 ** random.uniform(10, 20)))
        if index % 2:
            corner = random.uniform(0.05, 0.45)
            samples = np.fft.ifft(np.fft.fft(samples) / (1 + (np.fft.fftfreq(len(samples)) / corner) ** 8))
        bursts += len(scan_samples(warpglass, scratch / "noise.cf32", samples))
    return Row("white and filtered noise", f"{bursts} bursts in {NOISE_CAPTURES} captures", target="0", met=bursts == 0)


def flicker_row(warpglass: Path, scratch: Path) -> Row:
    false = sum(
        bool(scan_samples(warpglass, scratch / "flicker.cf32", flicker(FIRST_SEED + index)))
        for index in range(NOISE_CAPTURES)
    )
    return Row("flicker noise", f"bursts in {false} of {NOISE_CAPTURES} captures")


def large_rows(warpglass: Path, scratch: Path) -> Iterator[Row]:
    """The file is sparse, but for a stretch of noise and a signal in each gigabyte."""
    path = scratch / "large.cf32"
    with path.open("wb") as file:
        file.truncate(LARGE_BYTES)
        for index in range(10):
            file.seek(index * LARGE_BYTES // 10)
            random = np.random.default_rng(index)
            for _ in range(40):
                noise(random, 100_000).astype(np.complex64).tofile(file)
            generate("qpsk", 20, index).samples.astype(np.complex64).tofile(file)
    for command in ("scan", "psd", "spectrogram"):
        cost = cost_of(warpglass, "signal", command, path, "--rate", "1M")
        ours = f"{cost.peak_bytes / 1e6:.0f} MB, {cost.seconds:.1f} s"
        yield Row(f"{command} of 10 GB", ours, target="300 MB", met=cost.peak_bytes < MOST_MEMORY_BYTES)
    path.unlink()


def run(warpglass: Path, data: Path | None, scratch: Path) -> list[Row]:
    rows = [Row("real captures", "skipped: the large test data is not here")]
    if data:
        rows = [*real_rows(warpglass, data), perturbed_row(warpglass, data, scratch)]
    rows += [*generated_rows(warpglass, scratch), noise_row(warpglass, scratch), flicker_row(warpglass, scratch)]
    return [*rows, *large_rows(warpglass, scratch)]
