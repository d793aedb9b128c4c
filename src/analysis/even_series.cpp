#include "analysis/even_series.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/median.hpp"
#include "analysis/totals/readings.hpp"
#include "base/function_ref.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kIntervalsSeen = 4096;
constexpr std::int64_t kStepsInGap = 5;

struct TimedValue {
  Time time;
  double value = 0;
};

// Visits each pair of readings that follow each other.
Status for_each_interval(const Reader& reader, SeriesId series, TimeRange range,
                         FunctionRef<void(const TimedValue&, const TimedValue&)> visit) {
  const SeriesKind kind = reader.catalog().series[series].kind;
  std::optional<TimedValue> last_total;
  std::optional<TimedValue> last;
  return for_each_row(reader.samples({.range = range, .series = {series}}), [&](const Sample& sample) {
    const auto read = std::find_if(sample.values.begin(), sample.values.end(),
                                   [&](const SeriesValue& value) { return value.series == series; });
    if (read == sample.values.end()) return;
    TimedValue point{sample.start, read->value};
    if (kind == SeriesKind::amount) point.value /= seconds(sample.duration);
    if (kind == SeriesKind::cumulative) {
      const auto before = std::exchange(last_total, point);
      if (!before || point.value < before->value) return;
      point.value = (point.value - before->value) / seconds(point.time - before->time);
    }
    if (!is_reading(point.value) || (last && point.time <= last->time)) return;
    if (last) visit(*last, point);
    last = point;
  });
}

}  // namespace

Result<EvenSeries> even_series(const Reader& reader, SeriesId series, TimeRange range, std::size_t most) {
  EvenSeries even;
  std::vector<Duration> intervals;
  Time end;
  Status status = for_each_interval(reader, series, range, [&](const TimedValue& from, const TimedValue& to) {
    if (intervals.empty()) even.start = from.time;
    if (intervals.size() < kIntervalsSeen) intervals.push_back(to.time - from.time);
    end = to.time;
  });
  if (!status) return status.error();
  if (intervals.empty()) return even;

  const Duration usual = median_of(intervals);
  const Duration length = end - even.start;
  const std::int64_t points_in_step = length / usual / static_cast<std::int64_t>(most) + 1;
  even.step = usual * points_in_step;
  even.values.resize(length / even.step + 1);

  // A recording may hold a gap of years, so each value is the mean of a bounded number of points.
  const std::int64_t points = std::min<std::int64_t>(points_in_step, 16);
  const auto time_of = [&](std::int64_t point) {
    return even.start + even.step * (point / points) + even.step / points * (point % points);
  };
  std::int64_t next = 0;
  status = for_each_interval(reader, series, range, [&](const TimedValue& from, const TimedValue& to) {
    if (to.time - from.time > kStepsInGap * usual) even.bridged_share += fraction(to.time - from.time, length);
    for (; next / points < std::ssize(even.values) && time_of(next) <= to.time; ++next) {
      const double value = std::lerp(from.value, to.value, fraction(time_of(next) - from.time, to.time - from.time));
      even.values[next / points] += value / static_cast<double>(points);
    }
  });
  if (!status) return status.error();
  even.values.resize(next / points);
  return even;
}

}  // namespace warpglass
