#include "capture/stacks/process_sampler.hpp"

#include <elf.h>
#include <fmt/core.h>

#include "base/proc.hpp"
#include "base/text.hpp"

namespace warpglass::stacks {
namespace {

constexpr Duration kRetryPause = std::chrono::seconds{1};
// A library may be unloaded, and another take its place.
constexpr Duration kOldestMappings = std::chrono::seconds{1};
constexpr int kPythonSamplesThatEndTimer = 10;
constexpr int kTriesForWaitingStack = 3;
constexpr std::size_t kMostRoundsAwaitingTimer = 100;
// In a round. Even an idle timer adds a quarter of a microsecond to each, so a thread with more does not keep one.
constexpr std::int64_t kMostCalmTurns = 100;
// Start-up and exit alone cause a few of these.
constexpr std::int64_t kNotableUnplacedSamples = 20;
constexpr double kNotableTornShare = 0.05;

constexpr std::string_view kNoStacks = "no stacks";
constexpr std::string_view kNoPython = "no Python frames";
constexpr std::string_view kNoRunning = "no native frames of running threads";

// The kernel gives each program 16 random bytes, so finding them again shows that there has been no exec.
std::optional<Excerpt> identity_of(std::int64_t pid, const ProcessMemory& memory) {
  constexpr std::size_t kRandomBytes = 16;
  const auto vector = read_file(proc_path(pid, "auxv"));
  for (std::size_t at = 0; vector && at < vector->size(); at += sizeof(Elf64_auxv_t)) {
    const auto entry = value_in<Elf64_auxv_t>(*vector, at);
    if (entry && entry->a_type == AT_RANDOM) return memory.excerpt(entry->a_un.a_val, kRandomBytes);
  }
  return std::nullopt;
}

std::string explained(std::string_view what, const Error& cause) { return fmt::format("{}: {}", what, cause.message); }

// The time was spent somewhere, and leaving it out would inflate the share of the places that are known.
std::shared_ptr<const CallStack> unknown_place() { return std::make_shared<CallStack>(CallStack{{{"(unknown)"}}}); }

}  // namespace

ProcessSampler::ProcessSampler(Sampling& sampling, Target target)
    : sampling_(sampling), target_(target), memory_(target.pid), wanted_{ThreadWatch::own_id(target.pid, target.pid)} {}

void ProcessSampler::add_thread(std::int64_t tid) {
  if (wanted_.size() < kMostThreads) {
    wanted_.insert(tid);
  } else if (!wanted_.contains(tid)) {
    notify("no stacks of some threads", {fmt::format("at most {} threads of a process are sampled", kMostThreads)});
  }
}

bool ProcessSampler::sample() {
  if (program_ && !memory_.still_holds(std::array<const Excerpt*, 1>{&program_->identity})) program_.reset();
  if (!program_ && now() >= next_attach_ && !attach()) return false;
  if (!program_) return true;

  sampling_.outbox.post(Visit{target_.process, now()});
  std::erase_if(wanted_, [&](std::int64_t tid) {
    auto& threads = program_->threads;
    if (!threads.contains(tid)) {
      auto watch = ThreadWatch::open(target_.pid, tid);
      if (!watch) return true;
      threads.emplace(tid, Thread{std::move(*watch)});
    }
    return !sample_thread(tid, threads.at(tid)) && threads.erase(tid) > 0;
  });
  return true;
}

// Returns whether the process still exists.
bool ProcessSampler::attach() {
  const auto stat = process_stat(target_.pid);
  if (!stat || stat->has_ended || (target_.start_ticks != 0 && stat->start_ticks != target_.start_ticks)) return false;
  target_.start_ticks = stat->start_ticks;
  if (const auto refusal = memory_.refusal()) {
    announce("", explained(kNoStacks, *refusal));
    notify(kNoStacks, *refusal);
    next_attach_ = now() + kRetryPause;
  } else if (auto identity = identity_of(target_.pid, memory_)) {
    program_.emplace(Program{std::move(*identity), {target_.pid, sampling_.libraries}});
    wanted_.insert(ThreadWatch::own_id(target_.pid, target_.pid));
    look_at_libraries();
    describe_method();
  }
  return true;
}

void ProcessSampler::look_at_libraries() {
  // An interpreter that is only half loaded is refused too, so the first refusal is checked again.
  const bool is_in_doubt = program_->python_refusal && !notified_.contains(kNoPython);
  if ((!program_->space.refresh() && !is_in_doubt) || program_->python) return;
  auto python = PythonInterpreter::find(memory_, program_->space);
  if (!python) return;
  if (*python) {
    program_->python = std::move(**python);
    program_->python_refusal.reset();
  } else {
    program_->python_refusal = Error{python->error().message, "use CPython 3.10 to 3.14"};
    if (is_in_doubt) notify(kNoPython, *program_->python_refusal);
  }
  describe_method();
}

// Returns false when the thread has ended.
bool ProcessSampler::sample_thread(std::int64_t tid, Thread& thread) {
  const Time time = now();
  const auto progress = thread.watch.progress();
  const auto state = thread.watch.state();
  if (!state) return false;
  if (state->is_running || !progress || progress != thread.progress) thread.stack = nullptr;
  thread.is_restless = progress && thread.progress && progress->turns - thread.progress->turns > kMostCalmTurns;
  thread.progress = progress;

  // A native stack may be from before the interpreter, or this thread's state in it, was found.
  if ((!thread.stack || thread.stack->frames.empty()) && program_->python) {
    auto frames = program_->python->frames_of(tid);
    if (!frames) {
      ++torn_;
      return true;
    }
    if (!frames->empty()) thread.stack = std::make_shared<CallStack>(CallStack{std::move(*frames)});
  }
  if (!thread.stack || thread.stack->frames.empty()) {
    sample_native(tid, thread, time, *state);
    return true;
  }
  take_timer_sample(tid, thread);
  if (thread.timer && ++thread.samples_in_python >= kPythonSamplesThatEndTimer) {
    thread.timer.reset();
    thread.unplaced.clear();
  }
  post(tid, time, *state, state->is_running ? std::move(thread.stack) : thread.stack);
  return true;
}

void ProcessSampler::sample_native(std::int64_t tid, Thread& thread, Time time, const ThreadState& state) {
  thread.samples_in_python = 0;
  if (program_->space.age() > kOldestMappings) look_at_libraries();
  take_timer_sample(tid, thread);
  if (state.is_running) return sample_running(tid, thread, time);
  if (auto stack = thread.stack ? thread.stack : waiting_stack(thread, state)) {
    if (!stack->sites.empty()) thread.stack = stack;
    post(tid, time, state, std::move(stack));
  } else {
    ++torn_;
  }
}

// Null when the thread did not stay where it was.
std::shared_ptr<const CallStack> ProcessSampler::waiting_stack(const Thread& thread, const ThreadState& state) {
  for (int tries = 0; tries < kTriesForWaitingStack; ++tries) {
    const StackCopy copy{.registers = {state.pc, state.sp}, .bytes = memory_.up_to(state.sp, kCopiedStackBytes)};
    if (thread.watch.state() == state) return native_stack(copy);
  }
  return nullptr;
}

// The timer is made only now, so that Python threads never pay for one.
void ProcessSampler::sample_running(std::int64_t tid, Thread& thread, Time time) {
  if (!thread.timer && time >= thread.next_timer_try) {
    auto timer = CpuTimer::open(thread.watch.tid());
    if (timer) thread.timer = std::move(*timer);
    // A thread that is ending refuses too.
    if (!timer && !CpuTimer::open(0)) {
      program_->timer_refusal = timer.error();
      describe_method();
    }
    thread.next_timer_try = timer ? time : time + kRetryPause;
  }
  thread.unplaced.push_back(time);
  if (thread.timer) thread.timer->ask();
  if (thread.timer && thread.is_restless) {
    thread.timer->await();
    return take_timer_sample(tid, thread);
  }
  if (thread.timer && thread.unplaced.size() <= kMostRoundsAwaitingTimer) return;

  // With no address to show that a library is new, only looking does.
  if (!program_->python) look_at_libraries();
  post(tid, thread.unplaced.front(), {.is_running = true}, unknown_place());
  thread.unplaced.pop_front();
  if (program_->timer_refusal && !program_->python && ++unplaced_ >= kNotableUnplacedSamples) {
    notify(kNoRunning, *program_->timer_refusal);
  }
}

// The timer is late only while the thread is off its core or mostly in the kernel. One stack stands for all those
// rounds.
void ProcessSampler::take_timer_sample(std::int64_t tid, Thread& thread) {
  const auto copy = thread.timer ? thread.timer->take() : std::nullopt;
  if (!copy || thread.unplaced.empty()) return;
  if (thread.is_restless) thread.timer.reset();
  const auto stack = native_stack(*copy);
  thread.unplaced.back() = copy->time;
  for (const Time time : std::exchange(thread.unplaced, {})) post(tid, time, {.is_running = true}, stack);
}

std::shared_ptr<const CallStack> ProcessSampler::native_stack(const StackCopy& copy) {
  Unwound unwound = unwind(copy, memory_, program_->space);
  if (unwound.met_unknown_code) {
    look_at_libraries();
    unwound = unwind(copy, memory_, program_->space);
  }
  if (unwound.sites.empty()) return unknown_place();
  return std::make_shared<CallStack>(CallStack{.sites = std::move(unwound.sites)});
}

void ProcessSampler::post(std::int64_t tid, Time time, const ThreadState& state,
                          std::shared_ptr<const CallStack> stack) {
  ++samples_;
  sampling_.outbox.post(ThreadSample{target_.process, tid, time, activity_of(state), std::move(stack)});
}

void ProcessSampler::describe_method() {
  std::vector<std::string> reasons;
  if (program_->python_refusal) reasons.push_back(explained(kNoPython, *program_->python_refusal));
  if (program_->timer_refusal) reasons.push_back(explained(kNoRunning, *program_->timer_refusal));
  const std::string python = program_->python ? program_->python->name() + " and " : "";
  announce(fmt::format("{}native frames at {} Hz", python, sampling_.rate_hz), joined(reasons, "; "));
}

void ProcessSampler::announce(const std::string& method, const std::string& why) {
  if (announced_ == std::pair{method, why}) return;
  announced_ = {method, why};
  sampling_.outbox.post(Method{target_.process, method, why});
}

void ProcessSampler::notify(std::string_view what, const Error& cause) {
  if (notified_.emplace(what).second)
    sampling_.outbox.post(Problem{ProblemKind::notice, 1, explained(what, cause), cause.fix});
}

void ProcessSampler::report_losses() const {
  if (torn_ >= kNotableUnplacedSamples &&
      static_cast<double>(torn_) > kNotableTornShare * static_cast<double>(samples_)) {
    sampling_.outbox.post(Problem{ProblemKind::discarded_samples, torn_, "stacks changed while they were being read"});
  }
}

}  // namespace warpglass::stacks
