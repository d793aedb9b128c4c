#pragma once

#include "analysis/steps/cutting.hpp"

namespace warpglass {

// Steps that do about the same work: decode and prefill are two kinds.
struct StepKind {
  std::int64_t count = 0;
  std::int64_t kernels = 0;  // in one
  Duration mean{};
};

// Steps that now and then take far longer than the rest, with no kernel running.
struct RecurringStalls {
  std::int64_t count = 0;
  double period = 0;  // in steps
  bool is_regular = false;
  Duration lost{};  // in all, beyond what a usual step loses
  Intervals steps;
};

// The means of the steps on one side of a change.
struct StepPhase {
  TimeRange range;
  Duration duration{};
  Duration compute{};
  Duration communication{};
  Duration copy{};
  Duration idle{};
  double kernels = 0;
  std::optional<double> sm_clock_mhz;
};

struct StepChange {
  std::int64_t step = 0;  // the first after it, counted from the first steady one
  StepPhase before;
  StepPhase after;
};

// The steady part of a run.
struct Steps {
  std::string range_name;  // empty when they were found from the kernels
  TimeRange range;
  std::int64_t count = 0;
  DurationStatistics times;
  std::int64_t warm_up = 0;
  std::int64_t part_cycle = 0;    // left out, so that the rest are whole cycles of a regular stall
  std::int64_t uncovered = 0;     // left out, since the tracer did not see all of them
  std::vector<TimeRange> pauses;  // left out, since nothing like them recurs
  std::int64_t outliers = 0;      // over twice the median, pauses included
  std::optional<double> drift;    // the median of the last third over that of the first, less one
  std::vector<StepKind> kinds;    // most time first
  bool may_be_layers = false;     // of a longer step, which nothing in the trace marks
  std::optional<RecurringStalls> stalls;
  std::optional<StepChange> change;

  // What was counted, in order. Each entry is `steps_in_each` steps, which is 1 unless there are very many.
  std::vector<Step> counted;
  std::int64_t steps_in_each = 1;
};

// Empty when there are no steps that the tracer saw whole.
std::optional<Steps> steady_steps(CutSteps cut);

// A lasting change in the time of a step, where there is one.
std::optional<StepChange> find_change(const std::vector<Step>& steps, std::int64_t steps_in_each);
// Why the steps after it are slower or faster: "the GPU was idle 12.0 ms more in each".
std::string explain(const StepChange& change);

}  // namespace warpglass
