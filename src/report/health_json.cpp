#include "report/health_report.hpp"

namespace warpglass {
namespace {

void write_identity(JsonWriter& json, const DeviceIdentity& device) {
  json.field("index", device.index == kNoIndex ? std::nullopt : std::optional{device.index});
  json.field("name", device.name);
  json.field("vendor", name_of(device.vendor));
  json.field("kind", name_of(device.kind));
  json.field("uuid", device.uuid);
  json.text_or_null("pci_address", device.pci_address);
  json.text_or_null("driver", device.driver);
  json.text_or_null("driver_version", device.driver_version);
  json.field("integrated", device.is_integrated);
  json.text_or_null("mig_parent_uuid", device.mig_parent_uuid);
  json.field("mig_instance", device.mig_instance);
  json.text_or_null("mig_profile", device.mig_profile);
}

void write_readings(JsonWriter& json, const SensorReadings& readings, std::optional<Time> now) {
  const auto for_each_sensor = [&](std::string_view key, const auto& write) {
    json.object(key, [&] {
      for (const SensorInfo& info : kSensors) {
        if (is_of_device(info)) write(info, readings[info.sensor]);
      }
    });
  };
  for_each_sensor("sensors", [&](const SensorInfo& info, const SensorReading&) {
    json.field(info.name, readings.value(info.sensor));
  });
  for_each_sensor("sources", [&](const SensorInfo& info, const SensorReading& reading) {
    if (reading && now) json.field(info.name, name_of(reading->origin));
  });
  for_each_sensor("ages_us", [&](const SensorInfo& info, const SensorReading& reading) {
    if (reading && now) json.field(info.name, *now - reading->time);
  });
  for_each_sensor("absent", [&](const SensorInfo& info, const SensorReading& reading) {
    if (!reading) json.field(info.name, name_of(reading.error()));
  });
}

void write_process(JsonWriter& json, const DeviceProcess& process) {
  json.field("pid", process.pid);
  json.field("foreign", process.is_foreign);
  json.text_or_null("user", process.user);
  json.text_or_null("command", process.command);
  json.field("memory_bytes", process.memory_bytes);
  json.field("busy_pct", process.busy_pct);
  json.text_or_null("container", process.container);
  json.text_or_null("pod", process.pod);
  json.text_or_null("slurm_job", process.slurm_job);
}

void write_score(JsonWriter& json, const DeviceHealth& health) {
  json.field("score", health.score);
  json.text_or_null("band", health.score ? band_of(*health.score) : "");
  json.object("score_parts", [&] {
    json.field("temperature", health.parts.temperature);
    json.field("errors", health.parts.errors);
    json.field("throttling", health.parts.throttling);
    json.field("memory", health.parts.memory);
    json.field("power", health.parts.power);
  });
}

}  // namespace

void write_errors(JsonWriter& json, std::string_view key, const std::vector<Error>& errors) {
  json.objects(key, errors, [&](const Error& error) {
    json.field("message", error.message);
    json.text_or_null("fix", error.fix);
  });
}

HealthStatus MachineHealth::status() const {
  std::optional<HealthStatus> worst;
  if (!failures.empty()) worst = HealthStatus::error;
  for (const DeviceHealth& device : devices) {
    if (device.status != HealthStatus::unknown) worst = std::max(worst.value_or(device.status), device.status);
  }
  return worst.value_or(is_saved_log ? HealthStatus::healthy : HealthStatus::unknown);
}

void write_device_fields(JsonWriter& json, const DeviceSnapshot& device, const DeviceHealth& health,
                         std::optional<Time> now) {
  write_identity(json, device.identity);
  json.field("state", name_of(device.state));
  json.text_or_null("trouble", device.trouble.message);
  json.field("status", name_of(health.status));
  write_score(json, health);
  json.objects("findings", health.findings, [&](const HealthFinding& finding) {
    json.field("cause", finding.cause);
    json.field("status", name_of(finding.status));
    json.field("summary", finding.summary);
    json.array("evidence", [&] {
      for (const std::string& line : finding.evidence) json.value(line);
    });
    json.field("action", finding.action);
    json.field("count", finding.count);
    json.field("expires_in_us", now && finding.expires ? std::optional{*finding.expires - *now} : std::nullopt);
  });
  write_readings(json, device.readings, now);
  json.field("discarded_readings", device.discarded_readings);
  json.objects("processes", device.processes, [&](const DeviceProcess& process) { write_process(json, process); });
}

std::string machine_json(const MachineHealth& health) {
  const auto now = health.is_saved_log ? std::nullopt : std::optional{health.machine.time};
  std::string out;
  JsonWriter json{out, JsonWriter::Layout::indented};
  json.object([&] {
    json.field("status", name_of(health.status()));
    json.array("devices", [&] {
      for (std::size_t at = 0; at < health.devices.size(); ++at) {
        json.object([&] { write_device_fields(json, health.machine.devices[at], health.devices[at], now); });
      }
    });
    write_errors(json, "failures", health.failures);
    write_errors(json, "notices", health.machine.notices);
  });
  return out + "\n";
}

}  // namespace warpglass
