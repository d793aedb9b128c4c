#pragma once

#include "base/wall_clock.hpp"
#include "sensors/mailbox.hpp"

namespace warpglass {

// Puts counter samples on the recording's clock and posts them, discarding and counting those that cannot be true.
class SampleScreen {
 public:
  explicit SampleScreen(ClockPair started) : bridge_(started), started_(started.time), last_end_(started.time) {}

  void begin_batch(ClockPair clocks);
  void post(std::uint64_t start_ns, std::uint64_t end_ns, const SensorValues& values, Mailbox& mailbox);

 private:
  std::optional<TimeRange> range_of(std::uint64_t start_ns, std::uint64_t end_ns) const;

  WallClockBridge bridge_;
  Time started_;
  Time batch_time_;
  Time last_end_;
};

}  // namespace warpglass
