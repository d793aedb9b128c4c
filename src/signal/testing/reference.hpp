#pragma once

// The definitions of docs/transforms.md as plain loops over doubles, for tests. They take valid options only, and fill
// in the values of a result but not its axes.

#include <vector>

#include "signal/cumulants.hpp"
#include "signal/dna.hpp"
#include "signal/fam.hpp"
#include "signal/spectrum.hpp"
#include "signal/wigner.hpp"

namespace warpglass::dsp::reference {

using Exact = std::complex<double>;

// Of `values` padded with zeros to `size`.
Exact dft_bin(std::span<const Exact> values, std::size_t size, std::int64_t bin);
std::vector<Exact> analytic(std::span<const Exact> real);

Spectrum welch(const Samples& samples, const WelchOptions& options);
Spectrogram spectrogram(const Samples& samples, const SpectrogramOptions& options);
TimeFrequency wigner(const Samples& samples, const WignerOptions& options);
// Of one stretch.
SpectralCorrelation fam(const Samples& samples, const FamOptions& options);
Fingerprint rf_dna(const Samples& samples, const DnaOptions& options);
Cumulants cumulants(const Samples& samples);

}  // namespace warpglass::dsp::reference
