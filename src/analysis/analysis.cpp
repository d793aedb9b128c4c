#include "analysis/analysis.hpp"

#include <fmt/core.h>

#include "analysis/findings/findings.hpp"
#include "analysis/merged_rows.hpp"
#include "analysis/origin.hpp"
#include "analysis/run_fold.hpp"
#include "base/numbers.hpp"
#include "base/tracing_cost.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

// A device with less compute than this, beside the busiest, is not the one that sets the pace.
constexpr double kComparableWork = 0.5;

Result<TimeRange> window_of(const AnalysisOptions& options, Time origin) {
  TimeRange window;
  if (options.from) window.start = origin + *options.from;
  if (options.to) window.end = origin + *options.to;
  if (window.end > window.start) return window;
  return Error{fmt::format("nothing lies from {} to {}", format_duration(options.from.value_or(Duration{})),
                           format_duration(options.to.value_or(Duration{}))),
               "give --to a later time than --from"};
}

// Ranks wait in collectives for the slowest, so that is the one with the least communication to show.
const DeviceTotals* device_to_judge(const Totals& totals) {
  const auto activity = [&](const DeviceTotals& device) {
    if (is_host_processor(device.device)) return -1.0;
    const SeriesTotals* busy = find_reading(totals.sources, device.id, Sensor::busy);
    return device.extent ? seconds(device.time.compute) : busy ? busy->mean.value_or(0) : 0;
  };
  double most = 0;
  for (const DeviceTotals& device : totals.devices) most = std::max(most, activity(device));
  const auto claim = [&](const DeviceTotals& device) {
    const Duration waits = device.time.exposed_communication;
    return std::tuple{activity(device) >= kComparableWork * most, waits > Duration{}, -waits, activity(device)};
  };
  const auto best = std::max_element(totals.devices.begin(), totals.devices.end(),
                                     [&](const DeviceTotals& a, const DeviceTotals& b) { return claim(a) < claim(b); });
  return best == totals.devices.end() || is_host_processor(best->device) ? nullptr : &*best;
}

SteadyPart steady_part(const std::optional<Steps>& steps, TimeRange whole, Duration stack_period) {
  if (!steps) return {.range = whole, .counted = Intervals{{whole}}, .stack_period = stack_period};
  std::vector<TimeRange> counted;
  counted.reserve(steps->counted.size());
  for (const Step& step : steps->counted) counted.push_back(step.range);
  return {.range = steps->range,
          .counted = Intervals{std::move(counted)},
          .stalled = steps->stalls ? steps->stalls->steps : Intervals{},
          .step = steps->times.median,
          .kernels_in_step = steps->kinds.empty() ? 0 : steps->kinds.front().kernels,
          .stack_period = stack_period};
}

void account_for_judged(Facts& facts, const DeviceTotals& device) {
  Judged& judged = *facts.judged;
  if (!facts.steps) judged.time = device.time;
  if (facts.steps) {
    for (const Step& step : facts.steps->counted) judged.time += step.time;
  }
  if (const IdleFacts* idle = facts.idle_on(device.id))
    judged.awaiting_requests = idle->idle[IdleCause::no_requests].time;
}

Status add_clock(const Reader& reader, DeviceId device, StepPhase& phase) {
  ReadingFold readings{reader.catalog()};
  Status status = for_each_row(reader.samples({.range = phase.range}), [&](const Sample& row) { readings.add(row); });
  const std::vector<SourceTotals> sources = readings.finish();
  if (const SeriesTotals* clock = find_reading(sources, device, Sensor::sm_clock)) phase.sm_clock_mhz = clock->mean;
  return status;
}

// Each stage needs what the one before it found: the totals, then the steps, then what happened within them.
class Gathering {
 public:
  Gathering(const Reader& reader, TimeRange window, const IdleListener& on_idle, Facts& facts)
      : reader_(reader),
        window_(window),
        on_idle_(on_idle),
        facts_(facts),
        words_(reader.catalog()),
        places_(reader.catalog()) {}

  Status run() {
    auto totals = add_up(reader_, words_, places_, window_);
    if (!totals) return totals.error();
    facts_.totals = std::move(*totals);
    device_ = device_to_judge(facts_.totals);
    Status status;
    if (device_ && device_->extent && !device_->incomplete) status = find_steps();
    if (status) status = follow_run();
    if (status && device_) status = find_trends();
    return status;
  }

 private:
  Status find_steps() {
    auto waits = find_request_waits(reader_, *device_, window_, facts_.totals.stack_period);
    if (!waits) return waits.error();
    waits_ = std::move(*waits);
    auto cut = cut_steps(reader_, words_, facts_.totals, *device_, waits_, window_);
    if (!cut) return cut.error();
    facts_.steps = steady_steps(std::move(*cut));
    return {};
  }

  Status follow_run() {
    const TimeRange all = facts_.totals.extent.value_or(window_);
    const SteadyPart steady =
        steady_part(facts_.steps, device_ ? device_->extent.value_or(all) : all, facts_.totals.stack_period);
    if (device_) facts_.judged = {.device = device_->id, .range = steady.range};
    RunFold fold{words_, places_, facts_.totals, steady, device_ ? device_->id : DeviceId{}, waits_, on_idle_};
    const Query query{.range = window_};
    Status status = for_each_merged([&](const auto& row) { fold.add(row); }, reader_.spans(query),
                                    reader_.events(query), reader_.samples(query));
    fold.finish(facts_);
    if (device_) account_for_judged(facts_, *device_);
    facts_.awaiting_first_request = waits_.within({all.start, steady.range.start});
    return status;
  }

  Status find_trends() {
    const TimeRange range = facts_.steps ? facts_.steps->range : facts_.judged->range;
    auto growth = find_growth(reader_, places_, *device_, facts_.steps, range);
    if (!growth) return growth.error();
    facts_.growth = std::move(*growth);
    const auto oscillation = find_power_oscillation(reader_, device_->id, range);
    if (!oscillation) return oscillation.error();
    facts_.power_oscillation = *oscillation;
    if (!facts_.steps || !facts_.steps->change) return {};
    const Status status = add_clock(reader_, device_->id, facts_.steps->change->before);
    return status ? add_clock(reader_, device_->id, facts_.steps->change->after) : status;
  }

  const Reader& reader_;
  TimeRange window_;
  const IdleListener& on_idle_;
  Facts& facts_;
  Vocabulary words_;
  Places places_;
  RequestWaits waits_;
  const DeviceTotals* device_ = nullptr;
};

// From programs of tiny kernels on an H100. Each record costs the device a little. Each traced call costs the host
// more, the more so under a framework, but that counts only as far as the device was waiting for the host.
std::optional<TracingCost> tracing_cost(const Facts& facts) {
  constexpr double kLeastForWork = 0.2e-6;
  constexpr double kMostForWork = 0.7e-6;
  constexpr double kLeastForCall = seconds(kMostCostOfLaunch) / 2;
  constexpr double kMostForCall = seconds(kMostCostOfLaunch) * 2;
  const IdleFacts* idle = facts.judged ? facts.idle_on(facts.judged->device) : nullptr;
  if (!facts.is_live || !idle || facts.judged->wall() <= Duration{}) return std::nullopt;
  const auto work = static_cast<double>(idle->graph_work + idle->other_work);
  const auto calls = static_cast<double>(idle->launches.count + idle->waits.count);
  const double felt = seconds(facts.judged->time.idle - idle->idle[IdleCause::dispatch].time);
  const double traced = facts.totals.device(facts.judged->device)->traced_share();
  const auto share = [&](double for_work, double for_call) {
    const double wall = seconds(facts.judged->wall());
    const double cost = std::min(work * for_work + std::min(calls * for_call, felt), wall / 2);
    return traced * cost / (wall - cost);
  };
  return TracingCost{share(kLeastForWork, kLeastForCall), share(kMostForWork, kMostForCall)};
}

}  // namespace

const IdleFacts* Facts::idle_on(DeviceId device) const {
  const auto found = std::find_if(idle.begin(), idle.end(), [&](const IdleFacts& on) { return on.device == device; });
  return found == idle.end() ? nullptr : &*found;
}

Result<Analysis> analyse(const Reader& reader, const AnalysisOptions& options) {
  const Catalog& catalog = reader.catalog();
  Analysis analysis;
  analysis.origin = options.origin ? *options.origin : start_of(reader);
  const auto window = window_of(options, analysis.origin);
  if (!window) return window.error();
  if (options.from || options.to) analysis.window = *window;
  analysis.is_live =
      is_set(catalog.sources.find([](const Source& source) { return source.kind == SourceKind::process; }));
  analysis.processes = {catalog.processes.begin(), catalog.processes.end()};
  analysis.problems = {catalog.problems.begin(), catalog.problems.end()};
  if (const Status status = Gathering{reader, *window, options.on_idle, analysis}.run(); !status) return status.error();

  analysis.findings = findings_of(analysis);
  analysis.verdict = verdict_of(analysis, analysis.findings);
  if (analysis.judged && analysis.kernels.steady_on(analysis.judged->device)) {
    analysis.unchecked = unchecked_kernel_causes(analysis.kernels, analysis.judged->device);
  }
  analysis.caveats = caveats_of(analysis.totals, analysis.kernels);
  analysis.tracing_cost = tracing_cost(analysis);
  return analysis;
}

}  // namespace warpglass
