#pragma once

#include <memory>

#include "model/machine.hpp"

namespace warpglass {

// From best to worst.
enum class HealthStatus : std::uint8_t { healthy, unknown, warning, critical, error, offline };
constexpr auto enum_names(HealthStatus) {
  return std::array{"healthy", "unknown", "warning", "critical", "error", "offline"};
}

// Whether work should be kept off the device.
constexpr bool is_unfit(HealthStatus status) { return status >= HealthStatus::critical; }

struct HealthFinding {
  std::string cause;      // "xid-79", "thermal-margin"
  HealthStatus status{};  // `healthy` for what is worth knowing but no fault of the device
  std::string summary;
  std::vector<std::string> evidence;
  std::string action;
  std::optional<Time> expires;  // empty while its cause lasts
  std::int64_t count = 1;       // of the faults that it stands for
};

// Each is 0 to 1, and empty when the device has no sensor for it.
struct ScoreParts {
  std::optional<double> temperature;
  std::optional<double> errors;
  std::optional<double> throttling;
  std::optional<double> memory;
  std::optional<double> power;
};

struct DeviceHealth {
  HealthStatus status = HealthStatus::unknown;
  std::optional<double> score;  // 0 to 1, capped by the status; empty when that is unknown
  ScoreParts parts;
  std::vector<HealthFinding> findings;  // worst first
};

// "excellent" from 0.9, "good" from 0.7, "degraded" from 0.5, else "poor".
std::string_view band_of(double score);

// Remembers each device's past, in bounded memory, to see rates, lasting conditions and changes. It reads no clock.
class HealthJudge {
 public:
  HealthJudge();
  HealthJudge(HealthJudge&&) noexcept;
  ~HealthJudge();

  // One for each of the snapshot's devices, in their order. Give it snapshots in the order of time, from one thread;
  // one a second is enough.
  std::vector<DeviceHealth> judge(const MachineSnapshot& machine);

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace warpglass
