#pragma once

#include <functional>
#include <future>
#include <thread>

#include "base/result.hpp"
#include "base/time.hpp"

namespace warpglass {

class StopSignal {
 public:
  explicit StopSignal(std::future<void> raised) : raised_(std::move(raised)) {}

  // Returns false, at once, when the signal is raised.
  bool sleep_until(Time time) const { return raised_.wait_for(time - now()) == std::future_status::timeout; }
  bool is_raised() const { return !sleep_until(now()); }

 private:
  std::future<void> raised_;
};

// A thread that can be given up on, since a driver call may never return. Its body must own all that it uses.
class Worker {
 public:
  using Body = std::function<void(const StopSignal&)>;

  explicit Worker(Body body);
  Worker(const Worker&) = delete;
  // Never waits for the body.
  ~Worker();

  void ask_to_stop();
  bool has_ended_by(Time deadline) const;
  // Call once. Fails when the body is still running at the deadline, or threw.
  Status wait_until(Time deadline);

 private:
  std::promise<void> stop_;
  bool asked_to_stop_ = false;
  std::future<void> ended_;
  std::thread thread_;
};

}  // namespace warpglass
