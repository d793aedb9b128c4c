#include "chart/chart.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/decimal.hpp"
#include "base/text.hpp"

namespace warpglass::chart {
namespace {

constexpr std::size_t kMostIndicators = 16;
constexpr int kLongestPeriod = 100'000;
constexpr double kMostDeviations = 100;

Status check_indicator(double period, double deviations) {
  if (!(period >= 1 && period <= kLongestPeriod) || period != std::floor(period)) {
    return Error{
        fmt::format("an indicator's period must be a whole number from 1 to {}, not {}", kLongestPeriod, period)};
  }
  if (!(deviations > 0 && deviations <= kMostDeviations)) {
    return Error{
        fmt::format("Bollinger bands need more than 0 and at most {} deviations, not {}", kMostDeviations, deviations)};
  }
  return {};
}

}  // namespace

Result<Indicator> parse_indicator(std::string_view text) {
  const std::string lower = lowercased(trimmed(text));
  const std::vector<std::string_view> parts = split(lower, ':');
  const Error malformed{fmt::format("\"{}\" is not an indicator", printable(text)),
                        "use sma[:PERIOD], ema[:PERIOD], bollinger[:PERIOD[:DEVIATIONS]] or vwap"};
  if (parts.empty()) return malformed;
  const auto kind = parts[0] == "bb" ? IndicatorKind::bollinger : enum_named<IndicatorKind>(parts[0]);
  const std::size_t most_parts = kind == IndicatorKind::vwap ? 1 : kind == IndicatorKind::bollinger ? 3 : 2;
  if (!kind || parts.size() > most_parts) return malformed;
  const auto period = parts.size() > 1 ? parse_double(parts[1]) : Indicator{}.period;
  const auto deviations = parts.size() > 2 ? parse_double(parts[2]) : Indicator{}.deviations;
  if (!period || !deviations) return malformed;
  if (const Status status = check_indicator(*period, *deviations); !status) return status.error();
  return Indicator{*kind, static_cast<int>(*period), *deviations};
}

Status check(std::span<const Indicator> indicators) {
  if (indicators.size() > kMostIndicators) {
    return Error{fmt::format("a chart takes at most {} indicators, not {}", kMostIndicators, indicators.size())};
  }
  for (const Indicator& indicator : indicators) {
    if (!is_known(indicator.kind)) return Error{"an indicator is of no known kind"};
    if (indicator.kind == IndicatorKind::vwap) continue;
    if (Status status = check_indicator(indicator.period, indicator.deviations); !status) return status;
  }
  return {};
}

Status check(const View& view) {
  for (const auto& range : {view.x, view.y}) {
    if (range && !(std::isfinite(range->length()) && range->length() > 0)) {
      return Error{fmt::format("a view from {} to {} shows nothing", range->low, range->high),
                   "give two finite numbers, the lower first"};
    }
  }
  if (!(std::isfinite(view.latest) && view.latest >= 0)) {
    return Error{fmt::format("a view cannot show the latest {}", view.latest)};
  }
  return {};
}

}  // namespace warpglass::chart
