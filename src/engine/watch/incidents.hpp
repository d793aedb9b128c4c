#pragma once

#include <map>
#include <set>

#include "analysis/health/health.hpp"
#include "base/wall_clock.hpp"
#include "rules/rule.hpp"

namespace warpglass {

// A rule about one device: its sensors, its identity and its health.
Result<rules::Rule> parse_alert(std::string_view text);

// A warning for each sensor that an alert names and that no device has, since the alert would keep quiet about it.
std::vector<Error> blind_alerts(std::span<const rules::Rule> alerts, const MachineSnapshot& machine);

// Something that is worth a recording and a call.
struct Incident {
  ClockPair when;
  DeviceIdentity device;
  std::string cause;  // a finding's, such as "xid-79", or "alert"
  std::string rule;   // of an alert
  std::string summary;
  std::string action;
};

struct FaultCount {
  std::int64_t total = 0;
  Time last_time;
  std::int64_t last_repeats = 0;  // of the latest event
};
using FaultCounts = std::map<std::pair<FaultKind, std::int64_t>, FaultCount>;

struct DeviceAlarms {
  FaultCounts faults;
  std::vector<bool> is_firing;  // for each alert
};

// Tells what is new in each snapshot: a fault, a finding that makes a device unfit, an alert that fires.
class IncidentFinder {
 public:
  // The same cause on the same device is not an incident again for so long.
  static constexpr Duration kQuietTime = std::chrono::minutes{5};
  static constexpr std::size_t kMostFaultCodes = 64;

  explicit IncidentFinder(std::vector<rules::Rule> alerts) : alerts_(std::move(alerts)) {}

  std::vector<Incident> find(ClockPair clocks, const MachineSnapshot& machine, std::span<const DeviceHealth> health);
  DeviceAlarms alarms_of(const DeviceIdentity& device) const;

 private:
  struct Past {
    FaultCounts faults;
    std::set<std::string> unfit_causes;
    std::vector<rules::Trigger> triggers;
    std::map<std::string, Time> quiet_until;
  };

  void add_findings(const DeviceHealth& health, Past& past, std::vector<Incident>& found) const;
  void add_faults(const DeviceSnapshot& device, const DeviceHealth& health, Past& past,
                  std::vector<Incident>& found) const;
  void add_alerts(Time time, const DeviceSnapshot& device, const DeviceHealth& health, Past& past,
                  std::vector<Incident>& found) const;

  std::vector<rules::Rule> alerts_;
  std::optional<Time> started_;
  std::map<std::string, Past> devices_;
};

}  // namespace warpglass
