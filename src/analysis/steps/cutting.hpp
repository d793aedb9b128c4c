#pragma once

// Cuts one device's time into steps. Each runs from the end of the one before to the end of its own work.

#include "analysis/idle/request_waits.hpp"
#include "analysis/totals/totals.hpp"

namespace warpglass {

struct Step {
  TimeRange range;
  Time launched;  // when the host queued its last work
  TimeAccount time;
  Duration awaiting_requests{};  // part of its idle time
  std::int64_t kernels = 0;
  std::uint64_t signature = 0;  // of the names of its kernels, in any order
  bool covered = true;          // the tracer saw all of it

  Duration duration() const { return range.length() - awaiting_requests; }
  // While no kernel ran.
  Duration stalled() const { return time.idle + time.exposed_copy - awaiting_requests; }
};

struct CutSteps {
  static constexpr std::int64_t kMostEntries = 1 << 18;

  std::vector<Step> steps;
  std::int64_t steps_in_each = 1;  // more than one when there are too many to keep
  std::string range_name;          // empty when they were found from the kernels
  bool are_whole_steps = true;     // or they may be the layers of a longer one
};

// By the program's own ranges where it has some for its steps. No steps when nothing repeats.
Result<CutSteps> cut_steps(const Reader& reader, const Vocabulary& words, const Totals& totals,
                           const DeviceTotals& device, const RequestWaits& waits, TimeRange window);

}  // namespace warpglass
