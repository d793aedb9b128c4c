#include "analysis/diff/run_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warpglass {
namespace {

constexpr std::size_t kBatches = 10;

Budget budget_of(const TimeAccount& time, Duration awaiting_requests) {
  return {.seconds = seconds(time.known() - awaiting_requests),
          .parts = {{"compute", {seconds(time.compute)}},
                    {"exposed-communication", {seconds(time.exposed_communication)}},
                    {"exposed-copy", {seconds(time.exposed_copy)}},
                    {"idle", {seconds(time.idle - awaiting_requests)}}}};
}

void add_idle(Budget& budget, IdleCause cause, Duration time) {
  if (cause != IdleCause::no_requests && time > Duration{}) budget.idle[std::string{name_of(cause)}] = {seconds(time)};
}

void add_kernels(Budget& budget, const std::vector<Kernel>& kernels, double factor) {
  for (const Kernel& kernel : kernels) {
    budget.kernels[kernel.name] = {seconds(kernel.durations.total) * factor,
                                   static_cast<double>(kernel.durations.count) * factor};
  }
}

Budget whole_budget(const Analysis& analysis, const DeviceTotals& device, std::int64_t device_count) {
  const IdleFacts* const idle = analysis.idle_on(device.id);
  Budget budget = budget_of(device.time, idle ? idle->whole_span[IdleCause::no_requests] : Duration{});
  if (idle) idle->whole_span.for_each([&](IdleCause cause, Duration time) { add_idle(budget, cause, time); });
  add_kernels(budget, analysis.kernels.table, 1 / static_cast<double>(device_count));
  return budget;
}

Budget step_budget(const Analysis& analysis) {
  const Judged& judged = *analysis.judged;
  Budget all = budget_of(judged.time, judged.awaiting_requests);
  if (const IdleFacts* idle = analysis.idle_on(judged.device)) {
    idle->idle.for_each([&](IdleCause cause, const IdleShare& share) { add_idle(all, cause, share.time); });
  }
  if (const DeviceKernels* kernels = analysis.kernels.steady_on(judged.device)) {
    // They include those of the steps that were left out.
    double launches = 0;
    double counted = 0;
    for (const Kernel& kernel : kernels->kernels) launches += static_cast<double>(kernel.durations.count);
    for (const Step& step : analysis.steps->counted) counted += static_cast<double>(step.kernels);
    add_kernels(all, kernels->kernels, counted / launches);
  }
  Budget step;
  step.add(all, 1 / static_cast<double>(analysis.steps->count));
  step.seconds = seconds(analysis.steps->times.mean);
  return step;
}

std::vector<double> batch_means_of(const Steps& steps) {
  // With the same number of regular stalls in each batch, those do not look like noise.
  const bool is_cyclic = steps.stalls && steps.stalls->is_regular;
  const auto cycle = is_cyclic ? std::max<std::size_t>(std::llround(steps.stalls->period) / steps.steps_in_each, 1) : 1;
  const std::size_t length = std::max<std::size_t>(steps.counted.size() / cycle / kBatches, 1) * cycle;
  std::vector<double> means(steps.counted.size() / length);
  const double weight = 1 / static_cast<double>(length * steps.steps_in_each);
  for (std::size_t index = 0; index < means.size() * length; ++index) {
    means[index / length] += seconds(steps.counted[index].duration()) * weight;
  }
  return means;
}

std::string damage_of(const Analysis& analysis, const DeviceTotals& device) {
  if (analysis.count_of(ProblemKind::truncated) > 0) return "is cut off";
  if (device.incomplete) return "lacks some of its kernels";
  for (const Process& process : analysis.processes) {
    if (process.exit_signal) return fmt::format("is of a program that was ended by signal {}", *process.exit_signal);
    if (process.exit_code.value_or(0) != 0)
      return fmt::format("is of a program that failed with status {}", *process.exit_code);
  }
  return {};
}

}  // namespace

void Budget::add(const Budget& other, double factor) {
  seconds += other.seconds * factor;
  for (const auto group : {&Budget::parts, &Budget::idle, &Budget::kernels}) {
    for (const auto& entry : other.*group) {
      Spending& sum = (this->*group)[entry.first];
      sum = {sum.seconds + entry.second.seconds * factor, sum.count + entry.second.count * factor};
    }
  }
}

Result<RunSummary> summarise_run(const Analysis& analysis, const std::string& file) {
  const DeviceTotals* const device = analysis.judged ? analysis.totals.device(analysis.judged->device) : nullptr;
  if (device == nullptr || !device->extent || device->time.busy() <= Duration{}) {
    return Error{file + " holds no GPU work to compare",
                 "see what was recorded with: warpglass report " + shell_quoted(file)};
  }
  const std::vector<DeviceTotals>& devices = analysis.totals.devices;
  const auto working =
      std::count_if(devices.begin(), devices.end(), [](const DeviceTotals& one) { return one.extent.has_value(); });
  RunSummary run{.file = file,
                 .device = device->device.name,
                 .sm_count = device->device.limits.sm_count,
                 .device_count = working,
                 .damage = damage_of(analysis, *device),
                 .whole = whole_budget(analysis, *device, working),
                 .findings = analysis.findings};
  if (analysis.steps && analysis.steps->times.mean > Duration{}) {
    run.step = step_budget(analysis);
    run.steps = static_cast<double>(analysis.steps->count);
    run.steps_are_marked = !analysis.steps->range_name.empty();
    run.batch_means = batch_means_of(*analysis.steps);
  }
  return run;
}

}  // namespace warpglass
