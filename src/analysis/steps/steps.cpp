#include "analysis/steps/steps.hpp"

#include <cmath>
#include <map>

#include "analysis/median.hpp"
#include "analysis/steps/rhythm.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr double kSlowWarmUp = 1.5;
constexpr std::size_t kMostWarmUpSteps = 8;  // or a tenth of all, if that is more
constexpr std::size_t kFewestOfAKind = 3;
constexpr double kKindKernelRatio = 1.5;
constexpr double kKindComputeRatio = 9;
constexpr std::size_t kMostKinds = 4;

constexpr int kOutlierFactor = 2;
constexpr double kPauseOverNextLongest = 4;
constexpr std::size_t kMostPauses = 3;
constexpr std::size_t kFewestStepsForOutliers = 4;

constexpr double kStallOfAStep = 0.5;
constexpr double kStallOverUsual = 2;  // so that a stall in every step does not count for being uneven
constexpr double kLeastStalledShare = 0.05;
constexpr Duration kLongestHiccup = 20ms;  // of a scheduler, two of which are no pattern
constexpr Duration kShortestStepStall = 200us;
constexpr std::size_t kShortestStallPeriod = 3;
constexpr double kRegularShare = 0.75;
// A stall that comes this often, and after this little work, belongs to every step of a longer unit.
constexpr std::size_t kManyStalls = 12;
constexpr Duration kLongestWorkOfLayers = 150ms;

constexpr std::size_t kFewestStepsForDrift = 9;

using Indices = std::vector<std::size_t>;

Duration median_duration(std::span<const Step> steps) {
  return median_of(steps, [](const Step& step) { return step.duration(); });
}

// Sorts steps into kinds by how their work compares with the usual step's.
class KindOf {
 public:
  using Key = std::pair<long, long>;

  explicit KindOf(const std::vector<Step>& steps)
      : kernels_(usual(steps, kernels_of)), compute_(usual(steps, compute_of)) {
    for (const Step& step : steps) signature_ = compute_of(step) == compute_ ? step.signature : signature_;
  }

  Key operator()(const Step& step) const {
    if (step.signature == signature_) return {};  // the same kernels, however long they took
    return {std::lround(std::log(kernels_of(step) / kernels_) / std::log(kKindKernelRatio)),
            std::lround(std::log(compute_of(step) / compute_) / std::log(kKindComputeRatio))};
  }

 private:
  static double kernels_of(const Step& step) { return static_cast<double>(std::max<std::int64_t>(step.kernels, 1)); }
  static double compute_of(const Step& step) { return seconds(step.time.compute + 10us); }
  // By kernels, since start-up may launch the anchor more often than the steps do.
  static double usual(const std::vector<Step>& steps, double (*measure)(const Step&)) {
    std::vector<std::pair<double, double>> values;
    values.reserve(steps.size());
    for (const Step& step : steps) values.emplace_back(measure(step), kernels_of(step));
    return weighted_median_of(std::move(values));
  }

  double kernels_;
  double compute_;
  std::uint64_t signature_ = 0;
};

// Start-up and the end of a run may launch the anchor too, and the first steps load code and fill pools.
std::size_t trim_ends(std::vector<Step>& steps) {
  const KindOf kind_of{steps};
  std::map<KindOf::Key, std::size_t> counts;
  for (const Step& step : steps) ++counts[kind_of(step)];
  const auto is_odd = [&](const Step& step) {
    return kind_of(step) != KindOf::Key{} && counts[kind_of(step)] < kFewestOfAKind;
  };
  while (steps.size() > 1 && is_odd(steps.back())) steps.pop_back();

  std::size_t warm_up = 0;
  while (warm_up + 1 < steps.size() && kind_of(steps[warm_up]).first < 0) ++warm_up;
  const Duration usual = median_duration(std::span{steps}.subspan(warm_up));
  const std::size_t left = steps.size() - warm_up;
  const std::size_t most = warm_up + std::min(std::max(kMostWarmUpSteps, left / 10), left / 2);
  while (warm_up < most && (is_odd(steps[warm_up]) || fraction(steps[warm_up].duration(), usual) > kSlowWarmUp))
    ++warm_up;
  steps.erase(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(warm_up));
  return warm_up;
}

// Takes out the steps that are far longer than any other.
std::vector<TimeRange> take_pauses(std::vector<Step>& steps) {
  std::vector<TimeRange> pauses;
  const Duration usual = median_duration(steps);
  while (pauses.size() < kMostPauses && steps.size() >= kFewestStepsForOutliers) {
    const auto is_shorter = [](const Step& a, const Step& b) { return a.duration() < b.duration(); };
    const auto longest = std::max_element(steps.begin(), steps.end(), is_shorter);
    Duration next{};
    for (const Step& step : steps) next = &step == &*longest ? next : std::max(next, step.duration() - usual);
    const Duration excess = longest->duration() - usual;
    if (excess <= usual || (next > usual && fraction(excess, next) < kPauseOverNextLongest) || excess < 2 * next) break;
    pauses.push_back(longest->range);
    steps.erase(longest);
  }
  return pauses;
}

struct Stalled {
  Indices steps;
  Indices firsts;  // of each run of them
  Duration usual{};
  std::size_t period = 0;
  bool is_regular = false;
};

Stalled find_stalled(const std::vector<Step>& steps) {
  Stalled stalled{.usual = median_of(steps, [](const Step& step) { return step.stalled(); })};
  const Duration least = std::max(
      {scaled(median_duration(steps), kStallOfAStep), scaled(stalled.usual, kStallOverUsual), kShortestStepStall});
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].stalled() - stalled.usual < least) continue;
    if (stalled.steps.empty() || stalled.steps.back() + 1 != index) stalled.firsts.push_back(index);
    stalled.steps.push_back(index);
  }
  Indices gaps;
  for (std::size_t at = 1; at < stalled.firsts.size(); ++at)
    gaps.push_back(stalled.firsts[at] - stalled.firsts[at - 1]);
  stalled.period = median_of(gaps);
  const auto on_time = static_cast<double>(std::count(gaps.begin(), gaps.end(), stalled.period));
  stalled.is_regular = !gaps.empty() && on_time >= kRegularShare * static_cast<double>(gaps.size());
  return stalled;
}

// The kernels of identical layers show no step, but a stall between every so many of them does.
// Gives whether it found one.
bool join_layers(std::vector<Step>& steps) {
  const Stalled stalled = find_stalled(steps);
  if (!stalled.is_regular || stalled.firsts.size() < kManyStalls) return false;
  const Duration work = median_of(steps, [](const Step& step) { return step.time.busy(); });
  if (scaled(work, static_cast<double>(stalled.period)) > kLongestWorkOfLayers) return false;

  std::vector<Step> joined;
  for (std::size_t first = stalled.firsts.back() % stalled.period; first + stalled.period <= steps.size();
       first += stalled.period) {
    Step& whole = joined.emplace_back(steps[first]);
    for (const Step& layer : std::span{steps}.subspan(first + 1, stalled.period - 1)) {
      whole.range.end = layer.range.end;
      whole.launched = layer.launched;
      whole.time += layer.time;
      whole.awaiting_requests += layer.awaiting_requests;
      whole.kernels += layer.kernels;
      whole.signature += layer.signature;
      whole.covered = whole.covered && layer.covered;
    }
  }
  steps = std::move(joined);
  return true;
}

bool recurs(const Stalled& stalled, std::size_t steps) {
  return stalled.firsts.size() >= 2 && 2 * stalled.firsts.size() >= stalled.steps.size() &&
         kShortestStallPeriod * stalled.firsts.size() <= steps;
}

// A mean over whole cycles is the one that a long run would have.
std::size_t trim_to_whole_cycles(std::vector<Step>& steps) {
  const Stalled stalled = find_stalled(steps);
  if (!recurs(stalled, steps.size()) || !stalled.is_regular) return 0;
  const std::size_t cycles = std::min(stalled.firsts.size(), steps.size() / stalled.period);
  const std::size_t extra = steps.size() - cycles * stalled.period;
  if (cycles < 2 || extra >= stalled.period) return 0;
  steps.erase(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(extra));
  return extra;
}

std::optional<RecurringStalls> recurring_stalls(const std::vector<Step>& steps, std::int64_t steps_in_each) {
  const Stalled stalled = find_stalled(steps);
  if (!recurs(stalled, steps.size())) return std::nullopt;
  const double mean_period = static_cast<double>(steps.size()) / static_cast<double>(stalled.firsts.size());
  RecurringStalls stalls{.count = std::ssize(stalled.firsts),
                         .period = static_cast<double>(steps_in_each) *
                                   (stalled.is_regular ? static_cast<double>(stalled.period) : mean_period),
                         .is_regular = stalled.is_regular};
  std::vector<TimeRange> ranges;
  for (const std::size_t index : stalled.steps) {
    stalls.lost += steps[index].stalled() - stalled.usual;
    ranges.push_back(steps[index].range);
  }
  if (fraction(stalls.lost, steps.back().range.end - steps.front().range.start) < kLeastStalledShare)
    return std::nullopt;
  if (stalls.count == 2 && stalls.lost < 2 * kLongestHiccup) return std::nullopt;
  stalls.steps = Intervals{std::move(ranges)};
  return stalls;
}

std::vector<StepKind> kinds_of(const std::vector<Step>& steps, std::int64_t steps_in_each) {
  const KindOf kind_of{steps};
  std::map<KindOf::Key, StepKind> sums;
  for (const Step& step : steps) {
    StepKind& sum = sums[kind_of(step)];
    sum = {sum.count + steps_in_each, sum.kernels + step.kernels, sum.mean + step.duration()};
  }
  std::vector<StepKind> kinds;
  for (const auto& [key, sum] : sums) {
    if (sum.count > 1 || sums.size() == 1) kinds.push_back({sum.count, sum.kernels / sum.count, sum.mean / sum.count});
  }
  std::stable_sort(kinds.begin(), kinds.end(),
                   [](const StepKind& a, const StepKind& b) { return a.mean * a.count > b.mean * b.count; });
  kinds.resize(std::min(kinds.size(), kMostKinds));
  return kinds;
}

std::optional<double> drift_of(std::span<const Step> steps) {
  if (steps.size() < kFewestStepsForDrift) return std::nullopt;
  const Duration first = median_duration(steps.first(steps.size() / 3));
  return fraction(median_duration(steps.last(steps.size() / 3)) - first, first);
}

void describe_counted(Steps& steady) {
  const std::vector<Step>& steps = steady.counted;
  const Duration usual = median_duration(steps);
  Distribution times;
  steady.outliers = std::ssize(steady.pauses);
  for (const Step& step : steps) {
    times.add(step.duration() / steady.steps_in_each);
    steady.outliers += step.duration() / kOutlierFactor > usual ? 1 : 0;
  }
  steady.range = {steps.front().range.start, steps.back().range.end};
  steady.count = std::ssize(steps) * steady.steps_in_each;
  steady.times = times.statistics();
  steady.drift = drift_of(steps);
  steady.kinds = kinds_of(steps, steady.steps_in_each);
  steady.stalls = recurring_stalls(steps, steady.steps_in_each);
  steady.change = find_change(steps, steady.steps_in_each);
}

}  // namespace

std::optional<Steps> steady_steps(CutSteps cut) {
  std::vector<Step>& steps = cut.steps;
  const bool are_whole = cut.are_whole_steps || (cut.steps_in_each == 1 && join_layers(steps));
  const std::size_t uncovered = std::erase_if(steps, [](const Step& step) { return !step.covered; });
  if (steps.empty()) return std::nullopt;

  const std::size_t warm_up = trim_ends(steps);
  Steps steady{
      .range_name = std::move(cut.range_name), .pauses = take_pauses(steps), .steps_in_each = cut.steps_in_each};
  steady.part_cycle = static_cast<std::int64_t>(trim_to_whole_cycles(steps)) * cut.steps_in_each;
  // The first step that kernels alone reveal has no start, and so is not among those that were cut.
  steady.warm_up = static_cast<std::int64_t>(warm_up) * cut.steps_in_each + (steady.range_name.empty() ? 1 : 0);
  steady.uncovered = static_cast<std::int64_t>(uncovered) * cut.steps_in_each;
  if (steps.size() < 2 && steady.range_name.empty()) return std::nullopt;
  steady.counted = std::move(steps);
  describe_counted(steady);
  const std::int64_t kernels = steady.counted.front().kernels / cut.steps_in_each;
  steady.may_be_layers = !are_whole && kernels > 1 && kernels < static_cast<std::int64_t>(kBeatsOfAModel);
  return steady;
}

}  // namespace warpglass
