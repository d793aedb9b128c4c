// The rules for runs that end badly.

#include <fmt/core.h>

#include "analysis/call_errors.hpp"
#include "analysis/findings/rules.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

constexpr Duration kShortestHang = std::chrono::seconds{3};
constexpr Duration kShortestSeenSilence = std::chrono::milliseconds{500};
constexpr int kStepsOfSilence = 10;
constexpr std::size_t kMostListed = 8;
constexpr std::size_t kFramesShown = 4;

// In the order of CallFault.
constexpr auto kAdvice = std::to_array<std::string_view>(
    {"",
     "Ask for less at once: a smaller batch, smaller types, or activation checkpointing. See the peak under Memory.",
     "Check the call's arguments against the device's limits, and check its result: the work that it was to queue "
     "never ran.",
     "The fault is in a kernel launched before this call. Find it with CUDA_LAUNCH_BLOCKING=1 or compute-sanitizer.",
     "Read the build log, and build the kernels for this device and its driver.",
     "Look the code up in the vendor's list of errors, and check the call's result in the program."});

bool ended_badly(const Facts& facts) {
  return std::any_of(facts.processes.begin(), facts.processes.end(),
                     [](const Process& process) { return process.exit_signal || process.exit_code.value_or(0) != 0; });
}

bool ended_well(const Facts& facts) {
  return !ended_badly(facts) && std::any_of(facts.processes.begin(), facts.processes.end(),
                                            [](const Process& process) { return process.exit_code == 0; });
}

// Frameworks probe: they try an allocation, a module or a query, and carry on when it fails. Work that was refused
// is a failure however the run ends.
bool matters(const FailedCall& failure, const Facts& facts) {
  const CallFault fault = call_error(failure.status).fault;
  if (fault == CallFault::harmless) return false;
  if (fault == CallFault::access || queues_work(failure.role) || failure.role == CallRole::wait) return true;
  if (failure.role == CallRole::other || failure.role == CallRole::free || ended_well(facts)) return false;
  return !failure.succeeded_later && (ended_badly(facts) || fault == CallFault::memory);
}

std::string what_failed(const FailedCall& failure) {
  const std::string_view meaning = call_error(failure.status).meaning;
  if (meaning.empty()) return fmt::format("{} failed with error {}", failure.call, failure.status);
  return fmt::format("{} failed: {} (error {})", failure.call, meaning, failure.status);
}

bool is_in_driver_wait(const ProcessEnding& ending) {
  return std::any_of(ending.stack.begin(), ending.stack.end(), [](const CodeLine& frame) {
    return role_of_call(frame.function) == CallRole::wait ||
           contains_any(frame.function, {"synchronize", "nccl", "barrier"}) || contains(frame.file, "distributed_c10d");
  });
}

bool awaits_requests(const ProcessEnding& ending) {
  return contains_any(ending.state, {"epoll", "accept", "recv", "sleep", "poll", "select", "read"}) ||
         std::any_of(ending.stack.begin(), ending.stack.end(),
                     [](const CodeLine& frame) { return contains(frame.file, "queue.py"); });
}

// A host that computes, sleeps or listens is not hung, however long the device has been idle.
bool is_stuck(const ProcessEnding& ending, Duration silence) {
  if (ending.unfinished_launches > 0 || is_in_driver_wait(ending)) return true;
  return ending.state.starts_with(kWaitingSample) && ending.in_that_place >= silence / 2 && !awaits_requests(ending);
}

// A tracer that is on in windows must have seen the silence for a while. One that is killed is off from its last
// record.
bool may_have_worked_unseen(const Facts& facts, TimeRange silence) {
  const DeviceTotals* device = facts.judged ? facts.totals.device(facts.judged->device) : nullptr;
  if (!device || device->untraced() == Duration{}) return false;
  return silence.length() - device->coverage.blind.within(silence) < kShortestSeenSilence;
}

std::string state_of(const ProcessEnding& ending) {
  const Process& process = ending.process;
  std::string text = process.rank ? fmt::format("rank {}", *process.rank) : fmt::format("process {}", process.pid);
  if (ending.unfinished_launches > 0) {
    text += fmt::format(" has {}, the first by {}{}",
                        count_of(ending.unfinished_launches, "unfinished launch", "unfinished launches"),
                        ending.first_unfinished, in_place(ending.unfinished_at));
  } else {
    text += " has no unfinished launch";
  }
  if (!ending.last_finished.empty())
    text += fmt::format("; its last finished work is {}", shortened(ending.last_finished, 60));
  return text;
}

std::string stack_of(const ProcessEnding& ending) {
  std::vector<std::string> frames;
  for (const CodeLine& frame : std::span{ending.stack}.first(std::min(ending.stack.size(), kFramesShown)))
    frames.push_back(describe(frame));
  if (ending.where && std::find(frames.begin(), frames.end(), describe(*ending.where)) == frames.end()) {
    frames.push_back("... " + describe(*ending.where));
  }
  return fmt::format("it was last {}: {}", ending.state, joined(frames, " < "));
}

void cite(const ProcessEnding& ending, Finding& finding) {
  finding.evidence.push_back(state_of(ending));
  if (!ending.stack.empty()) finding.evidence.push_back(stack_of(ending));
}

}  // namespace

std::optional<Finding> failed_call(const Facts& facts) {
  std::vector<FailedCall> failures = facts.endings.failed_calls;
  std::erase_if(failures, [&](const FailedCall& failure) { return !matters(failure, facts); });
  if (failures.empty()) return std::nullopt;

  // The first is the cause: after a fault on the device, every later call fails too.
  const FailedCall& first = failures.front();
  Finding finding{.cause = Cause::failed_call, .where = first.where, .example = first.first};
  finding.summary =
      what_failed(first) +
      (first.where && first.where_is_nearest ? ", at or just after " + describe(*first.where) : in_place(first.where)) +
      ".";
  finding.evidence.push_back(fmt::format("it failed {}, first {} into the recording",
                                         first.count == 1 ? "once" : format_count(first.count) + " times",
                                         format_duration(first.first.start - facts.origin)));
  if (first.where && first.where_is_nearest)
    finding.evidence.emplace_back("the place is that of the nearest sampled stack");
  for (std::size_t index = 1; index < std::min(failures.size(), kFramesShown); ++index) {
    finding.evidence.push_back("later, " + what_failed(failures[index]));
  }
  finding.advice = kAdvice[static_cast<std::size_t>(call_error(first.status).fault)];
  return finding;
}

std::optional<Finding> hang(const Facts& facts) {
  const std::vector<ProcessEnding>& processes = facts.endings.processes;
  const bool has_no_end = facts.count_of(ProblemKind::truncated) > 0 && !ended_well(facts);
  if (processes.empty() || !facts.totals.extent || (!ended_badly(facts) && !has_no_end)) return std::nullopt;
  Time last_progress = facts.totals.extent->start;
  for (const ProcessEnding& ending : processes)
    last_progress = std::max(last_progress, ending.last_progress.value_or(last_progress));
  const TimeRange silence{last_progress, facts.totals.extent->end};
  if (silence.length() < kShortestHang ||
      (facts.steps && silence.length() / kStepsOfSilence < facts.steps->times.median))
    return std::nullopt;
  if (may_have_worked_unseen(facts, silence)) return std::nullopt;
  const auto stuck = std::find_if(processes.begin(), processes.end(),
                                  [&](const ProcessEnding& p) { return is_stuck(p, silence.length()); });
  if (stuck == processes.end()) return std::nullopt;

  Finding finding{
      .cause = Cause::hang, .where = stuck->where ? stuck->where : stuck->unfinished_at, .example = silence};
  finding.summary = fmt::format("The program {}: no GPU work finished in the last {}{}.",
                                ended_badly(facts) ? "hung" : "seems to hang", format_duration(silence.length()),
                                finding.where ? ", and it was in " + describe(*finding.where) : "");
  for (const ProcessEnding& ending : std::span{processes}.first(std::min(processes.size(), kMostListed)))
    cite(ending, finding);
  // The odd one out is the one to look at, and may be any of hundreds.
  const auto odd = std::find_if(processes.begin(), processes.end(), [&](const ProcessEnding& p) {
    return (p.unfinished_launches > 0) != (processes.front().unfinished_launches > 0);
  });
  if (odd != processes.end() && odd - processes.begin() >= std::ptrdiff_t{kMostListed}) cite(*odd, finding);
  finding.advice =
      processes.size() > 1
          ? "Look at the rank that differs from the others: it may have skipped a collective, or be stuck before it."
          : "Look for a kernel that never ends, or for a wait on an event or a lock that nothing releases.";
  return finding;
}

}  // namespace warpglass
