#include "analysis/diff/interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace warpglass {
namespace {

// Student's t at 97.5 %: a table for the fewest degrees of freedom, then the first terms of its expansion.
double critical_value(double freedom) {
  constexpr std::array kFewest{12.706, 4.303, 3.182, 2.776, 2.571};
  if (freedom >= kFewest.size()) return 1.960 + 2.372 / freedom + 3.3 / (freedom * freedom);
  const double place = std::max(freedom, 1.0) - 1;
  const auto below = static_cast<std::size_t>(place);
  return kFewest[below] * std::pow(kFewest[below + 1] / kFewest[below], place - static_cast<double>(below));
}

}  // namespace

std::optional<MeanError> error_of_mean(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  if (values.size() < 2 || sum <= 0) return std::nullopt;
  double squares = 0;
  for (const double value : values) squares += std::pow(value * count / sum - 1, 2);
  return MeanError{.relative_variance = squares / (count - 1) / count, .freedom = count - 1};
}

RatioInterval ratio_interval(double ratio, MeanError a, MeanError b) {
  const double variance = a.relative_variance + b.relative_variance;
  if (variance <= 0) return {ratio, ratio};
  const double freedom = 1 / (std::pow(a.relative_variance / variance, 2) / a.freedom +
                              std::pow(b.relative_variance / variance, 2) / b.freedom);
  const double factor = std::exp(critical_value(freedom) * std::sqrt(variance));
  return {ratio / factor, ratio * factor};
}

}  // namespace warpglass
