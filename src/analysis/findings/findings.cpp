#include "analysis/findings/findings.hpp"

#include <fmt/core.h>

#include "analysis/findings/rules.hpp"
#include "analysis/kernels/kernel_findings.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

// With fewer, and no steps, the gaps are a program setting itself up.
constexpr std::int64_t kFewestKernelsForGaps = 10;
constexpr Duration kShortestJudgedKernel = std::chrono::milliseconds{100};
constexpr Duration kImminentExhaustion = std::chrono::hours{24};
// Findings that are not about a step's speed rank as if they would gain this much.
constexpr double kWeightOfRisk = 1.3;
constexpr double kWeightOfStartUp = 1.2;
constexpr double kWeightOfRemoteRisk = 1;
constexpr double kBusyWhenHealthy = 0.85;
constexpr double kMostlyMovingData = 0.5;

constexpr std::array kGapRules{host_stall, periodic_stall, launch_bound, blocking_sync, allocator_churn, small_copies};
constexpr std::array kWorkRules{pageable_copy, no_overlap, page_migration, exposed_communication, straggler};
constexpr std::array kRunRules{memory_growth, throttled, power_oscillation, slow_start, failed_call, hang};

Finding* find(std::vector<Finding>& findings, Cause cause) {
  const auto found = std::find_if(findings.begin(), findings.end(), [&](const Finding& f) { return f.cause == cause; });
  return found == findings.end() ? nullptr : &*found;
}

void drop(std::vector<Finding>& findings, std::initializer_list<Cause> causes) {
  std::erase_if(findings,
                [&](const Finding& f) { return std::find(causes.begin(), causes.end(), f.cause) != causes.end(); });
}

template <std::size_t Count, class Input>
void apply(const std::array<std::optional<Finding> (*)(const Input&), Count>& rules, const Input& input,
           std::vector<Finding>& findings) {
  for (const auto rule : rules) {
    if (auto finding = rule(input)) findings.push_back(std::move(*finding));
  }
}

std::vector<Finding> judge_kernels(const Facts& facts, const Judged& judged) {
  // The kernels were tallied over the whole steady range, pauses and all.
  const DeviceKernels* steady = facts.kernels.steady_on(judged.device);
  const IdleFacts* idle = facts.idle_on(judged.device);
  if (!steady || !idle || idle->kernels == 0) return {};
  std::int64_t tallied = 0;
  for (const Kernel& kernel : steady->kernels) tallied += kernel.durations.count;
  const double scale = std::max(static_cast<double>(tallied) / static_cast<double>(idle->kernels), 1.0);
  std::vector<Finding> findings =
      kernel_findings(facts.kernels, {judged.device, scaled(judged.wall(), scale), scaled(judged.time.busy(), scale)});
  for (Finding& finding : findings) {
    const auto place = facts.launch_places.find(finding.kernel);
    if (place != facts.launch_places.end()) finding.where = place->second;
  }
  return findings;
}

bool has_gaps_to_judge(const Facts& facts, const DeviceTotals& device) {
  return (facts.steps && facts.steps->count > 1) || device.operations() >= kFewestKernelsForGaps;
}

std::vector<Finding> traced_findings(const TracedRun& run) {
  const DeviceTotals& device = *run.facts.totals.device(run.judged.device);
  const bool is_trivial = device.kernels <= 1 && device.time.busy() < kShortestJudgedKernel;
  if (device.incomplete || is_trivial || run.judged.wall() <= Duration{}) return {};
  std::vector<Finding> findings = judge_kernels(run.facts, run.judged);
  if (has_gaps_to_judge(run.facts, device)) apply(kGapRules, run, findings);
  apply(kWorkRules, run, findings);
  return findings;
}

// What makes the straggler late is the same root cause, seen from its own side.
void fold_into_straggler(std::vector<Finding>& findings, DeviceId judged) {
  const Finding* late = find(findings, Cause::straggler);
  if (!late) return;
  if (late->device != judged) return drop(findings, {Cause::exposed_communication});
  for (const Cause cause : {Cause::host_stall, Cause::periodic_stall, Cause::throttled}) {
    const Finding* reason = find(findings, cause);
    if (!reason) continue;
    Finding& straggler = *find(findings, Cause::straggler);
    straggler.evidence.push_back("on that rank: " + reason->summary.substr(0, reason->summary.size() - 1));
    straggler.advice = reason->advice;
    straggler.where = reason->where;
    return drop(findings, {cause});
  }
}

void keep_root_causes(std::vector<Finding>& findings, DeviceId judged) {
  fold_into_straggler(findings, judged);
  // A kernel that waits for its pages looks slow and uneven in every other way.
  if (find(findings, Cause::page_migration)) {
    drop(findings, {Cause::unstable_kernel, Cause::low_occupancy, Cause::uncoalesced_access});
  }
  if (find(findings, Cause::throttled)) drop(findings, {Cause::unstable_kernel});
}

double weight_of(const Finding& finding, const Facts& facts) {
  if (finding.cause == Cause::failed_call) return std::numeric_limits<double>::infinity();
  if (finding.cause == Cause::hang) return std::numeric_limits<double>::max();
  if (finding.cause == Cause::power_oscillation) return kWeightOfRemoteRisk;
  if (finding.cause == Cause::slow_start) return std::min(finding.speedup.value_or(1), kWeightOfStartUp);
  if (finding.cause != Cause::memory_growth || !facts.growth) return finding.speedup.value_or(kLeastSpeedup);
  const auto left = facts.growth->time_to_exhaustion();
  if (!left) return kWeightOfRisk;
  return *left < kImminentExhaustion ? std::numeric_limits<float>::max() : kWeightOfRemoteRisk;
}

std::string untraced_verdict(const Facts& facts, Duration length) {
  const auto busy = facts.judged ? sampled_busy_share(*facts.judged) : std::nullopt;
  if (busy >= kBusyWhenHealthy) {
    return fmt::format("The GPU was busy for {} of {}, and its samples show nothing wrong. No kernels were traced.",
                       whole_percent(busy.value_or(0)), format_duration(length));
  }
  return fmt::format("No GPU work was recorded in {}.", format_duration(length));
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

  for (const auto& [part, what] :
       {std::pair{time.exposed_copy, "copies"}, {time.exposed_communication, "communication"}}) {
    if (fraction(part, run.judged.wall()) <= kMostlyMovingData) continue;
    return fmt::format(
        "Moving data sets the pace: the GPU spent {} on {}, and only {} on compute. Send less, or less often.",
        run.share(part), what, whole_percent(fraction(time.compute, run.judged.wall())));
  }
  const bool is_busy = fraction(time.busy(), run.judged.wall()) >= kBusyWhenHealthy;
  std::string text =
      fmt::format("{}: the GPU was busy for {}.", is_busy ? "This run is healthy" : "No single cause stands out",
                  run.share(time.busy()));
  if (run.judged.awaiting_requests > run.judged.wall() / 10) {
    text += fmt::format(" That leaves out {} of waiting for requests.", format_duration(run.judged.awaiting_requests));
  }
  if (const Duration unexplained = run.idle(IdleCause::unexplained).time; unexplained > run.judged.wall() / 10) {
    text += fmt::format(
        " For {} its work was queued and did not run: another program may be using it, or the trace may lack some "
        "work.",
        whole_percent(fraction(unexplained, run.judged.wall())));
  }
  const auto ceiling = nearest_ceiling(run.facts.kernels, run.judged.device);
  return ceiling ? text + " " + *ceiling : text;
}

}  // namespace

std::vector<Finding> findings_of(const Facts& facts) {
  const IdleFacts* idle = facts.judged ? facts.idle_on(facts.judged->device) : nullptr;
  std::vector<Finding> findings = idle ? traced_findings({facts, *idle}) : untraced_findings(facts);
  apply(kRunRules, facts, findings);
  if (facts.judged) keep_root_causes(findings, facts.judged->device);
  std::stable_sort(findings.begin(), findings.end(),
                   [&](const Finding& a, const Finding& b) { return weight_of(a, facts) > weight_of(b, facts); });
  return findings;
}

std::string gain_of(const Facts& facts, const Finding& finding) {
  if (!finding.speedup) return "";
  const std::string times =
      fmt::format("about {:.{}f} times faster", *finding.speedup, *finding.speedup < 9.95 ? 1 : 0);
  if (finding.cause == Cause::slow_start) return fmt::format("Without it, this run would be {}.", times);
  if (!facts.steps) return fmt::format("Fixing this would make it {}.", times);
  return fmt::format("Fixing this would make it {}, at {} a step.", times,
                     format_duration(scaled(facts.steps->times.mean, 1 / *finding.speedup)));
}

std::string verdict_of(const Facts& facts, const std::vector<Finding>& findings) {
  if (!findings.empty()) {
    const std::string gain = gain_of(facts, findings.front());
    return findings.front().summary + (gain.empty() ? "" : " " + gain);
  }
  if (!facts.totals.extent)
    return facts.window ? "Nothing was recorded in that part of the run." : "Nothing was recorded.";
  const IdleFacts* idle = facts.judged ? facts.idle_on(facts.judged->device) : nullptr;
  return idle ? quiet_verdict({facts, *idle}) : untraced_verdict(facts, facts.totals.extent->length());
}

}  // namespace warpglass
