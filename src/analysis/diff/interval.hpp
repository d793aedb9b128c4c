#pragma once

#include <optional>
#include <span>

namespace warpglass {

// How far a mean may be from the true one.
struct MeanError {
  double relative_variance = 0;
  double freedom = 0;
};

// Empty for fewer than two values.
std::optional<MeanError> error_of_mean(std::span<const double> values);

struct RatioInterval {
  double low = 0;
  double high = 0;
};

// The 95 % confidence interval of a ratio of two means, by Welch's method on its logarithm.
RatioInterval ratio_interval(double ratio, MeanError a, MeanError b);

}  // namespace warpglass
