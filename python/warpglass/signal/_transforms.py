"""Spectra and distributions. As in SciPy, the axes come first, and a matrix has a row for each frequency."""

import re
from typing import Any, NamedTuple

from .._library import InputError
from ._native import FamOptions, SpectrumOptions, WignerOptions, plane_of


class Spectrum(NamedTuple):
    #: In hertz, ascending.
    frequencies: Any
    #: Linear.
    power: Any


class TimeFrequency(NamedTuple):
    frequencies: Any
    #: In seconds.
    times: Any
    #: `values[frequency, time]`, linear.
    values: Any


class SpectralCorrelation(NamedTuple):
    frequencies: Any
    cycle_frequencies: Any
    #: `surface[frequency, cycle]`.
    surface: Any
    #: Finer than the surface's.
    profile_cycle_frequencies: Any
    #: The maximum over frequency.
    profile: Any


def _time_frequency(name: str, *arguments: Any) -> TimeFrequency:
    try:
        plane = plane_of(name, *arguments)
    except InputError as error:
        # The library has a row for each time.
        raise InputError(
            re.sub(r"at most (\d+) rows", r"max_times=\1 or fewer", str(error)).replace(" rows", " times")
        ) from None
    return TimeFrequency(plane.column_axis(), plane.row_axis(), plane.transposed())


def psd(
    x: Any,
    sample_rate: float = 1,
    *,
    fft_size: int | None = None,
    segment: int | None = None,
    hop: int | None = None,
    window: str = "hann",
    detrend: str = "none",
    scaling: str = "density",
    two_sided: bool = False,
    average: str = "mean",
    device: str = "auto",
    threads: int | None = None,
) -> Spectrum:
    """Welch's estimate, from segments of 1024 samples that overlap by half.

    `fft_size` and `segment` each default to the other. Real samples give one side, unless `two_sided`.
    """
    options = SpectrumOptions(
        fft_size=fft_size,
        segment=segment,
        hop=hop,
        window=window,
        detrend=detrend,
        scaling=scaling,
        two_sided=two_sided,
        average=average,
    )
    plane = plane_of("psd", x, sample_rate, options, device, threads)
    return Spectrum(plane.column_axis(), plane.only_row())


def spectrogram(
    x: Any,
    sample_rate: float = 1,
    *,
    fft_size: int | None = None,
    segment: int | None = None,
    hop: int | None = None,
    window: str = "hann",
    detrend: str = "none",
    scaling: str = "density",
    two_sided: bool = False,
    max_times: int | None = None,
    reduce: str = "mean",
    device: str = "auto",
    threads: int | None = None,
) -> TimeFrequency:
    """The power in each segment of `psd`. Past `max_times`, neighbours are reduced to their "mean" or "max"."""
    options = SpectrumOptions(
        fft_size=fft_size,
        segment=segment,
        hop=hop,
        window=window,
        detrend=detrend,
        scaling=scaling,
        two_sided=two_sided,
        max_times=max_times,
        reduce=reduce,
    )
    return _time_frequency("spectrogram", x, sample_rate, options, device, threads)


def wvd(
    x: Any,
    sample_rate: float = 1,
    *,
    fft_size: int = 256,
    window: str = "hamming",
    max_lag: int | None = None,
    smoothing: int = 0,
    step: int = 1,
    max_times: int | None = None,
    reduce: str = "mean",
    device: str = "auto",
    threads: int | None = None,
) -> TimeFrequency:
    """The pseudo Wigner-Ville distribution at every `step`th sample, smoothed over so many samples to either side."""
    options = WignerOptions(
        fft_size=fft_size,
        window=window,
        max_lag=max_lag,
        smoothing=smoothing or None,
        step=step,
        max_times=max_times,
        reduce=reduce,
    )
    return _time_frequency("wvd", x, sample_rate, options, device, threads)


def cwd(
    x: Any,
    sample_rate: float = 1,
    *,
    sigma: float = 1,
    fft_size: int = 256,
    window: str = "hamming",
    max_lag: int | None = None,
    smoothing: int = 64,
    step: int = 1,
    max_times: int | None = None,
    reduce: str = "mean",
    device: str = "auto",
    threads: int | None = None,
) -> TimeFrequency:
    """The Choi-Williams distribution. A smaller `sigma` smooths more."""
    options = WignerOptions(
        sigma=sigma,
        fft_size=fft_size,
        window=window,
        max_lag=max_lag,
        smoothing=smoothing,
        step=step,
        max_times=max_times,
        reduce=reduce,
    )
    return _time_frequency("cwd", x, sample_rate, options, device, threads)


def fam(
    x: Any,
    sample_rate: float = 1,
    *,
    fft_size: int = 256,
    hop: int | None = None,
    conjugate: bool = False,
    coherence: bool = False,
    alpha_max: float = 1,
    max_cycles: int = 1025,
    device: str = "auto",
    threads: int | None = None,
) -> SpectralCorrelation:
    """Spectral correlation by the FFT accumulation method, to a cycle frequency of `alpha_max` times the rate."""
    options = FamOptions(
        fft_size=fft_size, hop=hop, conjugate=conjugate, coherence=coherence, alpha_max=alpha_max, max_cycles=max_cycles
    )
    plane = plane_of("fam", x, sample_rate, options, device, threads)
    profile = plane.profile()
    return SpectralCorrelation(
        plane.column_axis(), plane.row_axis(), plane.transposed(), profile.column_axis(), profile.only_row()
    )
