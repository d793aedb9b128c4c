#pragma once

// When the power in a band changes.

#include "signal/scan/bands.hpp"

namespace warpglass::scan {

// Samples of a block, half-open.
struct Stretch {
  std::size_t first = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - first; }
  IqView of(IqView samples) const { return samples.subspan(first, size()); }
  std::size_t overlap(const Stretch& other) const {
    return std::max(std::min(end, other.end), std::max(first, other.first)) - std::max(first, other.first);
  }
};

struct Level {
  Stretch stretch;
  double density = 0;  // the power over the band's width

  double energy() const { return density * static_cast<double>(stretch.size()); }
};

// Cuts a stretch wherever the band's power changes by more than Gaussian noise would make it.
std::vector<Level> find_levels(IqView samples, const Stretch& stretch, const Band& band);

// Joins those that touch and differ by less than a factor.
std::vector<Level> joined_within(const std::vector<Level>& levels, double factor);

}  // namespace warpglass::scan
