#pragma once

#include <optional>

#include "signal/scan/channel.hpp"

namespace warpglass::scan {

struct CyclicPrefix {
  double echo_evidence = 0;   // that the signal repeats itself after the length of a transform
  double clock_evidence = 0;  // that it does so once in each symbol
  double rate = 0;
};

// Empty when the signal has no echo of itself.
std::optional<CyclicPrefix> find_cyclic_prefix(const Channel& channel);

}  // namespace warpglass::scan
