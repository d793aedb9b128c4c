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

// A tracer that holds events back, and so has work to do in the background and at exit.
class BufferingTracer {
 public:
  virtual ~BufferingTracer() = default;

  // At 60 Hz.
  virtual void flush() = 0;
  virtual void flush_at_exit() = 0;
  virtual void switch_to(wire::Mode mode) = 0;
  // At 60 Hz, for one that does not see launches otherwise: whether they must come to the gate.
  virtual void bring_launches_to_gate(bool /*wanted*/) {}
};

// This process's tracers, and their way to a recorder.
class Session {
 public:
  // Connects on first use, and anew in a forked child. Null when nothing is recorded, nor ever will be.
  static Session* current() noexcept;

  wire::Producer& producer() { return producer_; }
  bool is_live() const { return is_live_.load(std::memory_order_relaxed); }
  bool is_tracing() const { return mode_.load(std::memory_order_relaxed) == wire::Mode::tracing; }
  bool takes_values() const { return takes_values_.load(std::memory_order_relaxed); }
  // Call it, holding no lock, before a launch or a mark. It returns at once unless the recorder holds the program.
  void pass_gate(std::string_view call, std::string_view name = {}) noexcept {
    if (gate_.is_shut()) guard([&] { gate_.wait(call, name, [this] { return is_live() && link_.has_recorder(); }); });
  }
  // Starts the thread that hears from recorders, unless it runs.
  void listen();
  void report_trouble(const Error& error);
  // Call once the vendor's library has started, so that the flush at exit comes before its teardown.
  void adopt(BufferingTracer& tracer, std::string_view method, std::string_view library = {});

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

  static Session* open();
  Session();

  void serve_recorders();
  void switch_to(wire::Mode mode);
  void flush_at_exit(BufferingTracer& tracer);
  void give_up() noexcept;

  wire::Producer producer_;
  RecorderLink link_{producer_};
  pid_t pid_;
  std::atomic<bool> is_live_;
  std::atomic<wire::Mode> mode_;
  std::atomic<bool> takes_values_;
  Gate gate_{producer_};

  std::timed_mutex tracers_mutex_;
  std::vector<BufferingTracer*> tracers_;
  std::atomic<bool> has_thread_ = false;
};

// How many forks lie between the first process and this one.
unsigned fork_depth() noexcept;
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
