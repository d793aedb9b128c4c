#include "analysis/idle/gap_judge.hpp"

#include "analysis/idle/request_waits.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

// A framework takes up to a few hundred microseconds from one launch to the next. Longer is other work.
constexpr Duration kSureStall = 1ms;
// In a short step, less is a stall too, if it is a quarter of the step and far more than the usual launch takes.
constexpr Duration kShortestStall = 200us;
constexpr int kStallPartOfStep = 4;
constexpr std::int64_t kFewKernels = 8;
constexpr std::int64_t kManyKernels = 100;
constexpr Duration kLongestDispatch = 200us;
constexpr Duration kSlowLaunch = 2ms;  // which loads or compiles its kernel
// No free takes so long. cudaFree(0) is how a library starts its context and loads its kernels.
constexpr Duration kSlowFree = 250ms;
constexpr Duration kRetirement = 1us;
constexpr Duration kBlockingCall = 20us;
constexpr Duration kLongestLeadWithoutSteps = 50ms;
// After a wait the queue is empty, and the first launches are felt whatever lead was lost.
constexpr std::int64_t kLaunchesToRefill = 2;
// With a wait after every few launches, the host's time between them is the waits' doing too.
constexpr std::int64_t kWorkBetweenDenseWaits = 12;
constexpr std::int64_t kLongAgo = 1 << 30;

Duration shortest_stall(const SteadyPart& steady) {
  if (!steady.step) return kSureStall;
  const Duration least = steady.kernels_in_step <= kFewKernels ? kShortestStall : kSureStall / 2;
  return std::clamp(*steady.step / kStallPartOfStep, least, kSureStall);
}

// A wait that goes on through a launch is another thread's, and did not hold that launch up.
bool waits_beside(const HostCall& call, const DeviceWork& work) {
  return call.role == CallRole::wait && work.launch && call.range.start < work.launch->start &&
         call.range.end > work.launch->end;
}

bool is_allocator(CallRole role) { return role == CallRole::allocate || role == CallRole::free; }

}  // namespace

GapJudge::GapJudge(IdleLedger& ledger, const HostHistory& host, const SteadyPart& steady, bool has_calls,
                   bool small_copies_abound)
    : ledger_(ledger),
      host_(host),
      steady_(steady),
      has_calls_(has_calls),
      small_copies_abound_(small_copies_abound),
      shortest_stall_(shortest_stall(steady)),
      longest_lead_(steady.step.value_or(kLongestLeadWithoutSteps)),
      work_since_block_(kLongAgo),
      work_between_blocks_(kLongAgo) {}

Duration GapJudge::judge(TimeRange gap, const DeviceWork& work) {
  next_ = work;
  Duration dispatch{};
  if (gap.end > gap.start) {
    const bool was_queued = work.launch ? work.launch->end <= gap.start : gap.length() < kBlockingCall / 4;
    if (was_queued) {
      dispatch = judge_queued(gap);
    } else {
      note_blockers(gap);
      judge_late(gap);
    }
    if (!steady_.counts(gap.start)) lead_ = {};
  }
  previous_ = work;
  ++work_since_block_;
  return dispatch;
}

// Work that is long in the queue waits for another device or another program, which the trace does not show.
Duration GapJudge::judge_queued(TimeRange gap) {
  if (is_among_small_copies() && gap.length() <= kLongestDispatch) {
    ledger_.charge(IdleCause::small_copies, gap);
  } else if (gap.length() > kLongestDispatch) {
    ledger_.charge(IdleCause::unexplained, gap);
  } else {
    return ledger_.charge(IdleCause::dispatch, gap);
  }
  return {};
}

void GapJudge::judge_late(TimeRange gap) {
  const Time launched = next_.launch ? std::min(next_.launch->end, gap.end) : gap.end;
  Time cursor = gap.start;
  Time quiet_since = has_calls_ ? std::min(host_.quiet_since(), gap.start) : gap.start;
  for (const HostCall& call : host_.calls()) {
    if (call.range.start >= launched) break;
    if (waits_beside(call, next_)) continue;
    if (call.range.start > cursor) judge_quiet({cursor, call.range.start}, quiet_since);
    cursor = std::max(cursor, call.range.start);
    const Time end = std::min(call.range.end, launched);
    if (end > cursor) judge_call(call, {cursor, end});
    cursor = std::max(cursor, end);
    quiet_since = std::max(quiet_since, end);
  }
  if (launched > cursor) judge_quiet({cursor, launched}, quiet_since);
  const TimeRange latency{std::max(cursor, launched), gap.end};
  if (latency.length() > kSureStall) {
    ledger_.charge(IdleCause::unexplained, latency);
  } else {
    judge_pace(latency, {});
  }
}

void GapJudge::judge_quiet(TimeRange stretch, Time quiet_since) {
  const TimeRange whole{std::min(quiet_since, stretch.start), stretch.end};
  if (whole.length() < shortest_stall_ || ledger_.seen(whole) < shortest_stall_) return judge_pace(stretch, {});

  // The driver and the tracer retire each piece of work that a wait has seen end, just after it returns.
  const bool follows_wait = work_since_block_ == 0 && whole.start <= blocked_until_ && work_between_blocks_ < kLongAgo;
  if (follows_wait && whole.length() < kRetirement * work_between_blocks_) return judge_pace(stretch, {});

  // Host work that prepares no input, and that only the reading of one number keeps from overlapping the device's.
  if (blocker_.reads_scalar && work_since_block_ == 0 && !next_.is_upload && lead_ >= stretch.length()) {
    return judge_pace(stretch, {});
  }
  charge_with_samples(IdleCause::host_stall, stretch, host_.scopes_over(stretch, whole.length()));
}

void GapJudge::judge_call(const HostCall& call, TimeRange stretch) {
  const HostClue clue{.place = call.place, .activity = call.name};
  const bool is_launch = call.role == CallRole::launch || call.role == CallRole::graph_launch;
  // Among many launches in a step, a slow one is far likelier to have lost its core than to have compiled.
  const bool compiles =
      call.role == CallRole::launch && stretch.length() >= kSlowLaunch && steady_.kernels_in_step < kManyKernels;
  const bool starts_library = call.role == CallRole::free && stretch.length() >= kSlowFree && !steady_.step;
  if (call.role == CallRole::load || compiles || starts_library) {
    ledger_.charge(IdleCause::code_loading, stretch, clue);
  } else if (is_allocator(call.role)) {
    ledger_.charge(IdleCause::allocator, stretch, clue);
  } else if (call.role == CallRole::copy && call.link == next_.link && next_.copy == CopyClass::pageable) {
    ledger_.charge(IdleCause::pageable_copy, stretch, clue);
  } else if (!is_launch && call.range.end <= blocked_until_) {
    ledger_.charge(is_among_small_copies() ? IdleCause::small_copies : blocker_.cause, stretch, clue);
  } else {
    judge_pace(stretch, {.place = call.place});
  }
}

void GapJudge::judge_pace(TimeRange stretch, const HostClue& clue) {
  if (stretch.end <= stretch.start) return;
  if (is_among_small_copies()) return charge_with_samples(IdleCause::small_copies, stretch, clue);

  const bool is_refilling = work_since_block_ < kLaunchesToRefill ||
                            std::max(work_since_block_, work_between_blocks_) <= kWorkBetweenDenseWaits;
  const Time blamed_until = stretch.start + (is_refilling ? stretch.length() : std::min(lead_, stretch.length()));
  lead_ -= std::min(lead_, stretch.length());
  ledger_.charge(blocker_.cause, {stretch.start, blamed_until}, blocker_.clue);
  charge_with_samples(IdleCause::launch_overhead, {blamed_until, stretch.end}, clue);
}

void GapJudge::charge_with_samples(IdleCause cause, TimeRange stretch, const HostClue& clue) {
  ledger_.charge(cause, stretch, clue);
  host_.for_each_sample_in(stretch, [&](const HostClue& sample) { ledger_.note(cause, sample, steady_.stack_period); });
}

bool GapJudge::is_among_small_copies() const {
  const bool before = previous_.copy == CopyClass::small;
  const bool after = next_.copy == CopyClass::small;
  return (before && after) || (small_copies_abound_ && ((before && previous_.is_upload) || (after && next_.is_upload)));
}

IdleCause GapJudge::cause_of_waiting_for(const DeviceWork& work) const {
  if (work.copy == CopyClass::pageable) return IdleCause::pageable_copy;
  const bool is_one_of_many = work.copy == CopyClass::small && work.is_upload && small_copies_abound_;
  return is_one_of_many ? IdleCause::small_copies : IdleCause::blocking_sync;
}

std::optional<GapJudge::Blocker> GapJudge::blocker_in(const HostCall& call, TimeRange gap) const {
  const HostClue clue{.place = call.place, .activity = call.name};
  if (is_allocator(call.role) && call.range.length() >= kBlockingCall) return Blocker{IdleCause::allocator, clue};

  // A copy that is not asynchronous waits for the work before it, and then for itself.
  const bool awaits_own_copy = call.role == CallRole::copy && is_set(call.link) && call.link == previous_.link;
  if (call.role == CallRole::wait ||
      (awaits_own_copy && (!previous_.is_upload || call.range.length() >= kBlockingCall))) {
    return Blocker{cause_of_waiting_for(previous_), clue, previous_.copy == CopyClass::scalar};
  }
  const bool awaits_earlier_work =
      call.role == CallRole::copy && call.link == next_.link && gap.start - call.range.start >= kBlockingCall;
  if (awaits_earlier_work) return Blocker{cause_of_waiting_for(next_), clue, next_.copy == CopyClass::scalar};
  return std::nullopt;
}

void GapJudge::note_blockers(TimeRange gap) {
  for (const HostCall& call : host_.calls()) {
    if (next_.launch && call.range.start > next_.launch->start) break;
    if (call.range.end <= std::max(gap.start, blocked_until_) || waits_beside(call, next_)) continue;
    const auto blocker = blocker_in(call, gap);
    if (!blocker) continue;
    const Duration lost = gap.start - std::clamp(blocked_until_, std::min(call.range.start, gap.start), gap.start);
    // The lead stays with whatever took most of it.
    if (lost >= lead_ || blocker->cause == blocker_.cause || blocker_.cause == IdleCause::launch_overhead ||
        lead_ < kBlockingCall || blocker->cause == IdleCause::allocator) {
      const PlaceId known = blocker->cause == blocker_.cause ? blocker_.clue.place : PlaceId{};
      blocker_ = *blocker;
      if (!is_set(blocker_.clue.place) && lost < steady_.stack_period) blocker_.clue.place = known;
    }
    lead_ = std::min(lead_ + std::min(lost, longest_lead_), longest_lead_);
    blocked_until_ = call.range.end;
    if (work_since_block_ > 0) work_between_blocks_ = std::exchange(work_since_block_, 0);
  }
}

}  // namespace warpglass
