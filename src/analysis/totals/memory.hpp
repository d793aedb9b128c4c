#pragma once

#include <map>
#include <tuple>

#include "analysis/places.hpp"
#include "model/timeline.hpp"

namespace warpglass {

struct HeldAt {
  CodeLine where;  // of the stack that was sampled nearest to the allocation
  std::int64_t bytes = 0;
  std::int64_t blocks = 0;
};

// One kind of memory of one device. What was allocated before the recording began is not in it.
struct MemoryTotals {
  MemoryKind kind{};
  DeviceId device{};
  std::int64_t allocations = 0;
  std::int64_t frees = 0;
  std::int64_t allocated_bytes = 0;
  std::int64_t peak_bytes = 0;
  std::int64_t never_freed_bytes = 0;
  std::int64_t never_freed_blocks = 0;
  std::vector<HeldAt> holders;  // of what was never freed, most bytes first
};

class MemoryFold {
 public:
  // Past this many at once, blocks are counted by their size alone.
  static constexpr std::size_t kMostBlocks = 1 << 20;
  static constexpr std::size_t kMostHolders = 5;

  void add(const Allocation& allocation);
  std::vector<MemoryTotals> finish(Places& places);

 private:
  struct Pool {
    MemoryTotals totals;
    std::int64_t unlisted_blocks = 0;  // held, but not in `blocks_`
  };
  struct Block {
    Pool* pool = nullptr;
    std::int64_t bytes = 0;
    StackId stack{};
  };

  static void release(Pool& pool, std::int64_t bytes);

  std::map<std::pair<MemoryKind, DeviceId>, Pool> pools_;
  std::map<std::tuple<std::uint64_t, ProcessId, MemoryKind>, Block> blocks_;
};

}  // namespace warpglass
