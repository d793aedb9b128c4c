#pragma once

// How a recording stays within a size: the middle of a long run gives up its rows and keeps its roll-ups.

#include "store/chunk.hpp"

namespace warpglass {

// A chunk in a file, and the bytes that it takes there.
struct StoredChunk {
  ChunkInfo info;
  std::int64_t data_bytes = 0;
  std::int64_t rollup_bytes = 0;
};

struct Thinning {
  std::vector<std::int64_t> lose_rows;
  std::vector<std::int64_t> lose_rollups;
};

// Takes the chunks in order of writing. Leaves about four fifths of the budget in use: the start of the run, the
// stretches whose pace was unusual, the latest part, and roll-ups of the rest.
Thinning plan_thinning(const std::vector<StoredChunk>& chunks, std::int64_t budget_bytes);

// The stretches that have lost their spans, in order.
std::vector<TimeRange> thinned_ranges(const std::vector<ChunkInfo>& chunks);

}  // namespace warpglass
