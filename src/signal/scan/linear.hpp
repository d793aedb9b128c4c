#pragma once

// PSK and QAM: the symbol clock, the matched filter, and then the constellation.

#include <optional>

#include "signal/scan/constellations.hpp"

namespace warpglass::scan {

struct LinearFit {
  double rate = 0;
  double clock_evidence = 0;
  ConstellationFit constellation;
  // The share of the power that lies on one axis at all times, and not just at the symbols' middles. BPSK has it, and
  // the FSK whose symbols fall on the same points has not.
  double realness = 0;
  double carrier = 0;
};

// `width` holds nine tenths of the power. Empty when there is no trace of a clock.
std::optional<LinearFit> fit_linear(IqView given, double width);
// With the rate known.
ConstellationFit demodulate(IqView samples, double rate);

// Of the samples as they are, over windows short enough for a drifting carrier.
double realness_of(IqView samples, std::size_t window);

}  // namespace warpglass::scan
