#include "analysis/intervals.hpp"

namespace warpglass {

Intervals::Intervals(std::vector<TimeRange> ranges) {
  std::sort(ranges.begin(), ranges.end(), [](TimeRange a, TimeRange b) { return a.start < b.start; });
  for (const TimeRange range : ranges) {
    if (range.end <= range.start) continue;
    if (ranges_.empty() || range.start > ranges_.back().end) {
      ranges_.push_back(range);
    } else {
      ranges_.back().end = std::max(ranges_.back().end, range.end);
    }
  }
}

Duration Intervals::summed_within(TimeRange range) const {
  auto next = std::partition_point(ranges_.begin(), ranges_.end(), [&](TimeRange r) { return r.end <= range.start; });
  Duration sum{};
  for (; next != ranges_.end() && next->start < range.end; ++next) sum += overlap(*next, range);
  return sum;
}

}  // namespace warpglass
