#pragma once

#include <vector>

#include "base/time.hpp"

namespace warpglass {

struct ClockPair {
  Time time;
  WallTime wall;
};

ClockPair read_clocks();

// The only bridge from wall-clock stamps, which CUPTI gives, to the recording's clock. NTP slews both clocks alike, so
// their offset is constant between jumps. A stamp may arrive after a jump that it was taken before.
class WallClockBridge {
 public:
  explicit WallClockBridge(ClockPair first);

  // Call before converting each batch of stamps. Returns whether the wall clock has jumped since the last call.
  bool observe(ClockPair latest);
  Time to_time(WallTime stamp) const;

 private:
  struct Era {
    TimeRange range;
    Duration offset;
  };
  std::vector<Era> eras_;
};

}  // namespace warpglass
