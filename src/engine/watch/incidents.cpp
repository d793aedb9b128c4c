#include "engine/watch/incidents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/health/fault_cause.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

// A rule's fields are these, and then the sensors.
enum class Trait : std::uint8_t { index, name, uuid, vendor, kind, status, score, memory_used_pct, processes, count };

constexpr auto kVendorNames = enum_names(Vendor{});
constexpr auto kKindNames = enum_names(DeviceKind{});
constexpr auto kStatusNames = enum_names(HealthStatus{});

const std::vector<rules::Field>& vocabulary() {
  static const auto fields = [] {
    std::vector<rules::Field> all{{"index"},
                                  {"name", "", true},
                                  {"uuid", "", true},
                                  {"vendor", "", true, kVendorNames},
                                  {"kind", "", true, kKindNames},
                                  {"status", "", true, kStatusNames},
                                  {"score"},
                                  {"memory_used_pct", "%"},
                                  {"processes"}};
    for (const SensorInfo& info : kSensors) all.push_back({info.name, info.unit});
    return all;
  }();
  return fields;
}

std::optional<Sensor> sensor_of(std::size_t field) {
  if (field < index_of(Trait::count)) return std::nullopt;
  return kSensors[field - index_of(Trait::count)].sensor;
}

std::optional<double> memory_used_pct(const SensorReadings& readings) {
  const auto used = readings.value(Sensor::memory_used);
  const auto total = readings.value(Sensor::memory_total);
  return used && total ? std::optional{100 * *used / *total} : std::nullopt;
}

rules::Value value_of(std::size_t field, const DeviceSnapshot& device, const DeviceHealth& health) {
  const auto known = [](std::optional<double> number) { return number ? rules::Value{*number} : rules::Value{}; };
  if (const auto sensor = sensor_of(field)) return known(device.readings.value(*sensor));
  switch (static_cast<Trait>(field)) {
    // clang-format off
    case Trait::index:  return static_cast<double>(device.identity.index);
    case Trait::name:   return std::string_view{device.identity.name};
    case Trait::uuid:   return std::string_view{device.identity.uuid};
    case Trait::vendor: return name_of(device.identity.vendor);
    case Trait::kind:   return name_of(device.identity.kind);
    case Trait::status: return name_of(health.status);
    case Trait::score:  return known(health.score);
    case Trait::memory_used_pct: return known(memory_used_pct(device.readings));
    default:            return device.state == DeviceState::active ? static_cast<double>(device.processes.size()) : rules::Value{};
      // clang-format on
  }
}

// A limit that was chosen for GPUs would be a false alarm on the CPU.
bool applies(const rules::Rule& rule, const DeviceIdentity& device) {
  return device.kind != DeviceKind::cpu ||
         std::count(rule.fields.begin(), rule.fields.end(), index_of(Trait::kind)) > 0;
}

std::string alert_summary(const rules::Rule& rule, const DeviceSnapshot& device) {
  std::vector<std::string> readings;
  for (const std::size_t field : rule.fields) {
    const auto sensor = sensor_of(field);
    if (const auto value = sensor ? device.readings.value(*sensor) : std::nullopt)
      readings.push_back(fmt::format("{} is {}", info_of(*sensor).name, format_reading(*sensor, *value)));
  }
  return readings.empty() ? rule.text : fmt::format("{} ({})", rule.text, joined(readings, ", "));
}

// An event that repeats moves to a later time, so the one counted last is then no longer in the list.
std::int64_t repeats_not_counted(const FaultEvent& fault, const FaultCount& counted, std::span<const FaultEvent> all) {
  const bool is_another = std::any_of(all.begin(), all.end(), [&](const FaultEvent& other) {
    return other.kind == fault.kind && other.code == fault.code && other.time == counted.last_time;
  });
  return is_another || fault.count <= counted.last_repeats ? fault.count : fault.count - counted.last_repeats;
}

}  // namespace

Result<rules::Rule> parse_alert(std::string_view text) { return rules::parse_rule(text, vocabulary()); }

std::vector<Error> blind_alerts(std::span<const rules::Rule> alerts, const MachineSnapshot& machine) {
  std::vector<Error> warnings;
  for (const rules::Rule& rule : alerts) {
    for (const std::size_t field : rule.fields) {
      const auto sensor = sensor_of(field);
      // One that is not being read just now may have it.
      const auto may_have_it = [&](const DeviceSnapshot& device) {
        return applies(rule, device.identity) && (device.state != DeviceState::active || device.readings[*sensor]);
      };
      if (!sensor || std::any_of(machine.devices.begin(), machine.devices.end(), may_have_it)) continue;
      warnings.push_back(
          {fmt::format("the alert '{}' names {}, which no GPU here gives", rule.text, info_of(*sensor).name),
           "see warpglass devices --all for the sensors that there are"});
    }
  }
  return warnings;
}

void IncidentFinder::add_findings(const DeviceHealth& health, Past& past, std::vector<Incident>& found) const {
  const std::set<std::string> earlier = std::exchange(past.unfit_causes, {});
  for (const HealthFinding& finding : health.findings) {
    if (!is_unfit(finding.status) || !past.unfit_causes.insert(finding.cause).second) continue;
    if (!earlier.contains(finding.cause))
      found.push_back({.cause = finding.cause, .summary = finding.summary, .action = finding.action});
  }
}

void IncidentFinder::add_faults(const DeviceSnapshot& device, const DeviceHealth& health, Past& past,
                                std::vector<Incident>& found) const {
  for (const FaultEvent& fault : device.faults) {
    if (past.faults.size() >= kMostFaultCodes && !past.faults.contains({fault.kind, fault.code})) continue;
    FaultCount& counted = past.faults[{fault.kind, fault.code}];
    if (counted.total > 0 && fault.time <= counted.last_time) continue;
    counted = {counted.total + repeats_not_counted(fault, counted, device.faults), fault.time, fault.count};
    // The kernel's log also holds faults from before we started.
    if (fault.time < started_) continue;
    const std::string cause = health::cause_of(fault);
    const auto finding = std::find_if(health.findings.begin(), health.findings.end(),
                                      [&](const HealthFinding& each) { return each.cause == cause; });
    const bool is_explained = finding != health.findings.end();
    found.push_back({.cause = cause,
                     .summary = is_explained ? finding->summary : cause + ": " + fault.text,
                     .action = is_explained ? finding->action : ""});
  }
}

void IncidentFinder::add_alerts(Time time, const DeviceSnapshot& device, const DeviceHealth& health, Past& past,
                                std::vector<Incident>& found) const {
  const auto facts = [&](std::size_t field) { return value_of(field, device, health); };
  for (std::size_t at = 0; at < alerts_.size(); ++at) {
    const rules::Rule& rule = alerts_[at];
    if (at == past.triggers.size()) past.triggers.emplace_back(rule.hold);
    if (applies(rule, device.identity) && past.triggers[at].fires(time, rule.truth(facts)))
      found.push_back({.cause = "alert", .rule = rule.text, .summary = alert_summary(rule, device)});
  }
}

std::vector<Incident> IncidentFinder::find(ClockPair clocks, const MachineSnapshot& machine,
                                           std::span<const DeviceHealth> health) {
  if (!started_) started_ = clocks.time;
  std::vector<Incident> incidents;
  for (std::size_t at = 0; at < machine.devices.size(); ++at) {
    const DeviceSnapshot& device = machine.devices[at];
    Past& past = devices_[device.identity.uuid];
    std::erase_if(past.quiet_until, [&](const auto& entry) { return entry.second <= clocks.time; });
    std::vector<Incident> found;
    add_findings(health[at], past, found);
    add_faults(device, health[at], past, found);
    add_alerts(clocks.time, device, health[at], past, found);
    for (Incident& incident : found) {
      if (!past.quiet_until.emplace(incident.cause + incident.rule, clocks.time + kQuietTime).second) continue;
      incident.when = clocks;
      incident.device = device.identity;
      incidents.push_back(std::move(incident));
    }
  }
  return incidents;
}

DeviceAlarms IncidentFinder::alarms_of(const DeviceIdentity& device) const {
  const Past& past = devices_.at(device.uuid);
  DeviceAlarms alarms{past.faults};
  for (const rules::Trigger& trigger : past.triggers) alarms.is_firing.push_back(trigger.is_firing());
  return alarms;
}

}  // namespace warpglass
