#pragma once

#include "analysis/health/health.hpp"
#include "base/json_writer.hpp"
#include "report/page.hpp"

namespace warpglass {

// A snapshot with its judgement.
struct MachineHealth {
  MachineSnapshot machine;
  std::vector<DeviceHealth> devices;  // one for each of the machine's
  std::vector<Error> failures;        // of the machine as a whole, which make its status `error` at best
  bool is_saved_log = false;          // which tells no time

  // The worst. One device that is unknown does not hide that the others are healthy.
  HealthStatus status() const;
};

// Amounts within a counter's sample, and a program's CPU use, are of recordings only.
inline bool is_of_device(const SensorInfo& info) {
  return info.kind != SeriesKind::amount && info.sensor != Sensor::cpu;
}

// For `devices` and `health` alike.
std::string machine_json(const MachineHealth& health);
// The fields of one entry of its "devices". Without a present, readings have no source and no age.
void write_device_fields(JsonWriter& json, const DeviceSnapshot& device, const DeviceHealth& health,
                         std::optional<Time> now);
void write_errors(JsonWriter& json, std::string_view key, const std::vector<Error>& errors);

// "job 88123", "pod 6f1d2c3b" or "container 4b825dc642cb"; empty for none.
std::string owner_of(const DeviceProcess& process);
// A row for each device, and then their processes. With `all_sensors`, also every reading with its source.
std::string devices_text(const MachineHealth& health, bool all_sensors, const TextOptions& options);
std::string health_text(const MachineHealth& health, const TextOptions& options);

}  // namespace warpglass
