#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/result.hpp"

namespace warpglass::feed {

// So that long work gives way to the program that is being recorded.
void lower_this_threads_priority();

// Running out of memory on one request must not end the recording.
template <class Value, class Work>
Result<Value> guarded(Work work) {
  try {
    return work();
  } catch (const std::exception& exception) {
    return Error{exception.what()};
  }
}

// Runs tasks in order on threads of its own, which start with the first. Those that have not begun are dropped at the
// end.
class TaskQueue {
 public:
  enum class Priority : std::uint8_t { usual, low };

  explicit TaskQueue(std::size_t threads, Priority priority = Priority::usual) : size_(threads), priority_(priority) {}

  // An exception ends only the task.
  void post(std::function<void()> task);

 private:
  void work(const std::stop_token& stop);

  std::size_t size_;
  Priority priority_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace warpglass::feed
