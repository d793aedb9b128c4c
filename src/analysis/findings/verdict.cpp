// The sentences that lead a report.

#include <fmt/core.h>

#include <algorithm>

#include "analysis/findings/findings.hpp"
#include "analysis/findings/rules.hpp"
#include "analysis/kernels/kernel_findings.hpp"
#include "analysis/kernels/rules.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

constexpr double kBusyWhenHealthy = 0.85;
constexpr double kNotableShareOfTime = 0.1;

// Joins those that are not empty.
std::string sentences(std::vector<std::string> parts) {
  std::erase(parts, "");
  return joined(parts, " ");
}

std::string why_no_work(const Facts& facts) {
  std::int64_t launches = 0;
  for (const CallTotals& call : facts.totals.calls) {
    if (call.role == CallRole::launch || call.role == CallRole::graph_launch) launches += call.durations.count;
  }
  if (launches > 0) return fmt::format("The trace lacks the kernels of {}.", count_of(launches, "launch", "launches"));
  for (const Process& process : facts.processes) {
    if (process.exit_code.value_or(0) != 0)
      return fmt::format("The program failed with status {}.", process.exit_code.value_or(0));
  }
  const bool would_have_seen = facts.is_live && !facts.window && facts.count_of(ProblemKind::untraced) == 0;
  return would_have_seen && facts.totals.calls.empty() ? "The program was not seen to use CUDA or OpenCL." : "";
}

std::string untraced_verdict(const Facts& facts, Duration length) {
  const auto busy = facts.judged ? sampled_busy_share(*facts.judged) : std::nullopt;
  if (busy >= kBusyWhenHealthy) {
    return fmt::format("The GPU was busy for {} of {}, and its samples show nothing wrong. No kernels were traced.",
                       whole_percent(busy.value_or(0)), format_duration(length));
  }
  return sentences({fmt::format("No GPU work was recorded in {}.", format_duration(length)), why_no_work(facts),
                    facts.hot_place
                        ? fmt::format("The host ran most in {}: {} of its samples.", describe(facts.hot_place->where),
                                      whole_percent(facts.hot_place->share))
                        : ""});
}

std::string moving_data(const TracedRun& run) {
  const TimeAccount& time = run.judged.time;
  for (const auto& [part, what] :
       {std::pair{time.exposed_copy, "copies"}, {time.exposed_communication, "communication"}}) {
    if (fraction(part, run.judged.wall()) <= kMostlyMovingData) continue;
    return fmt::format(
        "Moving data sets the pace: the GPU spent {} on {}, and only {} on compute. Send less, or less often.",
        run.share(part), what, whole_percent(fraction(time.compute, run.judged.wall())));
  }
  return "";
}

// Empty unless it is over this share of the time.
std::string unexplained_idle(const TracedRun& run, double least) {
  const double share = fraction(run.idle(IdleCause::unexplained).time, run.judged.wall());
  if (share <= std::max(least, kNotableShareOfTime)) return "";
  return fmt::format(
      "For {} of the time the GPU's work was queued and did not run: another program may be using it, or the trace "
      "may lack some work.",
      whole_percent(share));
}

// No rule has a cure for these, but a lesser finding must not hide them.
std::string larger_loss(const TracedRun& run, const Finding& first) {
  if (!first.speedup || first.cause == Cause::slow_start) return "";
  constexpr std::array kOfMovingData{Cause::pageable_copy,  Cause::small_copies,   Cause::no_overlap,
                                     Cause::page_migration, Cause::periodic_stall, Cause::exposed_communication,
                                     Cause::straggler};
  const bool says_so = std::find(kOfMovingData.begin(), kOfMovingData.end(), first.cause) != kOfMovingData.end();
  return sentences({says_so ? "" : moving_data(run), unexplained_idle(run, 1 - 1 / *first.speedup)});
}

std::string quiet_verdict(const TracedRun& run) {
  const DeviceTotals& device = *run.facts.totals.device(run.judged.device);
  const TimeAccount& time = run.judged.time;
  if (device.incomplete)
    return "This trace is incomplete: it lacks the kernels of its graph launches, so it cannot be judged.";
  if (device.kernels == 0)
    return fmt::format("The GPU ran no kernels, only {}.",
                       count_of(device.operations(), "copy or set", "copies and sets"));
  if (device.kernels == 1)
    return fmt::format("The GPU ran one kernel, which took {}.",
                       format_duration(run.facts.kernels.table.at(0).durations.total));
  if (!has_gaps_to_judge(run.facts, device)) {
    return fmt::format("The GPU ran {} kernels and was busy for {}, which is too little to judge.", device.kernels,
                       format_duration(time.busy()));
  }
  if (std::string text = moving_data(run); !text.empty()) return text;
  const bool is_busy = fraction(time.busy(), run.judged.wall()) >= kBusyWhenHealthy;
  const Duration requests = run.judged.awaiting_requests;
  return sentences({fmt::format("{}: the GPU was busy for {}.",
                                is_busy ? "This run is healthy" : "No single cause stands out", run.share(time.busy())),
                    requests > scaled(run.judged.wall(), kNotableShareOfTime)
                        ? fmt::format("That leaves out {} of waiting for requests.", format_duration(requests))
                        : "",
                    unexplained_idle(run, 0), nearest_ceiling(run.facts.kernels, run.judged.device).value_or("")});
}

}  // namespace

std::string gain_of(const Facts& facts, const Finding& finding) {
  if (!finding.speedup) return "";
  const std::string times = fmt::format("about {} faster", format_times(*finding.speedup));
  if (finding.cause == Cause::slow_start) return fmt::format("Without it, this run would be {}.", times);
  if (!facts.steps) return fmt::format("Fixing this would make it {}.", times);
  return fmt::format("Fixing this would make it {}, at {} a step.", times,
                     format_duration(scaled(facts.steps->times.mean, 1 / *finding.speedup)));
}

std::string verdict_of(const Facts& facts, const std::vector<Finding>& findings) {
  const IdleFacts* idle = facts.judged ? facts.idle_on(facts.judged->device) : nullptr;
  if (!findings.empty()) {
    const Finding& first = findings.front();
    return sentences({first.summary, gain_of(facts, first), idle ? larger_loss({facts, *idle}, first) : ""});
  }
  if (!facts.totals.extent)
    return facts.window ? "Nothing was recorded in that part of the run." : "Nothing was recorded.";
  return idle ? quiet_verdict({facts, *idle}) : untraced_verdict(facts, facts.totals.extent->length());
}

}  // namespace warpglass
