#pragma once

// Spectral correlation by the FFT accumulation method. docs/transforms.md has the definitions.

#include <optional>
#include <vector>

#include "signal/execution.hpp"
#include "signal/matrix.hpp"
#include "signal/samples.hpp"

namespace warpglass::dsp {

inline constexpr std::size_t kMostChannels = 4096;
inline constexpr std::size_t kMostBlocks = std::size_t{1} << 15;

struct FamOptions {
  double sample_rate_hz = 1;
  // From 8. Unless it is a power of two, blocks of this length are padded to the next one.
  std::size_t channels = 256;
  std::optional<std::size_t> hop;  // a power of two; the largest within channels / 4 unless given, and never more
  bool conjugate = false;
  bool coherence = false;
  double alpha_max = 1;  // the largest cycle frequency, as a share of the sample rate
  // Neighbouring cycle frequencies are reduced to one row by their maximum, to stay within it.
  std::size_t max_rows = 1025;
};

struct SpectralCorrelation {
  // The magnitude or the coherence: a row for each band of cycle frequencies and `channels` columns, with 0 where
  // nothing falls. The rows are odd in number, and the middle one is centred on 0.
  Matrix surface;
  Axis cycle_hz;
  Axis frequency_hz;
  // The maximum over frequency, for every cycle frequency of the grid.
  std::vector<float> profile;
  Axis profile_cycle_hz;

  // A record of more than kMostBlocks blocks (fewer over 512 channels) is cut into equal stretches, and each cell is
  // the largest of theirs.
  std::size_t blocks = 0;  // in a stretch
  std::uint64_t stretches = 1;
  Ran ran;
};

Result<SpectralCorrelation> fam(const Samples& samples, const FamOptions& options, const Execution& execution = {});

}  // namespace warpglass::dsp
