#include "server/feed/history/tallies.hpp"

#include <fmt/core.h>

#include "analysis/allocation_stacks.hpp"
#include "analysis/call_errors.hpp"
#include "base/numbers.hpp"

namespace warpglass::feed {
namespace {

constexpr std::size_t kMostListedBlocks = 500;

Time bucket_start(Time time, Duration width) { return time_at(nanoseconds(time) & -width.count()); }

class MemoryReplay {
 public:
  explicit MemoryReplay(const Window& window) : range_(window.range), width_(window.bucket_width()) {}

  void add(const Allocation& row) {
    const BlockKey key{row.address, row.process, row.kind};
    // An address that is handed out again was freed, whether or not that was seen.
    if (const auto held = blocks_.find(key); held != blocks_.end()) {
      change(held->second, row.start, -held->second.bytes);
      list({held->second, row.start});
      blocks_.erase(held);
    }
    if (row.bytes > 0 || row.address == 0) change(row, row.start, row.bytes);
    if (row.bytes > 0 && row.address != 0) blocks_.emplace(key, row);
  }

  MemoryUse finish() {
    for (const auto& [key, row] : blocks_) list({row});
    keep_largest();
    return std::move(use_);
  }

 private:
  using BlockKey = std::tuple<std::uint64_t, ProcessId, MemoryKind>;

  void change(const Allocation& block, Time time, std::int64_t bytes) {
    if (time >= range_.end) return;
    MemoryLevel& level = use_.levels[{block.device, block.kind}];
    const std::int64_t before = level.steps.empty() ? level.before : level.steps.back().last;
    std::int64_t after = before;
    add_saturating(after, bytes);
    after = std::max<std::int64_t>(after, 0);
    if (time < range_.start) {
      level.before = after;
      return;
    }
    const Time start = bucket_start(time, width_);
    if (level.steps.empty() || level.steps.back().start != start) level.steps.push_back({start, before, before});
    MemoryLevel::Step& step = level.steps.back();
    step = {start, std::min(step.min, after), std::max(step.max, after), after};
  }

  void list(const MemoryBlock& block) {
    if (!range_.touches(block.allocation.start, block.end.value_or(Time::max()))) return;
    ++use_.block_count;
    use_.largest.push_back(block);
    if (use_.largest.size() > 4 * kMostListedBlocks) keep_largest();
  }

  void keep_largest() {
    std::stable_sort(use_.largest.begin(), use_.largest.end(), [](const MemoryBlock& a, const MemoryBlock& b) {
      return a.allocation.bytes > b.allocation.bytes;
    });
    use_.largest.resize(std::min(use_.largest.size(), kMostListedBlocks));
  }

  TimeRange range_;
  Duration width_;
  std::map<BlockKey, Allocation> blocks_;
  MemoryUse use_;
};

}  // namespace

Result<std::map<StackId, StackCount>> count_stacks(const History& history, TimeRange range,
                                                   const Selection& selection) {
  std::map<StackId, StackCount> counts;
  const Status status = history.visit<Event>(range, [&](const Event& event) {
    if (!is_set(event.stack) || !selection.wants(*history.catalog, event.track)) return;
    const std::string_view state = history.catalog->text(event.name);
    if (state == kRunningSample) ++counts[event.stack].running;
    if (state.starts_with(kWaitingSample)) ++counts[event.stack].waiting;
  });
  if (!status) return status.error();
  return counts;
}

Result<MemoryUse> memory_use(const History& history, const Window& window) {
  if (history.chunks_of<Allocation>({}).empty()) return MemoryUse{};
  const Recording recording = history.recording();
  Places places{recording.catalog()};
  MemoryReplay replay{window};
  const Status status = for_each_allocation(recording, {}, places, [&](const Allocation& row) { replay.add(row); });
  return status ? Result<MemoryUse>{replay.finish()} : status.error();
}

Result<Transfers> tally_transfers(const History& history, const Window& window) {
  const Catalog& catalog = *history.catalog;
  std::map<NameId, CopyDirection> directions;
  Transfers transfers;
  for (const IndexedChunk* chunk : history.chunks_of<Span>(window.range)) {
    if (!chunk->has_copies) continue;
    const Status status = history.visit<Span>(*chunk, window.range, [&](const Span& span) {
      if (span.kind != SpanKind::copy) return;
      const auto [known, is_new] = directions.try_emplace(span.name);
      if (is_new) known->second = copy_kind_of(catalog.text(span.name)).direction;
      CopyTally& tally = transfers[{catalog.tracks[span.track].device, known->second}]
                                  [bucket_start(span.start, window.bucket_width())];
      ++tally.count;
      add_saturating(tally.bytes, span.bytes);
      add_saturating(tally.busy, span.duration);
    });
    if (!status) return status.error();
  }
  return transfers;
}

Result<std::vector<TimelineFault>> recorded_faults(const History& history, TimeRange range) {
  const Catalog& catalog = *history.catalog;
  std::vector<TimelineFault> faults;
  Status status;
  const TrackId incidents = catalog.tracks.find([](const Track& track) { return track.name == "incidents"; });
  if (is_set(incidents)) {
    status = history.visit<Event>(range, [&](const Event& event) {
      if (event.track == incidents)
        faults.push_back({event.start, "incident", {}, incidents, std::string(catalog.text(event.name))});
    });
  }
  for (const IndexedChunk* chunk : history.chunks_of<Span>(range)) {
    if (!status || !chunk->has_failures || faults.size() >= kMostFaults) continue;
    status = history.visit<Span>(*chunk, range, [&](const Span& span) {
      if (!is_failed_call(span.status)) return;
      faults.push_back({span.start,
                        "failed-call",
                        {},
                        span.track,
                        fmt::format("{} failed with code {}", catalog.text(span.name), span.status)});
    });
  }
  if (!status) return status.error();
  return faults;
}

}  // namespace warpglass::feed
