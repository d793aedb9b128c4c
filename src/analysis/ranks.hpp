#pragma once

#include <map>

#include "analysis/intervals.hpp"
#include "analysis/totals/devices.hpp"

namespace warpglass {

struct RankFacts {
  DeviceId device{};
  Duration communication{};  // covered by any communication kernel
  // To add to its times to put them on the first rank's clock, and how far that may be out. Empty on the same host.
  std::optional<Duration> clock_offset;
  std::optional<Duration> clock_error;
  bool is_matched = false;  // with the collectives of other ranks
  std::int64_t arrived_last = 0;
  Duration waited{};   // for the last to arrive
  Duration held_up{};  // by how much it came after the usual rank, when it was the last
  std::optional<TimeRange> worst_delay;
};

// The share of its communication that ran behind compute.
double hidden_share(const RankFacts& rank, const DeviceTotals& device);

struct Ranks {
  std::vector<RankFacts> ranks;  // the devices that communicate
  std::int64_t collectives = 0;  // that were matched on all of them
  Duration matched_span{};       // from the first of those to the last

  const RankFacts* on(DeviceId device) const;
};

// Matches the collectives of several devices. All ranks leave a collective at nearly the same moment, whenever they
// entered it: that tells which belong together, and how the clocks of their hosts differ.
class CollectiveFold {
 public:
  static constexpr std::size_t kMostCollectives = 1 << 15;  // for each device

  // Only those that start from then on are matched.
  explicit CollectiveFold(Time from) : from_(from) {}

  void add(DeviceId device, const Span& kernel);
  Ranks finish(const std::vector<DeviceTotals>& devices) const;

 private:
  struct Tally {
    std::vector<TimeRange> collectives;
    Duration covered{};
    Time covered_until = Time::min();
  };

  Time from_;
  std::map<DeviceId, Tally> tallies_;
};

}  // namespace warpglass
