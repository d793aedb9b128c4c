#pragma once

#include "base/function_ref.hpp"
#include "sensors/mailbox.hpp"
#include "sensors/nvml/gpu.hpp"

namespace warpglass {

// NVML's GPU performance monitoring: a few counters, slowly, with no special permission. Hopper and later have it.
class GpmSession {
 public:
  // Asked sooner than 100 ms after the last sample, the driver answers 0.0 and calls it success.
  static constexpr Duration kShortestInterval = std::chrono::milliseconds{101};

  static Result<GpmSession> start(const Gpu& gpu);

  Time next_due() const { return sampled_at_ + kShortestInterval; }
  // Gives each sensor's mean since the last call, or NVML's error code. Call either no sooner than it is due.
  Status read(FunctionRef<void(Sensor, Expected<double, int>)> take);
  // Posts the means that a recording keeps.
  Status read(Mailbox& mailbox);

 private:
  struct Free {
    const nvml::Api* api;
    void operator()(nvml::GpmSample sample) const { api->gpm_free(sample); }
  };
  using OwnedSample = std::unique_ptr<nvml::OpaqueGpmSample, Free>;

  explicit GpmSession(const Gpu& gpu) : gpu_(gpu) {}
  Status take_sample();

  Gpu gpu_;
  OwnedSample earlier_{nullptr, Free{}};
  OwnedSample later_{nullptr, Free{}};
  Time sampled_at_;
  std::array<int, kSensors.size()> last_errors_{};
};

}  // namespace warpglass
