#pragma once

#include "analysis/places.hpp"
#include "analysis/steps/steps.hpp"

namespace warpglass {

// Memory that rose all through the steady part. A pool that fills and then stays is none.
struct MemoryGrowth {
  std::optional<MemoryKind> kind;  // empty when it is from the device's sensor of memory in use
  std::int64_t grown_bytes = 0;
  std::optional<double> bytes_per_step;
  double bytes_per_second = 0;
  std::int64_t held_bytes = 0;  // at the end
  std::optional<std::int64_t> capacity_bytes;
  std::optional<CodeLine> where;  // of the stacks sampled nearest to the allocations

  std::optional<Duration> time_to_exhaustion() const;
};

// Step by step where there are steps, and otherwise over the range, if that is long enough to tell.
Result<std::optional<MemoryGrowth>> find_growth(const Reader& reader, Places& places, const DeviceTotals& device,
                                                const std::optional<Steps>& steps, TimeRange range);

}  // namespace warpglass
