#pragma once

#include <functional>
#include <memory>

#include "model/machine.hpp"
#include "model/sink.hpp"
#include "sensors/mailbox.hpp"
#include "sensors/nvml/gpu.hpp"
#include "sensors/sysroot.hpp"
#include "sensors/worker.hpp"

namespace warpglass {

// Posts an NVIDIA GPU's counters until it is stopped, as `sample_counters` does. It runs on a thread that may outlive
// the monitor, so it must own all that it uses.
using CounterFeed = std::function<void(const Gpu&, Mailbox&, const StopSignal&)>;

// An OpenCL driver is slow to load and takes 100 MB or so, and has no sensors to give.
enum class OpenClUse : std::uint8_t { never, when_it_may_add_a_device, always };

struct MonitorOptions {
  // Of the fastest sensors, and at least 100 ms. None is read faster than it changes.
  Duration period = std::chrono::milliseconds{100};
  // SM, tensor and memory activity come from here. Without one, or while it is silent, they come from NVML's GPM.
  CounterFeed counters;
  OpenClUse opencl = OpenClUse::when_it_may_add_a_device;
  // Leaves out the readings that take a millisecond or more and have no part in health, such as energy.
  bool is_brief = false;
  bool reads_processes = true;
  bool reads_faults = true;
  Sysroot root = Sysroot::from_environment();
};

// A back end that has not answered by then gets a notice. Without its persistence daemon, NVIDIA's driver takes a
// second or so for each GPU.
inline constexpr Duration kLongestSurvey = std::chrono::seconds{10};

// A little longer, so that a snapshot then says who has not answered.
inline constexpr Duration kLongestWaitForDevices = kLongestSurvey + std::chrono::milliseconds{200};
inline Error silent_driver() { return {"a driver did not answer, so devices may be missing", "see warpglass doctor"}; }

class DeviceRegistry;

// Finds every device of the machine and keeps reading each on a thread of its own. Thread-safe. Nothing here waits for
// a driver, and the destructor gives its threads 100 ms to end.
class Monitor {
 public:
  explicit Monitor(MonitorOptions options = {});
  Monitor(const Monitor&) = delete;
  ~Monitor();

  // Waits until every back end has answered and each device has been read so many times, or until the deadline. Rates,
  // such as SM activity, need two rounds. Returns whether all was ready.
  bool wait_for_rounds(int rounds, Time deadline) const;
  MachineSnapshot snapshot() const;

 private:
  friend class MonitorFeed;
  std::shared_ptr<DeviceRegistry> registry_;
};

// Copies every reading that a monitor takes from now on into a sink: a device row, a "sensors" source and perhaps a
// "counters" source for each device. A monitor may have several. Use it from the sink's thread.
class MonitorFeed {
 public:
  MonitorFeed(const Monitor& monitor, Sink& sink, HostId host);
  ~MonitorFeed();

  // Call it about once a second: readings wait in memory until then.
  void drain();
  // Drains, and brings the coverage up to the last reading.
  void finish();

 private:
  class Writers;
  std::unique_ptr<Writers> writers_;
};

}  // namespace warpglass
