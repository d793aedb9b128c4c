#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "base/function_ref.hpp"
#include "base/result.hpp"
#include "signal/execution.hpp"

namespace warpglass::dsp {

// Turns the work that threads finish into calls of Execution::progress.
class Progress {
 public:
  Progress(const Execution& execution, int stages) : execution_(execution), stages_(stages) {}

  void begin_stage(std::uint64_t units);
  // Fails once the caller has cancelled.
  Status add(std::uint64_t units);
  // For another device. The share that was reported does not fall.
  void start_again() { stage_ = -1; }

 private:
  const Execution& execution_;
  std::mutex mutex_;
  int stages_;
  int stage_ = -1;
  std::uint64_t units_ = 1;
  std::uint64_t done_ = 0;
  double share_ = 0;
  bool cancelled_ = false;
};

// Keeps the failure of the earliest task, so that the first bad sample is the one named. Thread-safe.
class FirstFailure {
 public:
  void note(std::size_t task, Status status);
  bool precedes(std::size_t task) const { return task_.load(std::memory_order_relaxed) < task; }
  const Status& status() const { return status_; }

 private:
  std::mutex mutex_;
  std::atomic<std::size_t> task_ = SIZE_MAX;
  Status status_;
};

// parallel_for, stopping at the first failure.
Status try_in_parallel(std::size_t tasks, std::size_t workers, FunctionRef<Status(std::size_t, std::size_t)> work);

}  // namespace warpglass::dsp
