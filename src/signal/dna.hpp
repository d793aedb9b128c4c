#pragma once

// RF-DNA features. docs/transforms.md has the definitions.

#include <vector>

#include "signal/execution.hpp"
#include "signal/samples.hpp"

namespace warpglass::dsp {

inline constexpr std::size_t kMostRegions = 65536;

struct DnaOptions {
  std::size_t regions = 20;  // each needs 4 samples
  bool normalised = false;   // takes out gain, carrier phase and carrier offset
};

struct Fingerprint {
  // For amplitude, phase and frequency in turn, for each region: variance, skewness and excess kurtosis.
  std::vector<double> features;
  std::uint64_t region_length = 0;
  Ran ran;
};

Result<Fingerprint> rf_dna(const Samples& samples, const DnaOptions& options, const Execution& execution = {});

}  // namespace warpglass::dsp
