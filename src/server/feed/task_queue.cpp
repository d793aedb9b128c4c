#include "server/feed/task_queue.hpp"

#include <unistd.h>

namespace warpglass::feed {

void lower_this_threads_priority() {
  constexpr int kNiceness = 5;
  // On Linux this is the thread's alone.
  [[maybe_unused]] const int outcome = nice(kNiceness);
}

void TaskQueue::post(std::function<void()> task) {
  const std::lock_guard lock{mutex_};
  tasks_.push_back(std::move(task));
  while (threads_.size() < size_) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  wake_.notify_one();
}

void TaskQueue::work(const std::stop_token& stop) {
  if (priority_ == Priority::low) lower_this_threads_priority();
  std::unique_lock lock{mutex_};
  while (wake_.wait(lock, stop, [&] { return !tasks_.empty(); }) && !stop.stop_requested()) {
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    static_cast<void>(guarded<std::monostate>([&] {
      std::exchange(task, {})();
      return Status{};
    }));
    lock.lock();
  }
}

}  // namespace warpglass::feed
