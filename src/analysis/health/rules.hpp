#pragma once

#include "analysis/health/health.hpp"
#include "analysis/health/history.hpp"

namespace warpglass::health {

// The part of the score that a finding costs.
enum class Area : std::uint8_t { none, temperature, errors, throttling };

struct Symptom {
  HealthFinding finding;
  Area area{};
  Duration must_last{};  // before it is reported
};
using Symptoms = std::vector<Symptom>;

struct Facts {
  const DeviceSnapshot& device;
  const History& history;
  const MachineSnapshot& machine;

  std::optional<double> operator[](Sensor sensor) const { return device.readings.value(sensor); }
  bool is_cpu() const { return device.identity.kind == DeviceKind::cpu; }
  // "Temperature: 91 C" for each that has a value.
  std::vector<std::string> evidence(std::initializer_list<Sensor> sensors) const;
};

// Under this many degrees from the slowdown, a device is too hot.
inline constexpr double kLeastThermalMargin = 5;
// The reading, or else an estimate.
std::optional<double> thermal_margin_of(const Facts& facts);

// What to do, in the words that suit the device.
std::string reset_action(const DeviceIdentity& device);
std::string reboot_action();
std::string replace_action();
// From the driver's verdict, which is not 0.
std::string recovery_action(std::int64_t verdict, const DeviceIdentity& device);

// The device's state and its driver's reports.
void judge_faults(const Facts& facts, Symptoms& symptoms);
// Its memory, heat and links, also against its own past and its twins.
void judge_sensors(const Facts& facts, Symptoms& symptoms);

}  // namespace warpglass::health
