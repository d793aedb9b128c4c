#pragma once

#include <map>
#include <unordered_map>

#include "base/function_ref.hpp"
#include "model/timeline.hpp"

namespace warpglass::debug {

// Finds the gaps in one program's work, as it arrives. Work arrives when it has ended, so a long kernel comes after the
// short ones that ran beside it. A gap therefore counts only once all that was launched before it has arrived.
class IdleGaps {
 public:
  // Some launches never give work: those that are captured into a graph, for one.
  static constexpr Duration kLongestWait = std::chrono::seconds{2};

  void add_launch(const Span& call);
  void add_work(const Span& work, DeviceId device);
  void take(Time time, FunctionRef<void(DeviceId, TimeRange)> visit);

 private:
  struct Work {
    Time start;
    Time end;
    DeviceId device{};
  };
  // A launch without its work, or work without its launch.
  struct Half {
    Time start;
    bool is_launch = false;
  };

  void pair_up(const Span& span, bool is_launch);

  std::unordered_map<Link, Half> halves_;
  std::vector<Work> work_;
  std::map<DeviceId, Time> busy_until_;
};

}  // namespace warpglass::debug
