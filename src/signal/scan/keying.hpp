#pragma once

// Whether a demodulated waveform, be it an envelope or a frequency, steps between a few levels to a clock.

#include <optional>

#include "signal/scan/series.hpp"

namespace warpglass::scan {

struct Keying {
  double rate = 0;  // of the shortest element: a Manchester bit, or a pulse with its gap, is several
  double certainty = 0;
};

// The two levels that a waveform is nearest to.
struct TwoLevels {
  double low = 0;
  double high = 0;
  double fit = 0;  // the share of the variance that they explain: 0.64 of Gaussian noise, and 0.81 of a sine
  double high_share = 0;
};
TwoLevels two_levels(WaveView wave);

// From the times between the edges of a clean two-level waveform. It needs only a dozen, and no steady clock.
std::optional<Keying> keying_by_edges(WaveView wave);

// From the line that the edges leave in the spectrum. It needs more symbols, and stands noise and more levels.
std::optional<Keying> keying_by_clock(WaveView wave);

// By either. The waveform must have at least 2.5 samples to a symbol.
std::optional<Keying> find_keying(WaveView wave);

// Smoothed, at half the rate.
Wave halved(WaveView wave);

}  // namespace warpglass::scan
