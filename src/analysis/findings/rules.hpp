#pragma once

// Each rule is a pure function of the facts.

#include "analysis/facts.hpp"

namespace warpglass {

// Past this share of the time, copies or communication set the pace.
inline constexpr double kMostlyMovingData = 0.5;
// With fewer operations, and no steps, the gaps are a program setting itself up.
bool has_gaps_to_judge(const Facts& facts, const DeviceTotals& device);

// The judged device of a run that has a trace, with the arithmetic and the words that rules share.
class TracedRun {
 public:
  TracedRun(const Facts& all, const IdleFacts& of_device);

  const Facts& facts;
  const Judged& judged;
  const IdleFacts& device;

  const IdleShare& idle(IdleCause cause) const { return device.idle[cause]; }
  // The part of a class's copies that nothing else hid.
  Duration exposed(CopyClass copies) const;
  // The part of some lost time that a fix can win, when the host must still launch every kernel.
  Duration within_hosts_reach(Duration lost) const {
    return std::min(lost, std::max(judged.wall() - device.launching, lost / 2));
  }
  // What copies from pinned memory reach on this device, or would.
  double pinned_bytes_per_second() const;

  // Empty when saving so much of the steady part would gain too little to mention.
  std::optional<Finding> finding(Cause cause, Duration saved) const;

  // "67% of each 97.0 ms step", or "of this 3.20 s run".
  std::string share(Duration part) const;
  // "65.1 ms a step", or "in all".
  std::string each(Duration total) const;
  // "432 waits a step"
  std::string each(std::int64_t count, std::string_view one, std::string_view many) const;
  std::string each_in_bytes(std::int64_t bytes) const;
};

// ", in load_batch (train.py:41)", or nothing.
std::string in_place(const std::optional<CodeLine>& where);
std::string whole_percent(double share);

std::optional<Finding> host_stall(const TracedRun& run);
std::optional<Finding> periodic_stall(const TracedRun& run);
std::optional<Finding> launch_bound(const TracedRun& run);
std::optional<Finding> blocking_sync(const TracedRun& run);
std::optional<Finding> allocator_churn(const TracedRun& run);

std::optional<Finding> pageable_copy(const TracedRun& run);
std::optional<Finding> small_copies(const TracedRun& run);
std::optional<Finding> no_overlap(const TracedRun& run);
std::optional<Finding> page_migration(const TracedRun& run);
std::optional<Finding> exposed_communication(const TracedRun& run);
std::optional<Finding> straggler(const TracedRun& run);

std::optional<Finding> memory_growth(const Facts& facts);
std::optional<Finding> throttled(const Facts& facts);
std::optional<Finding> power_oscillation(const Facts& facts);
std::optional<Finding> slow_start(const Facts& facts);
// For a device that was sampled but not traced.
std::vector<Finding> untraced_findings(const Facts& facts);
// The share of the time that such a device had work, by its counters or its sensors.
std::optional<double> sampled_busy_share(const Judged& judged);

std::optional<Finding> failed_call(const Facts& facts);
std::optional<Finding> hang(const Facts& facts);

}  // namespace warpglass
