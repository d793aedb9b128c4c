#include "analysis/health/health.hpp"

namespace warpglass {

std::string_view band_of(double score) {
  return score >= 0.9 ? "excellent" : score >= 0.7 ? "good" : score >= 0.5 ? "degraded" : "poor";
}

struct HealthJudge::Memory {};

HealthJudge::HealthJudge() : memory_(std::make_unique<Memory>()) {}
HealthJudge::HealthJudge(HealthJudge&&) noexcept = default;
HealthJudge::~HealthJudge() = default;

std::vector<DeviceHealth> HealthJudge::judge(const MachineSnapshot& machine) {
  std::vector<DeviceHealth> verdicts;
  for (const DeviceSnapshot& device : machine.devices) {
    DeviceHealth& health = verdicts.emplace_back();
    if (device.state == DeviceState::lost) health.status = HealthStatus::offline;
    if (device.state == DeviceState::stale || device.state == DeviceState::failing) health.status = HealthStatus::error;
  }
  return verdicts;
}

}  // namespace warpglass
