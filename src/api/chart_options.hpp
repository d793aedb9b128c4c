#pragma once

#include <span>

#include "server/market/shared_chart.hpp"
#include "warpglass/chart.h"

namespace warpglass::api {

Result<SharedChartSettings> chart_settings_from(const warpglass_chart_options* given);
// The two types are laid out alike.
Result<std::span<const PriceCandle>> candles_from(const warpglass_candle* candles, std::size_t count);

}  // namespace warpglass::api
