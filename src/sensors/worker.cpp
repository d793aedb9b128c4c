#include "sensors/worker.hpp"

#include <utility>

namespace warpglass {

Worker::Worker(Body body) {
  std::packaged_task<void(const StopSignal&)> task{std::move(body)};
  ended_ = task.get_future();
  thread_ = std::thread{std::move(task), StopSignal{stop_.get_future()}};
}

Worker::~Worker() {
  ask_to_stop();
  if (thread_.joinable()) thread_.detach();
}

void Worker::ask_to_stop() {
  if (!std::exchange(asked_to_stop_, true)) stop_.set_value();
}

bool Worker::has_ended_by(Time deadline) const {
  return ended_.wait_for(deadline - now()) == std::future_status::ready;
}

Status Worker::wait_until(Time deadline) {
  if (!has_ended_by(deadline)) return Error{"a call to the driver had not returned when the recording ended"};
  thread_.join();
  try {
    ended_.get();
  } catch (const std::exception& exception) {
    return Error{exception.what()};
  }
  return {};
}

}  // namespace warpglass
