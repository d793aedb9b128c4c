#include "analysis/diff/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/diff/step_units.hpp"

namespace warpglass {
namespace {

using Runs = std::vector<RunSummary>;

// Two runs of one program differ by about this even on a quiet machine, however steady each is.
constexpr double kLeastChange = 0.01;
// A slowdown of this much, or of five times the limit if that is more, fails a gate however noisy the runs are.
constexpr double kUnmistakable = 0.5;
constexpr double kUnmistakableLimits = 5;
constexpr double kLikeStepCounts = 1.15;

std::string describe_device(const RunSummary& run) {
  const std::string name = run.device.empty() ? "an unnamed GPU" : run.device;
  const std::string one = run.sm_count > 0 ? fmt::format("{} ({} SMs)", name, run.sm_count) : name;
  return run.device_count > 1 ? fmt::format("{} of {}", run.device_count, one) : one;
}

bool differ_in_device(const RunSummary& a, const RunSummary& b) {
  return (!a.device.empty() && !b.device.empty() && a.device != b.device) ||
         (a.sm_count > 0 && b.sm_count > 0 && a.sm_count != b.sm_count) || a.device_count != b.device_count;
}

std::vector<Error> objections_to(const std::vector<RunSummary*>& runs) {
  std::vector<Error> objections;
  const auto damaged =
      std::find_if(runs.begin(), runs.end(), [](const RunSummary* run) { return !run->damage.empty(); });
  if (damaged != runs.end()) objections.push_back({(*damaged)->file + " " + (*damaged)->damage, "record it again"});

  const auto named = std::find_if(runs.begin(), runs.end(), [](const RunSummary* run) { return !run->device.empty(); });
  const RunSummary& first = named == runs.end() ? *runs.front() : **named;
  const auto other =
      std::find_if(runs.begin(), runs.end(), [&](const RunSummary* run) { return differ_in_device(first, *run); });
  if (other != runs.end()) {
    objections.push_back({fmt::format("the GPUs differ: {} ran on {}, and {} on {}", first.file, describe_device(first),
                                      (*other)->file, describe_device(**other)),
                          "record both on one kind of GPU, or leave out --fail-if-slower to compare them anyway"});
  }
  return objections;
}

const Budget& budget_of(const RunSummary& run, bool by_step) { return by_step ? *run.step : run.whole; }

Budget mean_budget(const Runs& runs, bool by_step) {
  Budget mean;
  for (const RunSummary& run : runs) mean.add(budget_of(run, by_step), 1 / static_cast<double>(runs.size()));
  return mean;
}

ComparedSide side_of(const Runs& runs, const Budget& mean, bool by_step) {
  ComparedSide side{.device = runs.front().device, .seconds = mean.seconds};
  double steps = 0;
  for (const RunSummary& run : runs) {
    side.files.push_back(run.file);
    steps += run.steps;
  }
  if (by_step) side.steps = std::llround(steps);
  return side;
}

std::optional<MeanError> error_between(const Runs& runs, bool by_step) {
  std::vector<double> means;
  for (const RunSummary& run : runs) means.push_back(budget_of(run, by_step).seconds);
  return error_of_mean(means);
}

// A lone run is taken to vary as much as the other side's runs do, or as its own steps show if that is more.
std::optional<MeanError> error_of_side(const Runs& runs, const Runs& others, bool by_step) {
  if (runs.size() > 1) return error_between(runs, by_step);
  std::optional<MeanError> borrowed = error_between(others, by_step);
  if (borrowed) borrowed->relative_variance *= static_cast<double>(others.size());
  const std::optional<MeanError> own = by_step ? error_of_mean(runs.front().batch_means) : std::nullopt;
  return own && (!borrowed || own->relative_variance > borrowed->relative_variance) ? own : borrowed;
}

std::vector<SpendingChange> changes_between(const Spendings& a, const Spendings& b) {
  std::map<std::string_view, SpendingChange> by_name;
  for (const auto& entry : a) by_name[entry.first].a = entry.second;
  for (const auto& entry : b) by_name[entry.first].b = entry.second;
  std::vector<SpendingChange> changes;
  changes.reserve(by_name.size());
  for (const auto& entry : by_name) changes.push_back({std::string{entry.first}, entry.second.a, entry.second.b});
  std::stable_sort(changes.begin(), changes.end(), [](const SpendingChange& x, const SpendingChange& y) {
    return std::abs(x.seconds()) > std::abs(y.seconds());
  });
  return changes;
}

// From the run where its speed-up is in the middle.
std::optional<Finding> finding_in(const Runs& runs, Cause cause) {
  std::vector<const Finding*> found;
  for (const RunSummary& run : runs) {
    const auto one = std::find_if(run.findings.begin(), run.findings.end(),
                                  [&](const Finding& finding) { return finding.cause == cause; });
    if (one != run.findings.end()) found.push_back(&*one);
  }
  if (2 * found.size() < runs.size()) return std::nullopt;
  std::sort(found.begin(), found.end(), [](const Finding* a, const Finding* b) { return a->speedup < b->speedup; });
  return *found[found.size() / 2];
}

std::vector<FindingChange> finding_changes(const Runs& a, const Runs& b) {
  std::vector<FindingChange> changes;
  for (std::size_t cause = 0; cause < enum_names(Cause{}).size(); ++cause) {
    FindingChange change{finding_in(a, static_cast<Cause>(cause)), finding_in(b, static_cast<Cause>(cause))};
    if (change.a || change.b) changes.push_back(std::move(change));
  }
  // A failure or a risk has no speed-up, and comes first.
  const auto weight = [](const FindingChange& change) {
    return (change.b ? change.b : change.a)->speedup.value_or(HUGE_VAL);
  };
  std::stable_sort(changes.begin(), changes.end(),
                   [&](const FindingChange& x, const FindingChange& y) { return weight(x) > weight(y); });
  return changes;
}

// The time of the fastest stretch, over the mean.
double best_pace(const RunSummary& run) {
  const std::vector<double>& means = run.batch_means;
  const double sum = std::accumulate(means.begin(), means.end(), 0.0);
  if (sum <= 0) return 1;
  return *std::min_element(means.begin(), means.end()) * static_cast<double>(means.size()) / sum;
}

// Other load on the machine slows stretches of a run, but a slower program is slower at its best too.
void judge(Comparison& comparison, std::optional<double> limit, double change_at_best) {
  const RatioInterval likely = comparison.interval.value_or(RatioInterval{comparison.ratio, comparison.ratio});
  const double change = comparison.ratio - 1;
  if (likely.low > 1 && change > kLeastChange) comparison.direction = Direction::slower;
  if (likely.high < 1 && change < -kLeastChange) comparison.direction = Direction::faster;
  if (!limit) return;
  const bool over_limit = change > *limit;
  const bool is_real =
      (likely.low > 1 && change_at_best > *limit / 2) || change > std::max(kUnmistakable, kUnmistakableLimits * *limit);
  comparison.gate = {.limit = *limit, .passed = !(over_limit && is_real), .over_limit = over_limit};
}

void note_doubts(Comparison& comparison) {
  std::vector<std::string>& notes = comparison.notes;
  const auto runs = [](const ComparedSide& side) { return static_cast<double>(side.files.size()); };
  if (!comparison.by_step)
    notes.emplace_back(
        "steps were not found in every run, so whole runs are compared, from their first GPU work to their last");
  if (runs(comparison.a) == 1 && runs(comparison.b) == 1) {
    notes.push_back(fmt::format("{}; for the noise between runs, give folders of several",
                                comparison.interval ? "the interval covers only the noise within these two runs"
                                                    : "one run of each gives no interval"));
  }
  if (!comparison.by_step) return;
  const double a = static_cast<double>(*comparison.a.steps) / runs(comparison.a);
  const double b = static_cast<double>(*comparison.b.steps) / runs(comparison.b);
  if (std::abs(a - b) > 3 && std::max(a, b) > kLikeStepCounts * std::min(a, b)) {
    notes.push_back(fmt::format(
        "a run has {:.0f} steady steps in A and {:.0f} in B; if they should match, mark each step with an NVTX range",
        a, b));
  }
}

}  // namespace

Result<Comparison> compare_runs(Runs a, Runs b, std::optional<double> limit) {
  std::vector<RunSummary*> all;
  for (Runs* side : {&a, &b}) {
    for (RunSummary& run : *side) all.push_back(&run);
  }
  Comparison comparison;
  for (const Error& objection : objections_to(all)) {
    if (limit) return objection;
    comparison.notes.push_back(objection.message);
  }
  const bool by_step = std::all_of(all.begin(), all.end(), [](const RunSummary* run) { return run->step.has_value(); });
  if (by_step && align_steps(all))
    comparison.notes.emplace_back("some runs repeat within a step, so their repeats were joined to match the others");

  const Budget mean_a = mean_budget(a, by_step);
  const Budget mean_b = mean_budget(b, by_step);
  comparison.a = side_of(a, mean_a, by_step);
  comparison.b = side_of(b, mean_b, by_step);
  comparison.by_step = by_step;
  comparison.ratio = mean_b.seconds / mean_a.seconds;
  const std::optional<MeanError> error_a = error_of_side(a, b, by_step);
  const std::optional<MeanError> error_b = error_of_side(b, a, by_step);
  if (error_a && error_b) comparison.interval = ratio_interval(comparison.ratio, *error_a, *error_b);
  comparison.parts = changes_between(mean_a.parts, mean_b.parts);
  comparison.idle = changes_between(mean_a.idle, mean_b.idle);
  comparison.kernels = changes_between(mean_a.kernels, mean_b.kernels);
  comparison.findings = finding_changes(a, b);
  const bool has_paces = by_step && a.size() == 1 && b.size() == 1;
  judge(comparison, limit, comparison.ratio * (has_paces ? best_pace(b[0]) / best_pace(a[0]) : 1) - 1);
  note_doubts(comparison);
  return comparison;
}

}  // namespace warpglass
