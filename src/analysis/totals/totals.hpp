#pragma once

#include "analysis/totals/devices.hpp"
#include "analysis/totals/memory.hpp"
#include "analysis/totals/ranges.hpp"
#include "analysis/totals/readings.hpp"
#include "analysis/totals/traffic.hpp"
#include "model/reader.hpp"

namespace warpglass {

struct GraphLaunches {
  std::int64_t count = 0;
  std::int64_t without_work = 0;
};

// All that can be added up in one pass, without knowing the steps.
struct Totals {
  std::optional<TimeRange> extent;  // of every row; empty when there is none
  std::vector<DeviceTotals> devices;
  std::vector<CopyTotals> copies;
  std::vector<CallTotals> calls;
  std::vector<RangeTotals> ranges;
  std::int64_t ranges_left_out = 0;
  std::vector<MemoryTotals> memory;
  std::vector<SourceTotals> sources;
  GraphLaunches graph_launches;
  Duration stack_period{};  // the usual time between the sampled stacks of a thread

  // Null when it is not listed.
  const DeviceTotals* device(DeviceId id) const;
};

Result<Totals> add_up(const Reader& reader, const Vocabulary& words, Places& places, TimeRange window);

}  // namespace warpglass
