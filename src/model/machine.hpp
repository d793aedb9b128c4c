#pragma once

// A machine's devices at one moment, as the monitor saw them.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "model/sensor_table.hpp"

namespace warpglass {

enum class Vendor : std::uint8_t { other, nvidia, amd, intel };
constexpr auto enum_names(Vendor) { return std::array{"other", "nvidia", "amd", "intel"}; }

enum class DeviceKind : std::uint8_t { gpu, mig_instance, accelerator, nvswitch, cpu };
constexpr auto enum_names(DeviceKind) { return std::array{"gpu", "mig-instance", "accelerator", "nvswitch", "cpu"}; }

// Of a device in a saved kernel log.
inline constexpr std::int64_t kNoIndex = -1;

// Text is valid UTF-8, may hold control characters, and is empty when not known.
struct DeviceIdentity {
  Vendor vendor{};
  DeviceKind kind{};
  std::int64_t index = 0;  // nvidia-smi's, then the other GPUs, then the CPU; a MIG instance has its board's
  std::string uuid;        // never empty: a device without one is named by its address, as in "PCI-0000:03:00.0"
  std::string name;
  std::string pci_address;  // "0000:03:00.0"
  std::string driver;       // "nvidia", "amdgpu"
  std::string driver_version;
  std::string node;  // "nvidia0", "card1"
  std::string mig_parent_uuid;
  std::string mig_profile;  // "1g.10gb"
  std::optional<std::int64_t> mig_instance;
  bool is_integrated = false;  // its memory is the host's, and its PCIe link means nothing
};

enum class Absent : std::uint8_t {
  not_sampled,
  unsupported,
  no_permission,
  old_driver,
  on_parent,
  asleep,
  stale,
  device_lost,
  impossible,
  failed,
};
constexpr auto enum_names(Absent) {
  return std::array{"not-sampled", "unsupported", "no-permission", "old-driver", "on-parent",
                    "asleep",      "stale",       "device-lost",   "impossible", "failed"};
}
// "not supported by this GPU"
std::string_view explain(Absent reason);

enum class Origin : std::uint8_t { nvml, gpm, counters, sysfs, hwmon, gpu_metrics, fdinfo, proc, opencl, kernel_log };
constexpr auto enum_names(Origin) {
  return std::array{"nvml",        "gpm",    "counters", "sysfs",  "hwmon",
                    "gpu_metrics", "fdinfo", "proc",     "opencl", "kernel-log"};
}

struct Measurement {
  double value = 0;
  Time time;  // its age is the snapshot's time less this
  Origin origin{};
};
using SensorReading = Expected<Measurement, Absent>;

class SensorReadings {
 public:
  SensorReadings() { readings_.fill(Absent::not_sampled); }

  SensorReading& operator[](Sensor sensor) { return readings_[index_of(sensor)]; }
  const SensorReading& operator[](Sensor sensor) const { return readings_[index_of(sensor)]; }
  std::optional<double> value(Sensor sensor) const {
    const SensorReading& reading = (*this)[sensor];
    return reading ? std::optional{reading->value} : std::nullopt;
  }
  bool lacks(Sensor sensor, Absent reason) const { return !(*this)[sensor] && (*this)[sensor].error() == reason; }
  // Takes away every value. What the device never had stays unsupported.
  void withdraw(Absent reason);

 private:
  std::array<SensorReading, kSensors.size()> readings_;
};

struct DeviceProcess {
  std::int64_t pid = 0;
  std::int64_t start_ticks = 0;
  bool is_foreign = false;  // of another PID namespace, or gone: only the pid, the memory and the activity are known
  std::string user;
  std::string command;
  std::string container;  // its id
  std::string pod;        // its UID
  std::string slurm_job;
  std::optional<std::int64_t> memory_bytes;
  std::optional<double> busy_pct;
};

enum class FaultKind : std::uint8_t { xid, sxid, reset, hang };
constexpr auto enum_names(FaultKind) { return std::array{"xid", "sxid", "reset", "hang"}; }

inline constexpr std::int64_t kOffTheBusXid = 79;
inline constexpr std::int64_t kRecoveryActionXid = 154;

// Something that a driver reported. Repeats in quick succession are one event with a count.
struct FaultEvent {
  FaultKind kind{};
  std::int64_t code = 0;  // of an Xid or an SXid
  Time time;              // of the last repeat
  std::int64_t count = 1;
  Origin origin{};
  std::string text;
  std::optional<std::int64_t> pid;
  std::string process_name;
  std::optional<std::int64_t> mig_instance;
  std::optional<std::int64_t> caused_by;  // an earlier Xid
  std::optional<bool> is_fatal;           // where the line says
};

enum class DeviceState : std::uint8_t {
  starting,  // not read yet
  active,
  asleep,       // and left so
  unreachable,  // known to be there, with no means here to read it
  stale,        // a call to its driver has not returned
  failing,      // its calls keep failing, and are tried again after a pause
  lost,
};
constexpr auto enum_names(DeviceState) {
  return std::array{"starting", "active", "asleep", "unreachable", "stale", "failing", "lost"};
}

struct DeviceSnapshot {
  DeviceIdentity identity;
  DeviceState state{};
  Error trouble;  // when the state needs explaining
  SensorReadings readings;
  std::vector<DeviceProcess> processes;  // most memory first
  std::vector<FaultEvent> faults;        // the latest, oldest first
  std::int64_t discarded_readings = 0;   // impossible ones, since the monitor started
};

struct MachineSnapshot {
  Time time;
  std::vector<DeviceSnapshot> devices;  // by index, each MIG instance after its board
  std::vector<Error> notices;           // what could not be looked at, and the fix
};

// On one lane in a second, by PCIe generation from the first.
inline constexpr auto kPcieGigatransfers = std::to_array<double>({2.5, 5, 8, 16, 32, 64, 128, 256});

// "GPU 0", "GPU 0 MIG 2", "CPU"
std::string title_of(const DeviceIdentity& device);

}  // namespace warpglass
