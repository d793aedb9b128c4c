#include "analysis/diff/step_units.hpp"

#include <algorithm>
#include <cmath>

namespace warpglass {
namespace {

// Of their time, the share that the common kernels must have to speak for two steps.
constexpr double kCommonShare = 0.2;

double sum_of(const Spendings& kernels, double Spending::*field) {
  double sum = 0;
  for (const auto& entry : kernels) sum += entry.second.*field;
  return sum;
}

// How many times as often the kernels of one step are launched in another: the median over kernels, weighed by time.
double launch_ratio(const Budget& other, const Budget& one) {
  const double all_seconds = sum_of(one.kernels, &Spending::seconds);
  std::vector<std::pair<double, double>> ratios;
  double common_seconds = 0;
  for (const auto& entry : one.kernels) {
    const auto found = other.kernels.find(entry.first);
    if (found == other.kernels.end() || entry.second.count <= 0) continue;
    ratios.emplace_back(found->second.count / entry.second.count, entry.second.seconds);
    common_seconds += entry.second.seconds;
  }
  if (common_seconds <= kCommonShare * all_seconds) {
    return sum_of(other.kernels, &Spending::count) / std::max(sum_of(one.kernels, &Spending::count), 1.0);
  }
  std::sort(ratios.begin(), ratios.end());
  double left = common_seconds / 2;
  return std::find_if(ratios.begin(), ratios.end() - 1, [&](const auto& ratio) { return (left -= ratio.second) <= 0; })
      ->first;
}

// More launches in a step may also be a real change. Then the number of steps has not fallen to match.
double steps_in_one(const RunSummary& coarse, const RunSummary& fine) {
  if (fine.steps_are_marked) return 1;
  const double ratio = std::round(launch_ratio(*coarse.step, *fine.step));
  return ratio >= 2 && fine.steps / coarse.steps > std::sqrt(ratio) ? ratio : 1;
}

}  // namespace

bool align_steps(const std::vector<RunSummary*>& runs) {
  const RunSummary* coarsest = runs.front();
  for (const RunSummary* run : runs) coarsest = steps_in_one(*run, *coarsest) > 1 ? run : coarsest;
  bool joined = false;
  for (RunSummary* run : runs) {
    const double factor = steps_in_one(*coarsest, *run);
    if (factor == 1) continue;
    Budget step;
    step.add(*run->step, factor);
    run->step = std::move(step);
    run->steps /= factor;
    joined = true;
  }
  return joined;
}

}  // namespace warpglass
