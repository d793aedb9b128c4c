#include "analysis/kernels/variation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace warpglass {
namespace {

constexpr std::size_t kFewestLaunches = 16;
constexpr double kCalm = 0.02;  // of the mean duration

double mean_difference(std::span<const float> durations, std::size_t lag) {
  double sum = 0;
  for (std::size_t index = lag; index < durations.size(); ++index) {
    sum += std::abs(durations[index] - durations[index - lag]);
  }
  return sum / static_cast<double>(durations.size() - lag);
}

double total_above_lower_quartile(std::vector<float> durations) {
  const auto quartile = durations.begin() + static_cast<std::ptrdiff_t>(durations.size() / 4);
  std::nth_element(durations.begin(), quartile, durations.end());
  return std::accumulate(quartile, durations.end(), 0.0, [&](double sum, float ns) { return sum + ns - *quartile; });
}

}  // namespace

double erratic_share(std::span<const float> durations) {
  const double total = std::accumulate(durations.begin(), durations.end(), 0.0);
  if (durations.size() < kFewestLaunches || total <= 0) return 0;
  const double mean = total / static_cast<double>(durations.size());

  double unexplained = mean_difference(durations, 1);
  const double between_neighbours = unexplained;
  for (std::size_t lag = 2; lag <= durations.size() / 2 && unexplained > kCalm * mean; ++lag) {
    unexplained = std::min(unexplained, mean_difference(durations, lag));
  }
  // Among many lags one does somewhat better by chance. A true cycle does far better.
  if (unexplained < between_neighbours / 4) return unexplained / 2 / mean;
  return std::min(total_above_lower_quartile({durations.begin(), durations.end()}) / total, between_neighbours / mean);
}

}  // namespace warpglass
