#include "signal/progress.hpp"

#include <algorithm>
#include <atomic>

#include "base/parallel.hpp"

namespace warpglass::dsp {

void Progress::begin_stage(std::uint64_t units) {
  ++stage_;
  units_ = std::max<std::uint64_t>(units, 1);
  done_ = 0;
}

Status Progress::add(std::uint64_t units) {
  if (!execution_.progress) return {};
  const std::lock_guard lock{mutex_};
  done_ += units;
  share_ = std::max(share_, (stage_ + static_cast<double>(done_) / static_cast<double>(units_)) / stages_);
  cancelled_ = cancelled_ || !execution_.progress(share_);
  if (cancelled_) return Error{kCancelled};
  return {};
}

Status try_in_parallel(std::size_t tasks, std::size_t workers, FunctionRef<Status(std::size_t, std::size_t)> work) {
  std::mutex mutex;
  std::atomic<std::size_t> first_failed = tasks;
  Status outcome;
  parallel_for(tasks, workers, [&](std::size_t task, std::size_t worker) {
    if (task > first_failed.load(std::memory_order_relaxed)) return;
    Status status = work(task, worker);
    if (status) return;
    const std::lock_guard lock{mutex};
    if (task > first_failed) return;
    first_failed = task;
    outcome = std::move(status);
  });
  return outcome;
}

}  // namespace warpglass::dsp
