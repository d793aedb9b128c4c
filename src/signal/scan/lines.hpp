#pragma once

// Spectral lines, which is how clocks and carriers show once a signal has been squared or the like.

#include "signal/scan/series.hpp"

namespace warpglass::scan {

// Evidence is minus the logarithm of the chance that noise shows as much. This much is taken as proof.
inline constexpr double kSureEvidence = 14;

struct Line {
  double frequency = 0;
  double power = 0;     // that of a complex tone of the same height
  double evidence = 0;  // against the spectrum around it, and over the whole range that was searched
};

// Those between two frequencies with any evidence, the surest first. The mean is left out.
std::vector<Line> find_lines(WaveView values, double low, double high, std::size_t most);

// The highest point of the spectrum, whatever lies around it.
Line highest_line(IqView samples);

// The times at which a feature's line at `rate` peaks. The clock is followed over windows of so many cycles.
std::vector<double> clock_ticks(WaveView feature, double rate, double cycles);

}  // namespace warpglass::scan
