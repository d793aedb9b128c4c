#include "analysis/totals/readings.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"

namespace warpglass {
namespace {

// Nothing is made up for a longer silence between two readings of a gauge.
constexpr Duration kLongestBridgedGap = std::chrono::seconds{5};
constexpr double kLargestMask = 1e15;

}  // namespace

void ReadingFold::Tally::observe(double value, double importance) {
  weighted_sum += value * importance;
  weight += importance;
  totals.min = std::min(totals.min.value_or(value), value);
  totals.max = std::max(totals.max.value_or(value), value);
}

void ReadingFold::Tally::accumulate(double amount, Duration over) {
  totals.total = totals.total.value_or(0) + amount;
  add_saturating(totals.covered, over);
}

void ReadingFold::Tally::add(SeriesKind kind, const Sample& sample, double value) {
  ++totals.samples;
  const auto before = std::exchange(last, std::pair{sample.start, value});
  const Duration since = before ? sample.start - before->first : Duration{};
  const double length = seconds(sample.duration);
  switch (kind) {
    case SeriesKind::gauge:
      observe(value, length > 0 ? length : 1);
      if (length > 0) {
        accumulate(value * length, sample.duration);
      } else if (before && since <= kLongestBridgedGap) {
        accumulate((value + before->second) / 2 * seconds(since), since);
      }
      break;
    case SeriesKind::amount:
      accumulate(value, sample.duration);
      if (length > 0) observe(value / length, length);
      break;
    case SeriesKind::cumulative:
      if (!before || since <= Duration{} || value < before->second) break;
      accumulate(value - before->second, since);
      observe((value - before->second) / seconds(since), seconds(since));
      break;
    case SeriesKind::mask:
      const auto bits = static_cast<std::uint64_t>(std::clamp(value, 0.0, kLargestMask));
      for (std::size_t bit = 0; bit < totals.bit_shares.size(); ++bit)
        totals.bit_shares[bit] += bits >> bit & 1 ? 1 : 0;
      break;
  }
}

void ReadingFold::add(const Sample& sample) {
  for (const SeriesValue& reading : sample.values) {
    if (!is_reading(reading.value)) continue;
    tallies_[index_of(reading.series)].add(catalog_.series[reading.series].kind, sample, reading.value);
  }
}

std::vector<SourceTotals> ReadingFold::finish() const {
  std::vector<SourceTotals> sources;
  for (const Source& source : catalog_.sources) sources.push_back({.source = source});
  for (const Series& series : catalog_.series) {
    if (!is_set(series.source)) continue;
    const Tally& tally = tallies_[index_of(catalog_.series.id_of(series))];
    SeriesTotals& totals = sources[index_of(series.source) - 1].series.emplace_back(tally.totals);
    totals.series = series;
    totals.sensor = sensor_named(series.name);
    if (tally.weight > 0) totals.mean = tally.weighted_sum / tally.weight;
    for (double& share : totals.bit_shares) share /= static_cast<double>(std::max<std::int64_t>(totals.samples, 1));
  }
  return sources;
}

const SeriesTotals* SourceTotals::find(Sensor sensor) const {
  const auto found = std::find_if(series.begin(), series.end(), [&](const SeriesTotals& totals) {
    return totals.sensor == sensor && totals.samples > 0;
  });
  return found == series.end() ? nullptr : &*found;
}

const SeriesTotals* find_reading(const std::vector<SourceTotals>& sources, DeviceId device, Sensor sensor) {
  for (const SourceTotals& source : sources) {
    if (source.source.device == device && source.find(sensor)) return source.find(sensor);
  }
  return nullptr;
}

std::optional<Energy> energy_of(const std::vector<SourceTotals>& sources, DeviceId device) {
  for (const Sensor sensor : {Sensor::energy, Sensor::power}) {
    const SeriesTotals* reading = find_reading(sources, device, sensor);
    if (!reading || !reading->total || reading->covered <= Duration{}) continue;
    return Energy{.joules = *reading->total, .over = reading->covered, .from_power = sensor == Sensor::power};
  }
  return std::nullopt;
}

}  // namespace warpglass
