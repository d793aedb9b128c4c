#pragma once

#include <optional>

#include "base/time.hpp"

namespace warpglass::tracer {

struct DeviceClock {};
using DeviceTime = std::chrono::time_point<DeviceClock, Duration>;

// The only bridge from an OpenCL device's clock to the host's: an offset and a drift. A command is stamped "queued"
// during the call that enqueues it, so every command bounds the offset from both sides. The fit moves only as far as
// a bound demands, which keeps neighbouring commands in step.
class ClockFit {
 public:
  void observe(DeviceTime queued, TimeRange call);
  Time to_host(DeviceTime time) const;

 private:
  struct Anchor {
    DeviceTime device;
    Time host;
  };

  std::optional<Anchor> latest_;
  Anchor baseline_;
  double drift_ = 0;
};

}  // namespace warpglass::tracer
