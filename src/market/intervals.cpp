#include "market/intervals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/decimal.hpp"
#include "base/function_ref.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass::market {
namespace {

namespace chrono = std::chrono;

constexpr chrono::weeks kLongestInterval{52};
// 1970 began on a Thursday.
constexpr chrono::days kFirstMonday{4};

std::vector<PriceCandle> merged_by(std::span<const PriceCandle> candles, FunctionRef<WallTime(WallTime)> start_of) {
  std::vector<PriceCandle> merged;
  for (PriceCandle candle : candles) {
    candle.time_ns = nanoseconds(start_of(wall_time_at(candle.time_ns)));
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

}  // namespace

Result<Duration> parse_interval(std::string_view text) {
  if (text.ends_with('M')) {
    return Error{fmt::format("'{}' means months to some and minutes to others", printable(text)),
                 "write 1m for a minute, or 1mo for a month"};
  }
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
               "write it like 10s, 5m, 4h, 1d or 1w; a table also takes 1mo, 3mo or 1y"};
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
  return merged_by(candles, [interval](WallTime time) { return interval_start(time, interval); });
}

std::vector<PriceCandle> merged_by_months(std::span<const PriceCandle> candles, int months) {
  return merged_by(candles, [months](WallTime time) {
    const chrono::year_month_day date{chrono::sys_days{chrono::floor<chrono::days>(time.time_since_epoch())}};
    const int month = static_cast<int>(date.year()) * 12 + static_cast<int>(static_cast<unsigned>(date.month())) - 1;
    const chrono::sys_days start{date.year() / date.month() / 1 - chrono::months{month % months}};
    return WallTime{start.time_since_epoch()};
  });
}

}  // namespace warpglass::market
