"""The signal engine, for NumPy arrays and for any array that offers DLPack. It releases the interpreter's lock.

Samples are one row of real or complex numbers. Results are float32, and lie where the samples do: NumPy arrays for the
host, and a `GpuArray` for a CUDA device. `device` is "auto", "cpu" or "cuda", and says where the work is done.
docs/transforms.md has the definitions.
"""

from ._dlpack import GpuArray
from ._statistics import Burst, Cumulants, Scan, cumulants, dna, scan
from ._transforms import SpectralCorrelation, Spectrum, TimeFrequency, cwd, fam, psd, spectrogram, wvd

__all__ = [
    "Burst",
    "Cumulants",
    "GpuArray",
    "Scan",
    "SpectralCorrelation",
    "Spectrum",
    "TimeFrequency",
    "cumulants",
    "cwd",
    "dna",
    "fam",
    "psd",
    "scan",
    "spectrogram",
    "wvd",
]
