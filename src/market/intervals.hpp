#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/price_candle.hpp"
#include "base/result.hpp"
#include "base/time.hpp"

namespace warpglass::market {

// The length of a candle, in whole seconds: "1s", "5m", "4h", "1d" or "1w".
Result<Duration> parse_interval(std::string_view text);
std::string interval_name(Duration interval);

// Intervals are counted from the start of 1970, and weeks start on Monday.
WallTime interval_start(WallTime time, Duration interval);
// Both are oldest first.
std::vector<PriceCandle> merged_candles(std::span<const PriceCandle> candles, Duration interval);
// Counted from January, so that three months are a quarter.
std::vector<PriceCandle> merged_by_months(std::span<const PriceCandle> candles, int months);

}  // namespace warpglass::market
