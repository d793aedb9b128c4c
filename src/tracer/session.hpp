#pragma once

// The tracer is a guest in someone else's program: it never throws into it, aborts it, prints, or waits for the
// recorder, except at a hold that the user asked for. Nothing here is ever destroyed, since the program's threads may
// still call in while it exits.

#include <sys/types.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "base/time.hpp"
#include "tracer/gate.hpp"
#include "tracer/recorder_link.hpp"

#define WARPGLASS_ENTRY_POINT extern "C" __attribute__((visibility("default")))

namespace warpglass::tracer {

// Running counts of what a tracer holds back, in pieces of its own choice.
struct Backlog {
  std::uint64_t taken = 0;
  std::uint64_t sent = 0;
};

// A tracer that holds events back, and so has work to do in the background and at exit.
class BufferingTracer {
 public:
  virtual ~BufferingTracer() = default;

  // At 60 Hz.
  virtual void flush() = 0;
  // Work that has not ended goes without its times.
  virtual void flush_by_force() = 0;
  virtual Backlog backlog() const = 0;
  virtual void switch_to(wire::Mode mode) = 0;
  // At 60 Hz, for one that does not see launches otherwise: whether they must come to the gate.
  virtual void bring_launches_to_gate(bool /*wanted*/) {}
};

// This process's tracers, and their way to its recorders.
class Session {
 public:
  // Connects on first use, and anew in a forked child. Null only when memory has run out.
  static Session* of_process() noexcept;
  // The same, but null unless it is live: something is recorded, or may be.
  static Session* current() noexcept;
  // The same, after making it live for good.
  static Session* for_profiles() noexcept;

  wire::Producer& producer() { return producer_; }
  bool is_live() const { return life_.load(std::memory_order_relaxed) >= Life::live; }
  bool is_tracing() const { return mode_.load(std::memory_order_relaxed) == wire::Mode::tracing; }
  bool takes_values() const { return takes_values_.load(std::memory_order_relaxed); }
  bool is_held() const { return gate_.is_shut(); }
  // Call it, holding no lock, before a launch or a mark. It returns at once unless the recorder holds the program.
  void pass_gate(std::string_view call, std::string_view name = {}) noexcept {
    if (is_held()) wait_at_gate(call, name);
  }
  void wait_at_gate(std::string_view call, std::string_view name) noexcept;
  // Starts the thread that hears from recorders, unless it runs.
  void listen();
  void report_trouble(const Error& error);
  // Call once the vendor's library has started, so that the flush at exit comes before its teardown.
  void adopt(BufferingTracer& tracer, std::string_view method, std::string_view library = {});

  // Between these, everything is traced and goes to the recorder at this address too. Each first waits a while for the
  // work that has been launched, so that it falls on the right side.
  Status start_profile(std::string_view address);
  void stop_profile() noexcept;

  // Runs tracing code. The standard library can throw; tracing then ends, and the program carries on.
  template <class Body>
  void guard(Body&& body) noexcept {
    try {
      body();
    } catch (...) {
      give_up();
    }
  }

 private:
  struct Adopted {
    Session* session;
    BufferingTracer* tracer;
  };

  enum class Life : std::uint8_t {
    over,     // for good: it has failed, or is a parent's
    idle,     // no recorder has it or can call, and it has no thread
    live,     // while a recorder has it or can call
    lasting,  // in a process that profiles itself
  };

  static Session* open();
  Session();

  void serve_recorders();
  // Each with `tracers_mutex_` held.
  void obey();
  void tell_mode(wire::Outlet outlet, wire::Mode mode, Time time);
  // Gives whether all the work that had been launched has been sent.
  bool wait_for_backlog();
  void flush_at_exit(BufferingTracer& tracer);
  void give_up() noexcept;

  wire::Producer producer_;
  RecorderLink link_{producer_};
  pid_t pid_;
  std::atomic<Life> life_;
  std::atomic<wire::Mode> mode_;
  std::atomic<bool> takes_values_;
  std::atomic<bool> is_profiling_ = false;
  std::atomic<bool> has_thread_ = false;
  Gate gate_{producer_};
  GuestSocket profile_;

  std::timed_mutex tracers_mutex_;  // guards the rest
  std::vector<BufferingTracer*> tracers_;
  wire::Orders orders_;
  std::array<wire::Mode, wire::kOutlets.size()> told_modes_;
};

// How many forks lie between the first process and this one.
inline std::atomic<unsigned> forks_so_far = 0;
inline unsigned fork_depth() noexcept { return forks_so_far.load(std::memory_order_relaxed); }
std::uint32_t thread_id() noexcept;

// The one T of this process, made on first use. A forked child makes its own, and never touches its parent's, whose
// locks may have been held at the fork.
template <class T>
T* per_process(T* (*make)()) {
  struct Slot {
    unsigned depth;
    std::once_flag once;
    T* value;
  };
  static std::atomic<Slot*> current = nullptr;
  Slot* slot = current.load(std::memory_order_acquire);
  if (!slot || slot->depth != fork_depth()) {
    auto fresh = std::make_unique<Slot>();
    fresh->depth = fork_depth();
    if (current.compare_exchange_strong(slot, fresh.get())) slot = fresh.release();
  }
  std::call_once(slot->once, [&] { slot->value = make(); });
  return slot->value;
}

}  // namespace warpglass::tracer
