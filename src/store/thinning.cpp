#include "store/thinning.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace warpglass {
namespace {

constexpr double kStartShare = 0.1;
constexpr double kOutlierShare = 0.15;
constexpr double kLatestShare = 0.35;
constexpr double kSummaryShare = 0.1;  // for roll-ups, and again for landmarks
constexpr double kUnusualPace = 1.5;

using Chunks = std::vector<const StoredChunk*>;
using Ids = std::set<std::int64_t>;

// Small, and of use for the whole run. Slow sensors are their own roll-ups.
bool is_landmark(const ChunkInfo& info) {
  return info.table == kAllocationsTable || info.table == kLongSpansTable ||
         (info.table == kSamplesTable && info.bucket_width == Duration{});
}

// Keeps chunks in the order given, until their bytes would pass the allowance.
template <class Iterator>
void keep(Iterator chunk, Iterator end, std::int64_t StoredChunk::*bytes, double allowance, Ids& kept) {
  for (; chunk != end; ++chunk) {
    if (kept.contains((*chunk)->info.id)) continue;
    allowance -= static_cast<double>((*chunk)->*bytes);
    if (allowance < 0) return;
    kept.insert((*chunk)->info.id);
  }
}

// The chunks around those whose spans came much slower or faster than usual, the most unusual first.
Chunks outliers_among(const Chunks& chunks) {
  struct Stretch {
    TimeRange range;
    double log_pace;
  };
  std::vector<Stretch> stretches;
  const ChunkInfo* previous = nullptr;
  for (const StoredChunk* chunk : chunks) {
    const ChunkInfo& info = chunk->info;
    if (info.table != kSpansTable) continue;
    // From the end of the one before, since a stall falls between two chunks.
    const TimeRange range{std::min(info.first, previous ? previous->last : info.first), info.last + Duration{1}};
    previous = &info;
    if (!info.is_thinned)
      stretches.push_back({range, std::log(static_cast<double>(info.rows) / seconds(range.length()))});
  }
  if (stretches.empty()) return {};
  std::sort(stretches.begin(), stretches.end(), [](const auto& a, const auto& b) { return a.log_pace < b.log_pace; });
  const double usual = stretches[stretches.size() / 2].log_pace;
  const auto oddness = [usual](const Stretch& stretch) { return std::abs(stretch.log_pace - usual); };
  std::erase_if(stretches, [&](const Stretch& stretch) { return oddness(stretch) < std::log(kUnusualPace); });
  std::sort(stretches.begin(), stretches.end(), [&](const auto& a, const auto& b) { return oddness(a) > oddness(b); });
  constexpr std::size_t kMostOutliers = 1000;
  stretches.resize(std::min(stretches.size(), kMostOutliers));

  Chunks outliers;
  for (const Stretch& stretch : stretches) {
    std::copy_if(chunks.begin(), chunks.end(), std::back_inserter(outliers), [&](const StoredChunk* chunk) {
      return !chunk->info.is_thinned && chunk->info.first < stretch.range.end &&
             chunk->info.last >= stretch.range.start;
    });
  }
  return outliers;
}

}  // namespace

Thinning plan_thinning(const std::vector<StoredChunk>& chunks, std::int64_t budget_bytes) {
  Chunks timeline;
  Chunks detail;
  Chunks landmarks;
  auto budget = static_cast<double>(budget_bytes);
  for (const StoredChunk& chunk : chunks) {
    constexpr double kIndexBytes = 64;
    budget -= kIndexBytes + (is_timeline_table(chunk.info.table) ? 0 : static_cast<double>(chunk.data_bytes));
    if (!is_timeline_table(chunk.info.table)) continue;
    timeline.push_back(&chunk);
    (is_landmark(chunk.info) ? landmarks : detail).push_back(&chunk);
  }

  Ids with_rows;
  keep(detail.begin(), detail.end(), &StoredChunk::data_bytes, budget * kStartShare, with_rows);
  keep(detail.rbegin(), detail.rend(), &StoredChunk::data_bytes, budget * kLatestShare, with_rows);
  const Chunks outliers = outliers_among(detail);
  keep(outliers.begin(), outliers.end(), &StoredChunk::data_bytes, budget * kOutlierShare, with_rows);
  keep(landmarks.rbegin(), landmarks.rend(), &StoredChunk::data_bytes, budget * kSummaryShare, with_rows);
  Ids with_rollups;
  keep(timeline.rbegin(), timeline.rend(), &StoredChunk::rollup_bytes, budget * kSummaryShare, with_rollups);

  Thinning thinning;
  for (const StoredChunk* chunk : timeline) {
    if (chunk->data_bytes > 0 && !with_rows.contains(chunk->info.id)) thinning.lose_rows.push_back(chunk->info.id);
    if (chunk->rollup_bytes > 0 && !with_rollups.contains(chunk->info.id))
      thinning.lose_rollups.push_back(chunk->info.id);
  }
  return thinning;
}

std::vector<TimeRange> thinned_ranges(const std::vector<ChunkInfo>& chunks) {
  std::vector<TimeRange> ranges;
  bool continues = false;
  for (const ChunkInfo& info : chunks) {
    if (info.table != kSpansTable) continue;
    if (info.is_thinned && continues) ranges.back().end = std::max(ranges.back().end, info.last);
    if (info.is_thinned && !continues) ranges.push_back({info.first, info.last});
    continues = info.is_thinned;
  }
  return ranges;
}

}  // namespace warpglass
