#pragma once

// Questions about a range that read all its rows of one kind.

#include <map>

#include "base/copy_kind.hpp"
#include "server/feed/history/zoom.hpp"

namespace warpglass::feed {

struct StackCount {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
};

Result<std::map<StackId, StackCount>> count_stacks(const History& history, TimeRange range, const Selection& selection);

struct MemoryLevel {
  struct Step {
    Time start;  // of the bucket
    std::int64_t min = 0;
    std::int64_t max = 0;
    std::int64_t last = 0;
  };

  std::int64_t before = 0;
  std::vector<Step> steps;
};

struct MemoryBlock {
  Allocation allocation;
  std::optional<Time> end;
};

// What was allocated before the first row that is kept is not in it.
struct MemoryUse {
  std::map<std::pair<DeviceId, MemoryKind>, MemoryLevel> levels;
  std::vector<MemoryBlock> largest;
  std::int64_t block_count = 0;
};

Result<MemoryUse> memory_use(const History& history, const Window& window);

struct CopyTally {
  std::int64_t count = 0;
  std::int64_t bytes = 0;
  Duration busy{};
};

// Then by the start of the bucket.
using Transfers = std::map<std::pair<DeviceId, CopyDirection>, std::map<Time, CopyTally>>;

Result<Transfers> tally_transfers(const History& history, const Window& window);

struct TimelineFault {
  Time time;
  std::string kind;
  DeviceId device{};
  TrackId track{};
  std::string text;
};

inline constexpr std::size_t kMostFaults = 1000;

// Failed calls, and the incidents that a recording was saved for; in no order.
Result<std::vector<TimelineFault>> recorded_faults(const History& history, TimeRange range);

}  // namespace warpglass::feed
