#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/health_report.hpp"

namespace warpglass {
namespace {

std::string cell(Sensor sensor, std::optional<double> value) {
  return value ? format_reading(sensor, *value) : std::string(kNotAvailable);
}

// "412 / 700 W"
std::string beside_limit(const SensorReadings& readings, Sensor sensor, Sensor limit) {
  std::string value = cell(sensor, readings.value(sensor));
  if (!readings[limit]) return value;
  const std::string most = cell(limit, readings.value(limit));
  if (const std::string unit = most.substr(most.find(' ')); value.ends_with(unit))
    value.resize(value.size() - unit.size());
  return value + " / " + most;
}

std::string link_of(const SensorReadings& readings) {
  const auto generation = readings.value(Sensor::pcie_generation);
  const auto width = readings.value(Sensor::pcie_width);
  return generation && width ? fmt::format("gen{} x{}", *generation, *width) : std::string(kNotAvailable);
}

std::string status_of(const DeviceSnapshot& device, const DeviceHealth& health) {
  return std::string(health.status == HealthStatus::unknown && device.state == DeviceState::asleep
                         ? "asleep"
                         : name_of(health.status));
}

void add_processes(Page& page, const MachineSnapshot& machine) {
  TextTable table{{{"Device", TextColumn::text},
                   {"PID"},
                   {"User", TextColumn::text},
                   {"Busy"},
                   {"Memory"},
                   {"In", TextColumn::text},
                   {"Command", TextColumn::text}}};
  for (const DeviceSnapshot& device : machine.devices) {
    for (const DeviceProcess& process : device.processes) {
      table.rows.push_back({title_of(device.identity), std::to_string(process.pid), process.user,
                            cell(Sensor::busy, process.busy_pct), cell(Sensor::memory_used, process.memory_bytes),
                            owner_of(process),
                            process.is_foreign ? "(in another PID namespace, or gone)" : process.command});
    }
  }
  if (table.rows.empty()) return;
  constexpr std::ptrdiff_t kOwner = 5;
  if (std::all_of(table.rows.begin(), table.rows.end(), [](const auto& row) { return row[kOwner].empty(); })) {
    table.columns.erase(table.columns.begin() + kOwner);
    for (auto& row : table.rows) row.erase(row.begin() + kOwner);
  }
  page.heading("Processes");
  page.table(std::move(table));
}

void add_sensors(Page& page, const DeviceSnapshot& device) {
  const DeviceIdentity& identity = device.identity;
  page.heading(title_of(identity) + ": " + identity.name);
  page.note(fmt::format("{}, driver {} {}", identity.uuid, identity.driver, identity.driver_version), Tone::faint);
  TextTable table{{{"Sensor", TextColumn::text}, {"Value"}, {"Source", TextColumn::text}}};
  for (const SensorInfo& info : kSensors) {
    const SensorReading& reading = device.readings[info.sensor];
    if (reading) {
      table.rows.push_back(
          {std::string(info.name), format_reading(info.sensor, reading->value), std::string(name_of(reading->origin))});
    } else if (device.state == DeviceState::active && reading.error() != Absent::unsupported &&
               reading.error() != Absent::on_parent) {
      table.rows.push_back({std::string(info.name), std::string(kNotAvailable), std::string(explain(reading.error()))});
    }
  }
  if (!table.rows.empty()) page.table(std::move(table));
}

void add_error(Page& page, std::string_view label, const Error& error, Tone tone) {
  page.labelled(label, error.message, tone);
  if (!error.fix.empty()) page.labelled("Fix", error.fix);
}

void add_troubles(Page& page, const MachineHealth& health) {
  page.gap();
  for (const Error& failure : health.failures) add_error(page, "Error", failure, Tone::warning);
  for (const DeviceSnapshot& device : health.machine.devices) {
    if (device.state == DeviceState::unreachable && !device.trouble.fix.empty())
      add_error(page, title_of(device.identity), device.trouble, Tone::plain);
  }
}

void add_finding(Page& page, const DeviceIdentity& device, const HealthFinding& finding, std::optional<Time> now) {
  const bool is_fault = finding.status != HealthStatus::healthy;
  page.gap();
  page.paragraph(
      fmt::format("{}, {}: {}.", title_of(device), is_fault ? name_of(finding.status) : "note", finding.summary),
      is_fault ? Tone::warning : Tone::strong);
  for (const std::string& line : finding.evidence)
    page.labelled(&line == &finding.evidence.front() ? "Evidence" : "", line);
  page.labelled("Do", finding.action);
  if (now && finding.expires) page.labelled("Expires", "in " + format_duration(*finding.expires - *now));
}

bool has_only_the_cpu(const MachineSnapshot& machine) {
  return machine.devices.size() == 1 && machine.devices.front().identity.kind == DeviceKind::cpu;
}

std::string headline(const MachineHealth& health) {
  if (health.devices.empty() && health.failures.empty()) {
    return health.is_saved_log ? "The log tells of no GPU fault." : "No device was found.";
  }
  std::vector<std::string> counts;
  for (auto status = index_of(HealthStatus::offline) + 1; status-- > 0;) {
    const auto count = std::count_if(health.devices.begin(), health.devices.end(),
                                     [&](const DeviceHealth& one) { return index_of(one.status) == status; });
    if (count > 0) counts.push_back(fmt::format("{} {}", count, name_of(static_cast<HealthStatus>(status))));
  }
  return fmt::format("Status: {}. {}{}{}.{}", name_of(health.status()),
                     count_of(std::ssize(health.devices), "device", "devices"), counts.empty() ? "" : ": ",
                     joined(counts, ", "), has_only_the_cpu(health.machine) ? " No GPU was found." : "");
}

std::string finished(Page& page) {
  std::string text = page.take();
  if (text.ends_with("\n\n")) text.pop_back();
  return text;
}

}  // namespace

std::string owner_of(const DeviceProcess& process) {
  constexpr std::size_t kShortId = 12;
  if (!process.slurm_job.empty()) return "job " + process.slurm_job;
  if (!process.pod.empty()) return "pod " + process.pod.substr(0, process.pod.find('-'));
  return process.container.empty() ? "" : "container " + process.container.substr(0, kShortId);
}

std::string devices_text(const MachineHealth& health, bool all_sensors, const TextOptions& options) {
  Page page{options};
  TextTable table{{{"Device", TextColumn::text},
                   {"Name", TextColumn::text},
                   {"Health", TextColumn::text},
                   {"Busy"},
                   {"Memory"},
                   {"Temp"},
                   {"Power"},
                   {"Clock", TextColumn::extra},
                   {"PCIe", TextColumn::extra},
                   {"Address", TextColumn::extra}}};
  bool has_findings = false;
  for (std::size_t at = 0; at < health.devices.size(); ++at) {
    const DeviceSnapshot& device = health.machine.devices[at];
    const SensorReadings& readings = device.readings;
    const Sensor degrees = readings[Sensor::temperature] ? Sensor::temperature : Sensor::hotspot_temperature;
    table.rows.push_back(
        {title_of(device.identity), device.identity.name, status_of(device, health.devices[at]),
         cell(Sensor::busy, readings.value(Sensor::busy)),
         beside_limit(readings, Sensor::memory_used, Sensor::memory_total), cell(degrees, readings.value(degrees)),
         beside_limit(readings, Sensor::power, Sensor::power_limit),
         cell(Sensor::sm_clock, readings.value(Sensor::sm_clock)), link_of(readings), device.identity.pci_address});
    has_findings |= health.devices[at].status >= HealthStatus::warning;
  }
  table.rows.empty() ? page.paragraph("No device was found. See warpglass doctor.") : page.table(std::move(table));
  add_processes(page, health.machine);
  for (const DeviceSnapshot& device : health.machine.devices) {
    if (all_sensors) add_sensors(page, device);
  }
  add_troubles(page, health);
  if (has_only_the_cpu(health.machine)) page.paragraph("No GPU was found. If there is one: warpglass doctor");
  if (has_findings) page.paragraph("For the causes and what to do: warpglass health");
  return finished(page);
}

std::string health_text(const MachineHealth& health, const TextOptions& options) {
  Page page{options};
  page.paragraph(headline(health), health.status() >= HealthStatus::warning ? Tone::warning : Tone::strong);
  TextTable table{{{"Device", TextColumn::text},
                   {"Name", TextColumn::text},
                   {"Status", TextColumn::text},
                   {"Score"},
                   {"", TextColumn::text}}};
  for (std::size_t at = 0; at < health.devices.size(); ++at) {
    const DeviceSnapshot& device = health.machine.devices[at];
    const auto score = health.devices[at].score;
    const bool is_known_by_uuid = health.is_saved_log && device.identity.uuid.starts_with("GPU-");
    table.rows.push_back({title_of(device.identity), is_known_by_uuid ? device.identity.uuid : device.identity.name,
                          status_of(device, health.devices[at]),
                          score ? fmt::format("{:.2f}", *score) : std::string(kNotAvailable),
                          score ? std::string(band_of(*score)) : ""});
  }
  page.gap();
  if (!table.rows.empty()) page.table(std::move(table));
  for (std::size_t at = 0; at < health.devices.size(); ++at) {
    const DeviceSnapshot& device = health.machine.devices[at];
    // An instance that answers has its board's findings.
    if (device.identity.kind == DeviceKind::mig_instance && device.state == DeviceState::active) continue;
    for (const HealthFinding& finding : health.devices[at].findings) {
      add_finding(page, device.identity, finding,
                  health.is_saved_log ? std::nullopt : std::optional{health.machine.time});
    }
  }
  add_troubles(page, health);
  for (const Error& notice : health.machine.notices) add_error(page, "Note", notice, Tone::plain);
  return finished(page);
}

}  // namespace warpglass
