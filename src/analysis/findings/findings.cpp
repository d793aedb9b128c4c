#include "analysis/findings/findings.hpp"

#include "analysis/findings/rules.hpp"
#include "analysis/kernels/kernel_findings.hpp"

namespace warpglass {
namespace {

constexpr std::int64_t kFewestKernelsForGaps = 10;
constexpr Duration kShortestJudgedKernel = std::chrono::milliseconds{100};
constexpr Duration kImminentExhaustion = std::chrono::hours{24};
// Findings that are not about a step's speed rank as if they would gain this much.
constexpr double kWeightOfRisk = 1.3;
constexpr double kWeightOfStartUp = 1.2;
constexpr double kWeightOfRemoteRisk = 1;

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
  if (finding.cause == Cause::slow_start && facts.steps) return std::min(finding.speedup.value_or(1), kWeightOfStartUp);
  // Its speed-up is that of overlap alone, and sending less could gain far more.
  if (finding.cause == Cause::exposed_communication && facts.judged) {
    const double share = fraction(facts.judged->time.exposed_communication, facts.judged->wall());
    if (share > kMostlyMovingData) return std::max(finding.speedup.value_or(1), 1 / (1 - kMostlyMovingData));
  }
  if (finding.cause != Cause::memory_growth || !facts.growth) return finding.speedup.value_or(kLeastSpeedup);
  const auto left = facts.growth->time_to_exhaustion();
  if (!left) return kWeightOfRisk;
  return *left < kImminentExhaustion ? std::numeric_limits<float>::max() : kWeightOfRemoteRisk;
}

}  // namespace

bool has_gaps_to_judge(const Facts& facts, const DeviceTotals& device) {
  return (facts.steps && facts.steps->count > 1) || device.operations() >= kFewestKernelsForGaps;
}

std::vector<Finding> findings_of(const Facts& facts) {
  const IdleFacts* idle = facts.judged ? facts.idle_on(facts.judged->device) : nullptr;
  std::vector<Finding> findings = idle ? traced_findings({facts, *idle}) : untraced_findings(facts);
  apply(kRunRules, facts, findings);
  if (facts.judged) keep_root_causes(findings, facts.judged->device);
  std::stable_sort(findings.begin(), findings.end(),
                   [&](const Finding& a, const Finding& b) { return weight_of(a, facts) > weight_of(b, facts); });
  return findings;
}

}  // namespace warpglass
