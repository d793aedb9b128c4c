#pragma once

#include <deque>

#include "wire/cycles.hpp"

namespace warpglass {

// The only bridge from the processor's cycles, with which ranges are stamped, to the recording's clock. It draws
// straight lines between readings of both clocks and never moves one, so stamps keep their order however late they
// come.
class CycleBridge {
 public:
  // One that is not later than the last is left out.
  void observe(wire::CyclePair pair);
  bool reaches(std::int64_t cycles) const { return !pairs_.empty() && cycles <= pairs_.back().cycles; }
  // A stamp outside the readings gets the time of the nearest.
  Time to_time(std::int64_t cycles) const;

 private:
  std::deque<wire::CyclePair> pairs_;
};

}  // namespace warpglass
