#pragma once

#include <algorithm>
#include <vector>

#include "base/time.hpp"

namespace warpglass {

constexpr Duration overlap(TimeRange a, TimeRange b) {
  const Time start = std::max(a.start, b.start);
  const Time end = std::min(a.end, b.end);
  return end > start ? end - start : Duration{};
}

constexpr bool holds(TimeRange range, Time time) { return time >= range.start && time < range.end; }

// A set of times.
class Intervals {
 public:
  Intervals() = default;
  // In any order, overlapping or not.
  explicit Intervals(std::vector<TimeRange> ranges);

  const std::vector<TimeRange>& ranges() const { return ranges_; }
  bool empty() const { return ranges_.empty(); }
  bool holds(Time time) const { return within({time, time + Duration{1}}) > Duration{}; }
  Duration within(TimeRange range) const { return ranges_.empty() ? Duration{} : summed_within(range); }

 private:
  Duration summed_within(TimeRange range) const;

  std::vector<TimeRange> ranges_;  // in order and apart
};

}  // namespace warpglass
