#include "engine/watch/day_history.hpp"

#include <algorithm>

namespace warpglass {

void DayHistory::Ring::add(std::int64_t number, float value) {
  if (number <= newest - kBuckets) return;
  newest = std::max(newest, number - kBuckets);
  while (newest < number) buckets[++newest % kBuckets] = {};
  Bucket& bucket = buckets[number % kBuckets];
  if (bucket.count++ == 0) bucket.first = bucket.min = bucket.max = value;
  bucket.min = std::min(bucket.min, value);
  bucket.max = std::max(bucket.max, value);
  bucket.last = value;
}

DayHistory::Ring* DayHistory::ring_of(const Catalog& catalog, SeriesId id) {
  if (index_of(id) >= rings_by_series_.size()) rings_by_series_.resize(catalog.series.id_limit());
  std::optional<Ring*>& ring = rings_by_series_[index_of(id)];
  if (ring) return *ring;
  const Series& series = catalog.series[id];
  const auto sensor = sensor_named(series.name);
  const bool is_kept = sensor && std::find(kKept.begin(), kKept.end(), *sensor) != kKept.end();
  ring = is_kept ? &rings_[{catalog.devices[catalog.sources[series.source].device].uuid, *sensor}] : nullptr;
  return *ring;
}

void DayHistory::add(const Catalog& catalog, const Sample& sample) {
  if (sample.start < Time{}) return;
  const std::lock_guard lock{mutex_};
  for (const SeriesValue& value : sample.values) {
    if (Ring* const ring = ring_of(catalog, value.series))
      ring->add(sample.start.time_since_epoch() / kBucket, static_cast<float>(value.value));
  }
}

std::vector<Rollup> DayHistory::rollups(const std::string& device_uuid, Sensor sensor, Time end,
                                        Duration resolution) const {
  RollupBuilder builder{std::max(bucket_width_for(resolution), kBucket), {end - kLength, end}};
  const std::lock_guard lock{mutex_};
  const auto found = rings_.find({device_uuid, sensor});
  if (found == rings_.end()) return {};
  const Ring& ring = found->second;
  for (std::int64_t number = std::max<std::int64_t>(ring.newest - kBuckets + 1, 0); number <= ring.newest; ++number) {
    const Bucket& bucket = ring.buckets[number % kBuckets];
    if (bucket.count == 0) continue;
    builder.add(Rollup{.start = Time{number * kBucket},
                       .count = bucket.count,
                       .candle = {bucket.first, bucket.min, bucket.max, bucket.last}});
  }
  return builder.take();
}

}  // namespace warpglass
