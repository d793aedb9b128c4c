#include "analysis/health/pick.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

// Loads this close are equal, and the number of processes decides.
constexpr double kLoadStepPct = 5;

struct Candidate {
  const DeviceSnapshot* device;
  const DeviceHealth* health;
  std::string number;  // among its vendor's

  auto rank() const {
    const SensorReadings& readings = device->readings;
    const double memory_pct =
        100 * readings.value(Sensor::memory_used).value_or(0) / readings.value(Sensor::memory_total).value_or(INFINITY);
    const double load = std::round(std::max(readings.value(Sensor::busy).value_or(0), memory_pct) / kLoadStepPct);
    // One that sleeps is idle, and has no sensors to be judged by.
    const HealthStatus status = device->state == DeviceState::asleep && health->status == HealthStatus::unknown
                                    ? HealthStatus::healthy
                                    : health->status;
    return std::tuple{status, device->identity.is_integrated, load, device->processes.size(),
                      -health->score.value_or(1)};
  }

  bool is_named_in(std::string_view list) const {
    const auto entries = split(list, ',');
    return std::any_of(entries.begin(), entries.end(), [&](std::string_view entry) {
      entry = trimmed(entry);
      const bool is_uuid = entry.starts_with("GPU-") || entry.starts_with("MIG-");
      return is_uuid ? device->identity.uuid.starts_with(entry) || device->identity.mig_parent_uuid.starts_with(entry)
                     : entry == number;
    });
  }
};

// A board in MIG mode gives way to its instances.
std::vector<Candidate> candidates_of(Vendor vendor, const MachineSnapshot& machine,
                                     const std::vector<DeviceHealth>& health) {
  std::vector<Candidate> candidates;
  for (std::size_t at = 0; at < machine.devices.size(); ++at) {
    const DeviceIdentity& identity = machine.devices[at].identity;
    if (identity.vendor != vendor || (identity.kind != DeviceKind::gpu && identity.kind != DeviceKind::mig_instance))
      continue;
    if (!candidates.empty() && candidates.back().device->identity.uuid == identity.mig_parent_uuid)
      candidates.pop_back();
    const std::int64_t number = vendor == Vendor::nvidia ? identity.index : std::ssize(candidates);
    candidates.push_back({&machine.devices[at], &health[at], std::to_string(number)});
  }
  return candidates;
}

// CUDA numbers the fastest first and skips those that it cannot use, so only among sound equals are its numbers NVML's.
bool are_numbers_safe(const std::vector<Candidate>& all) {
  return std::all_of(all.begin(), all.end(), [&](const Candidate& one) {
    const DeviceIdentity& identity = one.device->identity;
    return identity.kind == DeviceKind::gpu && identity.name == all.front().device->identity.name &&
           one.health->status < HealthStatus::error;
  });
}

}  // namespace

Result<std::string> pick_devices(const MachineSnapshot& machine, const std::vector<DeviceHealth>& health,
                                 std::size_t count, const std::optional<std::string>& allowed) {
  std::vector<Candidate> candidates = candidates_of(Vendor::nvidia, machine, health);
  const bool uses_uuids = !are_numbers_safe(candidates);
  if (candidates.empty()) candidates = candidates_of(Vendor::amd, machine, health);
  std::erase_if(candidates, [&](const Candidate& one) {
    return is_unfit(one.health->status) || one.device->state == DeviceState::unreachable ||
           (allowed && !one.is_named_in(*allowed));
  });
  if (candidates.size() < count) {
    return Error{fmt::format("{} wanted, and {} fit for work{}",
                             count_of(static_cast<std::int64_t>(count), "GPU is", "GPUs are"),
                             count_of(std::ssize(candidates), "is", "are"),
                             allowed ? " among those in CUDA_VISIBLE_DEVICES" : ""),
                 "see warpglass health"};
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.rank() < b.rank(); });
  std::vector<std::string> names;
  for (std::size_t at = 0; at < count; ++at) {
    const std::string& uuid = candidates[at].device->identity.uuid;
    const bool has_uuid = uuid.starts_with("GPU-") || uuid.starts_with("MIG-");
    names.push_back(uses_uuids && has_uuid ? uuid : candidates[at].number);
  }
  return joined(names, ",");
}

}  // namespace warpglass
