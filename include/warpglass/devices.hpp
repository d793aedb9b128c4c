#pragma once

// This machine's devices. devices.h describes each field.

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "warpglass/devices.h"
#include "warpglass/error.hpp"
#include "warpglass/view.hpp"

namespace warpglass {
inline namespace v1 {

struct Reading {
  std::optional<double> value;
  std::string unit;
  std::string absent;  // why there is no value
  std::chrono::nanoseconds age{};
};

struct HealthFinding {
  std::string cause;
  std::string status;
  std::string summary;
  std::string action;
};

struct Device {
  Device() = default;
  explicit Device(const warpglass_device& from)
      : index(from.index),
        uuid(from.uuid),
        name(from.name),
        vendor(from.vendor),
        kind(from.kind),
        pci_address(from.pci_address),
        state(from.state),
        status(from.status),
        score(detail::unless_nan(from.score)),
        json(from.json) {
    for (const auto* each : View(from.readings, from.reading_count)) {
      readings[each->name] = {detail::unless_nan(each->value), each->unit, each->absent,
                              std::chrono::nanoseconds(each->age_ns)};
    }
    for (const auto* each : View(from.findings, from.finding_count)) {
      findings.push_back({each->cause, each->status, each->summary, each->action});
    }
  }

  // Throws for a name that is no sensor's.
  Reading reading(std::string_view sensor) const {
    const auto found = readings.find(sensor);
    if (found == readings.end()) throw Error(WARPGLASS_BAD_INPUT, "there is no sensor " + std::string(sensor));
    return found->second;
  }

  // For cudaSetDevice. It starts CUDA.
  int cuda_ordinal() const {
    std::int32_t ordinal = 0;
    detail::check(warpglass_cuda_ordinal(uuid.c_str(), &ordinal));
    return ordinal;
  }

  int index = 0;
  std::string uuid;
  std::string name;
  std::string vendor;
  std::string kind;
  std::string pci_address;
  std::string state;
  std::string status;
  std::optional<double> score;
  std::map<std::string, Reading, std::less<>> readings;
  std::vector<HealthFinding> findings;  // worst first
  std::string json;
};

struct PickOptions {
  std::string vendor{};  // by default NVIDIA, or else AMD
  std::int64_t least_free_bytes = 0;
};

// A snapshot.
class Machine {
 public:
  // Takes ownership.
  explicit Machine(warpglass_machine* machine) : machine_(machine) {}

  std::string status() const { return machine_->status; }
  std::vector<Device> devices() const { return copies_of({machine_->devices, machine_->device_count}); }
  std::vector<std::string> notices() const { return {machine_->notices, machine_->notices + machine_->notice_count}; }
  std::string json() const {
    return detail::bytes_from([&](auto* buffer) { return warpglass_machine_json(machine_.get(), buffer); });
  }

  // The best GPUs to work on, the best first. When too few fit, it throws and says why.
  std::vector<Device> pick(std::size_t count, const PickOptions& options = {}) const {
    auto criteria = detail::default_options<warpglass_pick_options>();
    criteria.vendor = detail::or_null(options.vendor);
    criteria.least_free_bytes = options.least_free_bytes;
    // No more can be filled, and room for none would be null.
    std::vector<const warpglass_device*> picked(machine_->device_count + 1);
    detail::check(warpglass_machine_pick(machine_.get(), &criteria, picked.data(), count));
    return copies_of({picked.data(), count});
  }
  Device pick(const PickOptions& options = {}) const { return pick(1, options).front(); }

 private:
  static std::vector<Device> copies_of(View<const warpglass_device*> devices) {
    std::vector<Device> copies;
    copies.reserve(devices.size());
    for (const warpglass_device* device : devices) copies.emplace_back(*device);
    return copies;
  }

  detail::Owned<warpglass_machine, warpglass_machine_free> machine_;
};

struct Change {
  std::optional<Device> before;  // empty for a device that is new
  std::optional<Device> after;   // and for one that is gone
};

// Its function is called for as long as it lives. Its end waits for a call that is under way on another thread.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;

  void cancel() { state_.reset(); }

 private:
  friend class Monitor;
  using Function = std::function<void(const Change&)>;

  struct State {
    std::shared_ptr<Function> function;
    detail::Owned<warpglass_subscription, warpglass_subscription_free> handle;  // last, so that it ends first
  };

  // As on any thread, an exception that escapes ends the program.
  static void forward(void* state, const warpglass_device* before, const warpglass_device* after) noexcept {
    // The function may cancel its own subscription.
    const std::shared_ptr<Function> function = static_cast<State*>(state)->function;
    Change change;
    if (before) change.before.emplace(*before);
    if (after) change.after.emplace(*after);
    (*function)(change);
  }

  std::unique_ptr<State> state_;
};

// Reads every device in the background, until it is destroyed.
class Monitor {
 public:
  // Returns when every device has been read.
  explicit Monitor(std::chrono::nanoseconds period = std::chrono::milliseconds(100)) {
    auto options = detail::default_options<warpglass_monitor_options>();
    options.period_ns = period.count();
    warpglass_monitor* monitor = nullptr;
    detail::check(warpglass_monitor_start(&options, &monitor));
    monitor_.reset(monitor);
  }

  Machine snapshot() const {
    warpglass_machine* machine = nullptr;
    detail::check(warpglass_monitor_snapshot(monitor_.get(), &machine));
    return Machine(machine);
  }

  // The function is called on the monitor's thread when a device's state, status or findings have changed.
  Subscription on_change(std::function<void(const Change&)> function) {
    if (!function) throw Error(WARPGLASS_BAD_INPUT, "the function to call is empty");
    Subscription subscription;
    subscription.state_ = std::make_unique<Subscription::State>();
    Subscription::State& state = *subscription.state_;
    state.function = std::make_shared<Subscription::Function>(std::move(function));
    warpglass_subscription* handle = nullptr;
    detail::check(warpglass_monitor_subscribe(monitor_.get(), Subscription::forward, &state, &handle));
    state.handle.reset(handle);
    return subscription;
  }

 private:
  detail::Owned<warpglass_monitor, warpglass_monitor_stop> monitor_;
};

// Each is one look, which takes a tenth of a second or so.
inline Machine health() { return Monitor().snapshot(); }
inline std::vector<Device> devices() { return health().devices(); }

}  // namespace v1
}  // namespace warpglass
