#include "model/rollup.hpp"

#include <algorithm>
#include <bit>

namespace warpglass {

Duration bucket_width_for(Duration resolution) {
  const auto ns = static_cast<std::uint64_t>(std::clamp<std::int64_t>(resolution.count(), 1, kMaxNanoseconds));
  return Duration{static_cast<std::int64_t>(std::bit_floor(ns))};
}

RollupBuilder::RollupBuilder(Duration width, TimeRange range) : width_(width), range_(range) {
  range_.start = bucket_of(range.start);
}

Time RollupBuilder::bucket_of(Time time) const { return time_at(nanoseconds(time) & -width_.count()); }

Rollup& RollupBuilder::bucket(std::uint32_t key, Time start) {
  if (!latest_ || latest_->key != key || latest_->start != start) {
    latest_ = &buckets_.try_emplace({key, start}, Rollup{key, start}).first->second;
  }
  return *latest_;
}

void RollupBuilder::add(const Rollup& finer) {
  const Time start = bucket_of(finer.start);
  if (start < range_.start || start >= range_.end) return;
  Rollup& rollup = bucket(finer.key, start);
  rollup.covered = std::min(rollup.covered + finer.covered, width_);
  if (finer.count == 0) return;
  if (rollup.count == 0) rollup.candle = finer.candle;
  rollup.count += finer.count;
  rollup.candle.min = std::min(rollup.candle.min, finer.candle.min);
  rollup.candle.max = std::max(rollup.candle.max, finer.candle.max);
  rollup.candle.last = finer.candle.last;
}

void RollupBuilder::add_value(std::uint32_t key, Time time, double value) {
  add(Rollup{key, time, 1, {value, value, value, value}});
}

void RollupBuilder::add(const Span& span) {
  const auto key = static_cast<std::uint32_t>(span.track);
  add_value(key, span.start, static_cast<double>(span.duration.count()));
  for (Time from = std::max(span.start, range_.start); from < span.end() && bucket_of(from) < range_.end;) {
    const Time to = std::min(bucket_of(from) + width_, span.end());
    add(Rollup{.key = key, .start = from, .covered = to - from});
    from = to;
  }
}

void RollupBuilder::add(const Sample& sample) {
  for (const auto& [series, value] : sample.values) add_value(static_cast<std::uint32_t>(series), sample.start, value);
}

std::vector<Rollup> RollupBuilder::take() {
  std::vector<Rollup> rollups;
  rollups.reserve(buckets_.size());
  for (const auto& entry : buckets_) rollups.push_back(entry.second);
  buckets_.clear();
  latest_ = nullptr;
  return rollups;
}

}  // namespace warpglass
