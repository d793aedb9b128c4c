#pragma once

#include <vector>

#include "signal/samples.hpp"

namespace warpglass::service {

// Frequencies are in cycles for each sample of the whole.
struct NarrowBand {
  std::vector<dsp::Complex> samples;
  std::size_t decimation = 1;
  double center = 0;
};

// Moves a band to 0 Hz and decimates it until it fills about half of what is left, so that a transform of a few hundred
// bins resolves it. Of a long stretch it takes the start.
Result<NarrowBand> narrow_band(const dsp::Samples& samples, double low, double high, std::size_t most_samples);

}  // namespace warpglass::service
