#pragma once

#include "sensors/backend.hpp"
#include "sensors/circuit_breaker.hpp"
#include "sensors/mailbox.hpp"
#include "sensors/worker.hpp"

namespace warpglass {

// Paces one device's reader, and backs off while the device keeps failing.
class DevicePoller {
 public:
  DevicePoller(const FoundDevice& device, const Interest& interest) : reader_(device.open()), interest_(interest) {}

  // The round refers to this poller.
  Round read(bool has_counters = false);
  Time next_due() const { return due_; }
  // Makes every sensor due at the next round.
  void start_over() { elapsed_ = {}; }

 private:
  std::unique_ptr<DeviceReader> reader_;
  Interest interest_;
  CircuitBreaker breaker_;
  Duration elapsed_{};
  Time due_ = now();
};

// Turns rounds into a recording's messages. It tells of an absence when that changes.
class RoundPoster {
 public:
  void post(const Round& round, Mailbox& mailbox);

 private:
  std::array<Absent, kSensors.size()> told_{};
};

Method method_of(const FoundDevice& device, Duration period);

// Posts what a recording keeps of a device (activity, power, energy, temperatures, clocks, memory and throttle reasons)
// until it is stopped or the device is lost.
void sample_sensors(const FoundDevice& device, Mailbox& mailbox, const StopSignal& stop);

}  // namespace warpglass
