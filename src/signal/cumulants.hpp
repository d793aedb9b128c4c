#pragma once

// Cumulants of complex samples, to the sixth order. docs/transforms.md has the definitions.

#include <complex>

#include "signal/execution.hpp"
#include "signal/samples.hpp"

namespace warpglass::dsp {

// Cpq has order p, with q of its factors conjugated. C21, C42 and C63 are real.
struct Cumulants {
  std::complex<double> mean;
  std::complex<double> c20, c21, c40, c41, c42, c60, c61, c62, c63;
  Ran ran;
};

Result<Cumulants> cumulants(const Samples& samples, const Execution& execution = {});

// Each Cpq over (C21 - noise_power)^(p/2). Fails when no power is left.
Result<Cumulants> normalised(const Cumulants& raw, double noise_power = 0);

}  // namespace warpglass::dsp
