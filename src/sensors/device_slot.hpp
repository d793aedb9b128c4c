#pragma once

#include <condition_variable>

#include "base/function_ref.hpp"
#include "sensors/monitor.hpp"
#include "sensors/poller.hpp"

namespace warpglass {

// A driver call that is this late has hung.
inline constexpr Duration kLongestCall = std::chrono::seconds{2};

// Wakes those who wait for a monitor's first readings.
class Progress {
 public:
  void announce() {
    const std::lock_guard lock{mutex_};
    changed_.notify_all();
  }
  bool wait_until(Time deadline, FunctionRef<bool()> condition) {
    std::unique_lock lock{mutex_};
    // A hang announces nothing.
    constexpr Duration kRecheck = std::chrono::milliseconds{50};
    while (!changed_.wait_for(lock, std::min(deadline - now(), kRecheck), condition)) {
      if (now() >= deadline) return false;
    }
    return true;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
};

// One feed's share of a device's readings.
struct DeviceTap {
  Mailbox sensors;
  Mailbox counters;
  RoundPoster poster;
};

// The latest that is known of one device. Its thread writes it, and any reads it.
class DeviceSlot {
 public:
  explicit DeviceSlot(FoundDevice found);

  const FoundDevice& found() const { return found_; }
  Mailbox& counters() { return counters_; }
  // The body of the device's thread.
  void poll(const MonitorOptions& options, Progress& progress, const StopSignal& stop);

  void set_index(std::int64_t index);
  DeviceSnapshot snapshot(Time time) const;
  // Or has hung, so that waiting would be in vain.
  bool has_had_rounds(int rounds) const;
  // Gets every reading from now on, for as long as the caller keeps it.
  std::shared_ptr<DeviceTap> tap(Duration period);

 private:
  void publish(const Round& round, const std::vector<Message>& counted, Time next_due);
  void take_counters(const std::vector<Message>& counted, Time time);

  const FoundDevice found_;
  Mailbox counters_;
  Time counters_valid_until_;
  mutable std::mutex mutex_;
  DeviceSnapshot latest_;
  Time next_due_ = now();
  std::int64_t rounds_ = 0;
  std::optional<Method> counter_method_;
  std::vector<std::weak_ptr<DeviceTap>> taps_;
};

}  // namespace warpglass
