#include "analysis/totals/memory.hpp"

#include <algorithm>

#include "base/numbers.hpp"

namespace warpglass {

void MemoryFold::release(Pool& pool, std::int64_t bytes) {
  pool.totals.never_freed_bytes -= std::min(bytes, pool.totals.never_freed_bytes);
  --pool.totals.never_freed_blocks;
}

void MemoryFold::add(const Allocation& allocation) {
  const std::tuple key{allocation.address, allocation.process, allocation.kind};
  // An address that is handed out again was freed, whether or not that was seen.
  if (const auto held = blocks_.find(key); held != blocks_.end()) {
    Pool& owner = *held->second.pool;
    release(owner, held->second.bytes);
    blocks_.erase(held);
    if (allocation.bytes <= 0) {
      ++owner.totals.frees;
      return;
    }
  }

  Pool& pool = pools_[{allocation.kind, allocation.device}];
  MemoryTotals& totals = pool.totals;
  if (allocation.bytes <= 0) {
    ++totals.frees;
    if (pool.unlisted_blocks == 0) return;
    --pool.unlisted_blocks;
    release(pool, -std::max(allocation.bytes, -totals.never_freed_bytes));
    return;
  }
  ++totals.allocations;
  ++totals.never_freed_blocks;
  add_saturating(totals.allocated_bytes, allocation.bytes);
  add_saturating(totals.never_freed_bytes, allocation.bytes);
  totals.peak_bytes = std::max(totals.peak_bytes, totals.never_freed_bytes);
  if (allocation.address != 0 && blocks_.size() < kMostBlocks) {
    blocks_[key] = {&pool, allocation.bytes, allocation.stack};
  } else {
    ++pool.unlisted_blocks;
  }
}

std::vector<MemoryTotals> MemoryFold::finish(Places& places) {
  std::map<std::pair<Pool*, PlaceId>, HeldAt> held;
  for (const auto& [key, block] : blocks_) {
    HeldAt& at = held[{block.pool, places.of_stack(block.stack)}];
    add_saturating(at.bytes, block.bytes);
    ++at.blocks;
  }
  for (const auto& [key, at] : held) {
    if (const auto line = places.line(key.second)) key.first->totals.holders.push_back({*line, at.bytes, at.blocks});
  }

  std::vector<MemoryTotals> all;
  for (const auto& [key, pool] : pools_) {
    MemoryTotals& totals = all.emplace_back(pool.totals);
    std::tie(totals.kind, totals.device) = key;
    std::stable_sort(totals.holders.begin(), totals.holders.end(),
                     [](const HeldAt& a, const HeldAt& b) { return a.bytes > b.bytes; });
    totals.holders.resize(std::min(totals.holders.size(), kMostHolders));
  }
  return all;
}

}  // namespace warpglass
