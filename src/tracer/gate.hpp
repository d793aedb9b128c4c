#pragma once

#include <atomic>

#include "base/function_ref.hpp"
#include "wire/channel.hpp"
#include "wire/producer.hpp"

namespace warpglass::tracer {

// Where the program's threads wait during a hold. It has no lock, so a signal handler may exit from a waiting thread.
class Gate {
 public:
  explicit Gate(wire::Producer& producer) : producer_(producer) {}

  bool is_shut() const { return round_.load(std::memory_order_relaxed) != 0; }
  // From the session's thread, at 60 Hz. A signal that asks the program to end opens the gate.
  void obey(wire::Hold hold);
  // The thread looks for the recorder itself, in case the session's thread is stuck in a driver.
  void wait(std::string_view call, std::string_view name, FunctionRef<bool()> has_recorder);

 private:
  void open(bool is_by_signal);
  bool takes_pass(std::uint32_t thread);

  wire::Producer& producer_;
  std::uint32_t obeyed_round_ = 0;
  std::atomic<std::uint32_t> round_ = 0;
  std::atomic<std::uint32_t> passes_ = 0;
  std::atomic<std::uint32_t> reported_round_ = 0;
  std::atomic<std::uint32_t> reported_thread_ = 0;  // the first pass of a step is for it
};

}  // namespace warpglass::tracer
