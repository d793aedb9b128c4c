#pragma once

#include "chart/layout/label.hpp"

namespace warpglass::chart {

// Bollinger bands have three: the mean, the upper and the lower.
constexpr std::size_t line_count(const Indicator& indicator) {
  return indicator.kind == IndicatorKind::bollinger ? 3 : 1;
}

Label name_of(const Indicator& indicator);

// Fills `lines`, one line after another, for the candles from `first` on. A value is absent until there are enough
// candles for it.
void compute(const Indicator& indicator, const Candles& candles, std::size_t first, std::span<double> lines);

}  // namespace warpglass::chart
