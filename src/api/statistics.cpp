#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "api/arena.hpp"
#include "api/boundary.hpp"
#include "api/recording.hpp"
#include "model/training.hpp"
#include "warpglass/profile.h"

namespace warpglass::api {
namespace {

using LoggedValues = std::map<std::string, std::vector<double>>;

const warpglass_range_statistics* const* range_statistics_of(const std::vector<RangeTotals>& ranges, Arena& arena) {
  std::vector<std::string> enclosing;  // paths, by depth
  return arena.list(ranges, [&](const RangeTotals& range) {
    enclosing.resize(range.depth);
    enclosing.push_back(enclosing.empty() ? range.name : enclosing.back() + "/" + range.name);
    const DurationStatistics& times = range.times;
    return warpglass_range_statistics{.name = arena.text(range.name),
                                      .path = arena.text(enclosing.back()),
                                      .depth = static_cast<std::int64_t>(range.depth),
                                      .count = range.count,
                                      .total_ns = range.total.count(),
                                      .self_ns = range.self.count(),
                                      .device_ns = range.device.count(),
                                      .mean_ns = times.mean.count(),
                                      .min_ns = times.min.count(),
                                      .median_ns = times.median.count(),
                                      .p95_ns = times.p95.count(),
                                      .p99_ns = times.p99.count(),
                                      .max_ns = times.max.count()};
  });
}

// Of values in order of time, which are not none.
warpglass_counter_statistics counter_statistics_of(const char* name, std::vector<double> values) {
  const double last = values.back();
  std::sort(values.begin(), values.end());
  const auto quantile = [&](double share) {
    const double place = share * static_cast<double>(values.size() - 1);
    const auto rank = static_cast<std::size_t>(place);
    return std::lerp(values[rank], values[std::min(rank + 1, values.size() - 1)], place - static_cast<double>(rank));
  };
  const long double total = std::accumulate(values.begin(), values.end(), 0.0L);
  return {.name = name,
          .count = static_cast<std::int64_t>(values.size()),
          .total = static_cast<double>(total),
          .mean = static_cast<double>(total / static_cast<long double>(values.size())),
          .min = values.front(),
          .median = quantile(0.5),
          .p95 = quantile(0.95),
          .p99 = quantile(0.99),
          .max = values.back(),
          .last = last};
}

Result<LoggedValues> logged_values(const Reader& reader, TimeRange window) {
  const Catalog& catalog = reader.catalog();
  LoggedValues by_name;
  std::vector<std::vector<double>*> by_series(catalog.series.id_limit());
  Query query{.range = window};
  for (const Series& series : catalog.series) {
    if (!is_training(catalog.sources[series.source])) continue;
    query.series.push_back(catalog.series.id_of(series));
    by_series[index_of(query.series.back())] = &by_name[series.name];
  }
  if (query.series.empty()) return by_name;
  const Status status = for_each_row(reader.samples(query), [&](const Sample& sample) {
    for (const SeriesValue& reading : sample.values) {
      std::vector<double>* const values = by_series[index_of(reading.series)];
      if (values && std::isfinite(reading.value)) values->push_back(reading.value);
    }
  });
  if (!status) return status.error();
  std::erase_if(by_name, [](const auto& named) { return named.second.empty(); });
  return by_name;
}

Status make_statistics(const warpglass_recording* recording, warpglass_statistics** statistics) {
  if (!recording || !statistics) return Error{"the recording, or the place for its statistics, is null"};
  *statistics = nullptr;
  const std::scoped_lock lock{recording->mutex};
  const auto analysis = recording->analysis();
  if (!analysis) return analysis.error();
  const auto logged = logged_values(recording->recording, (*analysis)->window.value_or(TimeRange{}));
  if (!logged) return logged.error();

  auto made = std::make_unique<Made<warpglass_statistics>>();
  made->ranges = range_statistics_of((*analysis)->totals.ranges, made->arena);
  made->range_count = (*analysis)->totals.ranges.size();
  made->counters = made->arena.list(
      *logged, [&](const auto& named) { return counter_statistics_of(made->arena.text(named.first), named.second); });
  made->counter_count = logged->size();
  *statistics = made.release();
  return {};
}

}  // namespace
}  // namespace warpglass::api

warpglass_status warpglass_recording_statistics(const warpglass_recording* recording,
                                                warpglass_statistics** statistics) {
  return warpglass::api::guarded([&] { return warpglass::api::make_statistics(recording, statistics); });
}

void warpglass_statistics_free(warpglass_statistics* statistics) { warpglass::api::free_made(statistics); }
