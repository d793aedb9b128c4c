#include "signal/progress.hpp"

#include <algorithm>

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

void FirstFailure::note(std::size_t task, Status status) {
  if (status) return;
  const std::lock_guard lock{mutex_};
  if (precedes(task)) return;
  task_ = task;
  status_ = std::move(status);
}

Status try_in_parallel(std::size_t tasks, std::size_t workers, FunctionRef<Status(std::size_t, std::size_t)> work) {
  FirstFailure failure;
  parallel_for(tasks, workers, [&](std::size_t task, std::size_t worker) {
    if (!failure.precedes(task)) failure.note(task, work(task, worker));
  });
  return failure.status();
}

}  // namespace warpglass::dsp
