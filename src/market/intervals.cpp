#include "market/intervals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass::market {
namespace {

namespace chrono = std::chrono;

constexpr chrono::weeks kLongestInterval{52};
// 1970 began on a Thursday.
constexpr chrono::days kFirstMonday{4};

}  // namespace

Result<Duration> parse_interval(std::string_view text) {
  std::optional<Duration> interval;
  if (text.ends_with('w')) {
    const auto weeks = parse_integer(text.substr(0, text.size() - 1));
    if (weeks) interval = chrono::weeks{std::clamp<std::int64_t>(*weeks, 0, kLongestInterval.count() + 1)};
  } else if (const auto duration = parse_duration(text)) {
    interval = *duration;
  }
  if (interval && *interval > Duration{} && *interval <= kLongestInterval &&
      *interval % chrono::seconds{1} == Duration{})
    return *interval;
  return Error{fmt::format("'{}' is not an interval of whole seconds, up to 52 weeks", printable(text)),
               "write it like 10s, 5m, 4h, 1d or 1w"};
}

std::string interval_name(Duration interval) {
  constexpr auto kUnits = std::to_array<std::pair<Duration, char>>({{chrono::weeks{1}, 'w'},
                                                                    {chrono::days{1}, 'd'},
                                                                    {chrono::hours{1}, 'h'},
                                                                    {chrono::minutes{1}, 'm'},
                                                                    {chrono::seconds{1}, 's'}});
  for (const auto& [length, letter] : kUnits) {
    if (interval % length == Duration{}) return fmt::format("{}{}", interval / length, letter);
  }
  return format_duration(interval);
}

WallTime interval_start(WallTime time, Duration interval) {
  const Duration origin = interval % chrono::weeks{1} == Duration{} ? kFirstMonday : Duration{};
  const Duration past = (time.time_since_epoch() - origin) % interval;
  return time - (past < Duration{} ? past + interval : past);
}

std::vector<PriceCandle> merged_candles(std::span<const PriceCandle> candles, Duration interval) {
  std::vector<PriceCandle> merged;
  for (PriceCandle candle : candles) {
    candle.time_ns = nanoseconds(interval_start(wall_time_at(candle.time_ns), interval));
    if (merged.empty() || merged.back().time_ns != candle.time_ns) {
      merged.push_back(candle);
      continue;
    }
    PriceCandle& last = merged.back();
    last.high = std::max(last.high, candle.high);
    last.low = std::min(last.low, candle.low);
    last.close = candle.close;
    if (!std::isnan(candle.volume)) last.volume = (std::isnan(last.volume) ? 0 : last.volume) + candle.volume;
  }
  return merged;
}

}  // namespace warpglass::market
