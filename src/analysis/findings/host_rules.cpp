// The rules for a device that waits for its host.

#include <fmt/core.h>

#include <cmath>

#include "analysis/findings/rules.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

constexpr Duration kDispatchInAGraph = std::chrono::nanoseconds{500};

constexpr std::int64_t kLaunchesBetweenRareWaits = 20;
constexpr double kMostUnseenWorkers = 4;
constexpr int kMostComputeForIdle = 3;
// Where nothing repeats, fewer are libraries that set themselves up.
constexpr std::int64_t kFewestFreesForChurn = 10;

bool is_mostly(Duration part, Duration whole) { return whole > Duration{} && part >= whole / 2; }

// Workers that deliver their batches together make a loader stall in some steps only.
bool loader_stalls_periodically(const TracedRun& run) {
  const IdleShare& stalls = run.idle(IdleCause::periodic_stall);
  if (is_mostly(stalls.in_data_loader, stalls.time)) return true;
  // With no stacks to say so, the sign is a short cycle whose stall ends with an upload.
  const auto& steps = run.facts.steps;
  return steps && steps->stalls && steps->stalls->period <= kMostUnseenWorkers && !stalls.where &&
         is_mostly(stalls.before_uploads, stalls.time);
}

Duration lost_to_launches(const TracedRun& run) {
  return run.idle(IdleCause::launch_overhead).time + run.idle(IdleCause::dispatch).time - run.device.graph_dispatch;
}

// A host that cannot keep up is behind after a wait as it is everywhere else. Fewer launches would cure both.
bool waits_are_incidental(const TracedRun& run) {
  return run.device.other_work >= kLaunchesBetweenRareWaits * run.device.waits.count &&
         lost_to_launches(run) >= run.idle(IdleCause::blocking_sync).time &&
         run.judged.time.compute < lost_to_launches(run) * kMostComputeForIdle;
}

void add_host_evidence(const IdleShare& idle, Finding& finding) {
  if (!idle.activity.empty()) finding.evidence.push_back("the host was in " + idle.activity);
  if (idle.state == kRunningSample) {
    finding.evidence.emplace_back("its thread was running on the CPU, by the sampled stacks");
  } else if (!idle.state.empty()) {
    finding.evidence.push_back(fmt::format("its thread was {}, by the sampled stacks", idle.state));
  }
}

// The speed-up is that of the stall being gone. One thread that prefetches can hide only as much as the GPU works for.
void add_limit_of_overlap(const TracedRun& run, Duration lost, Finding& finding) {
  const double over_rest = fraction(lost, run.judged.wall() - lost);
  if (!run.facts.steps || over_rest < kLeastSpeedup) return;
  const double by_overlap = fraction(run.judged.wall(), lost);
  if (by_overlap < kLeastSpeedup) {
    finding.evidence.emplace_back(
        "the rest of the step is too short to hide it: the gain takes faster code, or many workers");
    return;
  }
  finding.evidence.push_back(fmt::format(
      "it outlasts the rest of the step, so overlap alone gains at most {:.1f}x; the full gain takes {:.0f} workers or "
      "more, or faster code",
      by_overlap, std::ceil(over_rest)));
}

std::string stall_advice(const IdleShare& stall, bool is_loading_code) {
  if (is_loading_code)
    return "Build or load each kernel once, before the loop, and keep shapes the same so that none is compiled again.";
  if (is_mostly(stall.in_data_loader, stall.time)) {
    return "Give the data loader more workers (num_workers, persistent_workers=True, pin_memory=True), or make each "
           "sample cheaper to prepare.";
  }
  if (is_mostly(stall.before_uploads, stall.time)) {
    return "Prefetch: prepare the next input in another thread or process while the GPU works on this one, or move the "
           "preparation to the GPU.";
  }
  return "Move this host work out of the loop, or into another thread so that it overlaps the GPU's, or make it "
         "faster.";
}

}  // namespace

std::optional<Finding> host_stall(const TracedRun& run) {
  const IdleShare& loading = run.idle(IdleCause::code_loading);
  const IdleShare& periodic = run.idle(IdleCause::periodic_stall);
  const IdleShare* largest = &run.idle(IdleCause::host_stall);
  Duration lost = largest->time;
  // With no steps, loading cannot be told from start-up.
  for (const IdleShare* part :
       {run.facts.steps ? &loading : nullptr, loader_stalls_periodically(run) ? &periodic : nullptr}) {
    if (!part) continue;
    lost += part->time;
    if (part->time > largest->time) largest = part;
  }
  auto finding = run.finding(Cause::host_stall, lost);
  if (!finding) return finding;

  const IdleShare& stall = *largest;
  finding->summary = fmt::format("The GPU waited for the host {}{}.", run.share(lost), in_place(stall.where));
  finding->evidence.push_back(
      fmt::format("{}, of {} on average{}; the longest was {}", run.each(stall.gaps, "gap", "gaps"),
                  format_duration(stall.time / std::max<std::int64_t>(stall.gaps, 1)),
                  is_mostly(stall.before_uploads, stall.time) ? ", mostly before a copy to the GPU" : "",
                  format_duration(stall.longest_gap.value_or(TimeRange{Time{}, Time{}}).length())));
  add_host_evidence(stall, *finding);
  if (run.facts.totals.calls.empty())
    finding->evidence.emplace_back("the trace has no host calls, so this goes by the length of the gaps alone");
  if (largest != &loading) add_limit_of_overlap(run, lost, *finding);
  finding->advice = stall_advice(stall, largest == &loading);
  finding->where = stall.where;
  finding->example = stall.longest_gap;
  return finding;
}

std::optional<Finding> periodic_stall(const TracedRun& run) {
  if (!run.facts.steps || !run.facts.steps->stalls || loader_stalls_periodically(run)) return std::nullopt;
  const RecurringStalls& stalls = *run.facts.steps->stalls;
  auto finding = run.finding(Cause::periodic_stall, stalls.lost);
  if (!finding) return finding;

  const IdleShare& idle = run.idle(IdleCause::periodic_stall);
  finding->summary = fmt::format("{} {:.0f} steps the GPU stalled for {}{}, which is {} of all the time.",
                                 stalls.is_regular ? "Every" : "About once in", stalls.period,
                                 format_duration(stalls.lost / stalls.count), in_place(idle.where),
                                 whole_percent(fraction(stalls.lost, run.judged.wall())));
  finding->evidence.push_back(
      fmt::format("{} in {}; the median step takes {} and the slowest {}", count_of(stalls.count, "stall", "stalls"),
                  count_of(run.facts.steps->count, "step", "steps"), format_duration(run.facts.steps->times.median),
                  format_duration(run.facts.steps->times.max)));
  add_host_evidence(idle, *finding);
  finding->advice =
      "Do this work less often, or in the background: checkpoints, logging, evaluation and garbage collection are the "
      "usual ones. A checkpoint can be copied to pinned memory and written by another thread.";
  finding->where = idle.where;
  finding->example = stalls.steps.ranges().front();
  return finding;
}

std::optional<Finding> launch_bound(const TracedRun& run) {
  const IdleFacts& device = run.device;
  const IdleShare& overhead = run.idle(IdleCause::launch_overhead);
  const Duration lost =
      lost_to_launches(run) + (waits_are_incidental(run) ? run.idle(IdleCause::blocking_sync).time : Duration{});
  auto finding = run.finding(Cause::launch_bound, lost - kDispatchInAGraph * device.other_work);
  if (!finding || device.kernels == 0) return std::nullopt;

  finding->summary = fmt::format("The kernels are too short to keep the GPU fed: it waited for launches {}{}.",
                                 run.share(lost), in_place(overhead.where));
  finding->evidence = {fmt::format("{}, of {} on average", run.each(device.kernels, "kernel", "kernels"),
                                   format_duration(run.judged.time.compute / device.kernels)),
                       fmt::format("each launch left the GPU idle for {} on average",
                                   format_duration(lost / std::max<std::int64_t>(device.other_work, 1)))};
  const bool is_opencl = std::any_of(run.facts.totals.calls.begin(), run.facts.totals.calls.end(),
                                     [](const CallTotals& call) { return call.name.starts_with("clEnqueue"); });
  finding->advice = is_opencl
                        ? "Launch fewer, larger kernels: fuse them, or give each more of the data."
                        : "Replay the step as a CUDA graph (torch.compile with mode=\"reduce-overhead\" does), fuse "
                          "small kernels, or use a larger batch.";
  finding->where = overhead.where;
  finding->example = overhead.longest_gap;
  return finding;
}

std::optional<Finding> blocking_sync(const TracedRun& run) {
  const IdleShare& idle = run.idle(IdleCause::blocking_sync);
  const CopyShare& scalars = run.device.copies[CopyClass::scalar];
  const Duration lost = idle.time + run.exposed(CopyClass::scalar);
  auto finding = run.finding(Cause::blocking_sync, run.within_hosts_reach(lost));
  if (!finding || waits_are_incidental(run)) return std::nullopt;

  finding->where = idle.where ? idle.where : scalars.where;
  finding->summary = fmt::format("The host keeps waiting for the GPU, which then runs dry: that cost {}{}.",
                                 run.share(lost), in_place(finding->where));
  if (run.device.waits.count > 0) {
    finding->evidence.push_back(fmt::format("{}, blocking the host for {}",
                                            run.each(run.device.waits.count, "wait", "waits"),
                                            run.each(run.device.waits.time)));
  }
  if (scalars.count > 0) {
    finding->evidence.push_back(run.each(scalars.count, "read", "reads") + ", each of a single value, as by .item()");
  }
  finding->evidence.push_back(fmt::format("the GPU was idle for {} after {}", run.each(idle.time),
                                          idle.activity.empty() ? "the waits" : idle.activity));
  finding->advice = scalars.count > 0 ? "Keep results on the GPU and read them together, or every so many steps: "
                                        ".item(), .cpu(), printing a tensor and branching on one all wait."
                                      : "Queue more work before each wait, and wait only when the host needs a result.";
  finding->example = idle.longest_gap;
  return finding;
}

std::optional<Finding> allocator_churn(const TracedRun& run) {
  const IdleShare& idle = run.idle(IdleCause::allocator);
  const CallShare& allocations = run.device.allocations;
  const CallShare& frees = run.device.frees;
  auto finding = run.finding(Cause::allocator_churn, idle.time);
  if (!finding || frees.count + allocations.count == 0) return std::nullopt;
  // Memory that is only ever taken is start-up, or growth.
  if (run.facts.steps ? frees.count == 0 && run.facts.growth : frees.count < kFewestFreesForChurn) return std::nullopt;

  finding->summary = fmt::format("The GPU waited for memory to be freed and allocated again {}{}.",
                                 run.share(idle.time), in_place(idle.where));
  const auto calls = [&](const CallShare& share, std::string_view one, std::string_view many) {
    return share.count == 0 ? ""
                            : fmt::format("{}, of {} on average", run.each(share.count, one, many),
                                          format_duration(share.time / share.count));
  };
  finding->evidence = {calls(allocations, "allocation", "allocations"), calls(frees, "free", "frees")};
  std::erase(finding->evidence, "");
  finding->advice =
      "Allocate buffers once and reuse them. In PyTorch, do not call torch.cuda.empty_cache() in the loop; if the "
      "pool is running out, set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.";
  finding->where = idle.where;
  finding->example = idle.longest_gap;
  return finding;
}

}  // namespace warpglass
