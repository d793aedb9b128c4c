#include <fmt/core.h>

#include <cmath>

#include "analysis/median.hpp"
#include "analysis/steps/steps.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kFewestStepsEachSide = 10;
constexpr double kLeastChange = 0.15;
// Of the steps on each side, the share that must lie on that side of the middle between the two medians.
constexpr double kLeastSeparation = 0.85;
constexpr double kNotableShift = 0.05;

// Where the means of the logarithms differ most surely. Logarithms keep one long step from deciding it.
std::size_t best_split(const std::vector<Step>& steps) {
  std::vector<double> sums{0};
  for (const Step& step : steps) sums.push_back(sums.back() + std::log1p(static_cast<double>(step.duration().count())));
  const auto all = static_cast<double>(steps.size());
  std::pair<double, std::size_t> best{-1, 0};
  for (std::size_t split = kFewestStepsEachSide; split + kFewestStepsEachSide <= steps.size(); ++split) {
    const auto before = static_cast<double>(split);
    const double difference = sums[split] / before - (sums.back() - sums[split]) / (all - before);
    best = std::max(best, {difference * difference * before * (all - before), split});
  }
  return best.second;
}

StepPhase phase_of(std::span<const Step> steps, std::int64_t steps_in_each) {
  Step sum;
  for (const Step& step : steps) {
    sum.time += step.time;
    sum.awaiting_requests += step.awaiting_requests;
    sum.kernels += step.kernels;
  }
  const std::int64_t count = std::ssize(steps) * steps_in_each;
  return {.range = {steps.front().range.start, steps.back().range.end},
          .duration = (sum.time.known() - sum.awaiting_requests) / count,
          .compute = sum.time.compute / count,
          .communication = sum.time.exposed_communication / count,
          .copy = sum.time.exposed_copy / count,
          .idle = (sum.time.idle - sum.awaiting_requests) / count,
          .kernels = static_cast<double>(sum.kernels) / static_cast<double>(count)};
}

bool differ(double a, double b) { return std::abs(a - b) > kNotableShift * std::max(a, b); }

std::string why_compute_changed(const StepPhase& before, const StepPhase& after) {
  if (differ(before.kernels, after.kernels)) {
    return fmt::format(", as a step went from {:.0f} kernels to {:.0f}", before.kernels, after.kernels);
  }
  if (before.sm_clock_mhz && after.sm_clock_mhz && differ(*before.sm_clock_mhz, *after.sm_clock_mhz)) {
    return fmt::format(", as the SM clock went from {:.0f} MHz to {:.0f} MHz", *before.sm_clock_mhz,
                       *after.sm_clock_mhz);
  }
  return ", with as many kernels as before";
}

}  // namespace

std::optional<StepChange> find_change(const std::vector<Step>& steps, std::int64_t steps_in_each) {
  if (steps.size() < 2 * kFewestStepsEachSide) return std::nullopt;
  const std::size_t split = best_split(steps);
  const auto before = std::span{steps}.first(split);
  const auto after = std::span{steps}.subspan(split);
  const auto duration_of = [](const Step& step) { return seconds(step.duration()); };
  const double old_time = median_of(before, duration_of);
  const double new_time = median_of(after, duration_of);
  if (std::abs(new_time - old_time) <= kLeastChange * std::min(old_time, new_time)) return std::nullopt;

  const auto keeps_to = [&](std::span<const Step> side, double own, double other) {
    const auto nearer = std::count_if(side.begin(), side.end(), [&](const Step& step) {
      return std::abs(duration_of(step) - own) < std::abs(duration_of(step) - other);
    });
    return static_cast<double>(nearer) >= kLeastSeparation * static_cast<double>(side.size());
  };
  if (!keeps_to(before, old_time, new_time) || !keeps_to(after, new_time, old_time)) return std::nullopt;
  return StepChange{std::ssize(before) * steps_in_each, phase_of(before, steps_in_each),
                    phase_of(after, steps_in_each)};
}

std::string explain(const StepChange& change) {
  using Part = std::pair<Duration StepPhase::*, std::string_view>;
  constexpr auto kParts = std::to_array<Part>({{&StepPhase::compute, "kernels ran"},
                                               {&StepPhase::communication, "the GPU waited for communication"},
                                               {&StepPhase::copy, "the GPU waited for copies"},
                                               {&StepPhase::idle, "the GPU was idle"}});
  const auto shift = [&](const Part& part) { return change.after.*part.first - change.before.*part.first; };
  const Part& most = *std::max_element(kParts.begin(), kParts.end(),
                                       [&](const Part& a, const Part& b) { return abs(shift(a)) < abs(shift(b)); });
  return fmt::format("{} for {} {} in each{}", most.second, format_duration(abs(shift(most))),
                     shift(most) > Duration{} ? "more" : "less",
                     most.first == &StepPhase::compute ? why_compute_changed(change.before, change.after) : "");
}

}  // namespace warpglass
