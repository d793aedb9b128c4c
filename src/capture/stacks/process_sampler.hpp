#pragma once

#include <deque>
#include <map>
#include <set>

#include "capture/stacks/native/cpu_timer.hpp"
#include "capture/stacks/python/interpreter.hpp"
#include "capture/stacks/thread_watch.hpp"

namespace warpglass::stacks {

struct Target {
  ProcessId process{};
  std::int64_t pid = 0;
  std::int64_t start_ticks = 0;  // 0 when not known
};

// What the samplers of all processes share.
struct Sampling {
  Outbox& outbox;
  int rate_hz = 0;
  Libraries libraries;
};

// Samples the chosen threads of one process, through every exec.
class ProcessSampler {
 public:
  static constexpr std::size_t kMostThreads = 32;

  ProcessSampler(Sampling& sampling, Target target);

  // By the id that the thread knows itself by.
  void add_thread(std::int64_t tid);
  std::size_t thread_count() const { return wanted_.size(); }
  // Returns false once the process has ended.
  bool sample();
  void report_losses() const;

 private:
  struct Thread {
    ThreadWatch watch;
    std::optional<CpuTimer> timer;
    Time next_timer_try;
    int samples_in_python = 0;  // since the last that was not
    std::deque<Time> unplaced;  // when it was found running, since the timer was asked
    std::optional<ThreadProgress> progress;
    bool is_restless = false;                // it gives up its core very often
    std::shared_ptr<const CallStack> stack;  // of a waiting thread: until it runs again, its stack stays the same
  };

  // All that an exec ends.
  struct Program {
    Excerpt identity;
    AddressSpace space;
    std::optional<PythonInterpreter> python;
    std::optional<Error> python_refusal;
    std::optional<Error> timer_refusal;
    std::map<std::int64_t, Thread> threads;
  };

  bool attach();
  void look_at_libraries();
  bool sample_thread(std::int64_t tid, Thread& thread);
  void sample_native(std::int64_t tid, Thread& thread, Time time, const ThreadState& state);
  std::shared_ptr<const CallStack> waiting_stack(const Thread& thread, const ThreadState& state);
  void sample_running(std::int64_t tid, Thread& thread, Time time);
  void take_timer_sample(std::int64_t tid, Thread& thread);
  std::shared_ptr<const CallStack> native_stack(const StackCopy& copy);
  void post(std::int64_t tid, Time time, const ThreadState& state, std::shared_ptr<const CallStack> stack);
  void describe_method();
  void announce(const std::string& method, const std::string& why);
  void notify(std::string_view what, const Error& cause);

  Sampling& sampling_;
  Target target_;
  ProcessMemory memory_;
  std::set<std::int64_t> wanted_;
  std::optional<Program> program_;
  Time next_attach_;
  std::pair<std::string, std::string> announced_;
  std::set<std::string, std::less<>> notified_;
  std::int64_t samples_ = 0;
  std::int64_t torn_ = 0;
  std::int64_t unplaced_ = 0;
};

}  // namespace warpglass::stacks
