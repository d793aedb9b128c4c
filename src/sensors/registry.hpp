#pragma once

#include <list>
#include <map>

#include "sensors/device_slot.hpp"
#include "sensors/faults/fault_log.hpp"

namespace warpglass {

// In the order that their devices are numbered.
enum class BackendKind : std::uint8_t { nvidia, drm, opencl, cpu, kernel_log };

// A monitor's devices. Its threads share it, and may outlive the monitor.
class DeviceRegistry {
 public:
  explicit DeviceRegistry(MonitorOptions options);

  const MonitorOptions& options() const { return options_; }
  // Runs the body until `close`.
  void start(Worker::Body body);
  void close();

  // Says that a back end has been asked, so that it is waited for.
  void expect(BackendKind backend);
  // Starts the devices that are new. One that has gone from the survey stays listed, unless it is a MIG instance.
  void adopt(BackendKind backend, Survey survey);

  void note(const LogNews& news);

  // Returns whether NVIDIA's and the kernel's back ends have answered.
  bool wait_for_gpus(Time deadline) const;
  bool wait_for_rounds(int rounds, Time deadline) const;
  MachineSnapshot snapshot() const;
  std::vector<std::shared_ptr<DeviceSlot>> slots() const;

 private:
  struct Entry {
    BackendKind backend;
    std::int64_t place;  // within the back end
    std::shared_ptr<DeviceSlot> slot;
    std::list<Worker> workers;
  };
  struct BackendState {
    Time asked_at = now();
    bool has_answered = false;
    std::vector<Error> notices;
  };

  void add(BackendKind backend, const FoundDevice& device);
  void add_logged_devices();
  bool have_gpus_answered() const;
  void renumber();

  MonitorOptions options_;
  std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  mutable std::mutex mutex_;
  bool is_closed_ = false;
  std::list<Worker> workers_;
  std::list<Entry> entries_;
  FaultLog faults_;
  std::map<BackendKind, BackendState> backends_;
};

}  // namespace warpglass
