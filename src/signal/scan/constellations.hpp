#pragma once

// Which constellation a series of symbols is drawn from, by likelihood.

#include "signal/scan/scan.hpp"
#include "signal/scan/series.hpp"

namespace warpglass::scan {

struct ConstellationFit {
  Modulation modulation = Modulation::unknown;
  double confidence = 0;
  double evidence = 0;  // in nats, over the best description that has no phase: a ring, or a Gaussian cloud
  double offset = 0;    // the carrier that was taken out, in cycles for each symbol
  int symmetry = 1;     // how many rotations leave the constellation as it is
  Iq symbols;           // upright, and with a mean power of 1
};

// The symbols' carrier may be off, and may drift.
ConstellationFit fit_constellation(IqView symbols);

}  // namespace warpglass::scan
