#include "server/feed/history/buckets.hpp"

#include <algorithm>
#include <cmath>

namespace warpglass::feed {
namespace {

void absorb(Bucket& bucket, const Bucket& later) {
  bucket.total += later.total;
  if (later.count == 0) return;
  if (bucket.count == 0 || later.candle.max > bucket.candle.max) {
    bucket.name = later.name;
    bucket.stack = later.stack;
  }
  if (bucket.count == 0) bucket.candle = later.candle;
  bucket.count += later.count;
  bucket.candle.min = std::min(bucket.candle.min, later.candle.min);
  bucket.candle.max = std::max(bucket.candle.max, later.candle.max);
  bucket.candle.last = later.candle.last;
}

bool starts_earlier(const Bucket& a, const Bucket& b) { return a.start < b.start; }

}  // namespace

double shown_value(const Catalog& catalog, const Sample& sample, const SeriesValue& value) {
  if (catalog.series[value.series].kind != SeriesKind::amount || sample.duration == Duration{}) return value.value;
  // Whole numbers take few bytes on the wire.
  constexpr double kLeastRounded = 1e4;
  const double rate = value.value / seconds(sample.duration);
  return std::abs(rate) < kLeastRounded ? rate : std::round(rate);
}

BucketFold::BucketFold(Duration width, TimeRange range) : width_(width), range_{start_of(range.start), range.end} {}

void BucketFold::add(const Bucket& finer) {
  const Time start = start_of(finer.start);
  if (start < range_.start || start >= range_.end) return;
  if (!latest_ || latest_->back().key != finer.key) latest_ = &by_key_[finer.key];
  if (!latest_->empty() && latest_->back().start == start) return absorb(latest_->back(), finer);
  latest_->emplace_back(finer).start = start;
}

void BucketFold::add(const Span& span) {
  const std::uint32_t key = key_of(span.track, static_cast<std::uint32_t>(span.kind));
  const auto length = [](Duration duration) { return static_cast<double>(duration.count()); };
  const Time border = std::min(start_of(span.start) + width_, span.end());
  add(Bucket{span.start, key, 1, {.max = length(span.duration)}, length(border - span.start), span.name});
  if (border < span.end()) add(Bucket{border, key, 0, {}, length(span.end() - border), span.name});
}

void BucketFold::add(const Event& event) {
  add(Bucket{event.start, key_of(event.track, is_set(event.stack) ? 1 : 0), 1, {}, 0, event.name, event.stack});
}

void BucketFold::add(SeriesId series, Time time, double value) {
  add(Bucket{time, static_cast<std::uint32_t>(series), 1, {value, value, value, value}, value});
}

Buckets BucketFold::take() {
  std::vector<std::uint32_t> keys;
  std::size_t count = 0;
  for (const auto& [key, buckets] : by_key_) {
    keys.push_back(key);
    count += buckets.size();
  }
  std::sort(keys.begin(), keys.end());
  Buckets all{width_};
  all.buckets.reserve(count);
  for (const std::uint32_t key : keys) {
    std::vector<Bucket>& buckets = by_key_[key];
    if (!std::is_sorted(buckets.begin(), buckets.end(), starts_earlier))
      std::stable_sort(buckets.begin(), buckets.end(), starts_earlier);
    for (const Bucket& bucket : buckets) {
      const bool is_again = &bucket != buckets.data() && all.buckets.back().start == bucket.start;
      is_again ? absorb(all.buckets.back(), bucket) : all.buckets.push_back(bucket);
    }
  }
  by_key_.clear();
  latest_ = nullptr;
  return all;
}

}  // namespace warpglass::feed
