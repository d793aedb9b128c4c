#include "cli/top/readouts.hpp"

#include <fmt/core.h>

#include "cli/top/widgets.hpp"
#include "report/page.hpp"

namespace warpglass::top {
namespace {

constexpr double kBusyPct = 80;
constexpr double kMostlyEmptyPct = 20;
constexpr unsigned kHarmfulThrottling =
    kThrottledByHardware | kThrottledForHeat | kThrottledByHardwareForHeat | kThrottledByPowerBrake;

struct Notation {
  double per_unit = 1;
  int decimals = 0;
  std::string_view unit;

  std::string operator()(double value) const { return fmt::format("{:.{}f}", value / per_unit, decimals); }
};

Notation notation_for(Sensor sensor, double largest) {
  const std::string_view unit = info_of(sensor).unit;
  if (unit != "B") return {.unit = unit};
  if (largest < 0x1p30) return {0x1p20, 0, "MiB"};
  return {0x1p30, largest < 100 * 0x1p30 ? 1 : 0, "GiB"};
}

std::optional<Line> throttling(const SensorReadings& readings) {
  const auto bits = static_cast<unsigned>(readings.value(Sensor::throttle_reasons).value_or(0));
  if (const unsigned harmful = bits & kHarmfulThrottling) {
    return Line{{format_reading(Sensor::throttle_reasons, harmful), {Ink::warning}}};
  }
  return (bits & kThrottledByPowerCap) != 0 ? std::optional{plain("at its power cap")} : std::nullopt;
}

std::optional<Line> link(const DeviceSnapshot& device) {
  const auto generation = device.readings.value(Sensor::pcie_generation);
  const auto lanes = device.readings.value(Sensor::pcie_width);
  if (!generation || !lanes || device.identity.is_integrated) return std::nullopt;
  const double best_generation = device.readings.value(Sensor::pcie_generation_max).value_or(*generation);
  const double most_lanes = device.readings.value(Sensor::pcie_width_max).value_or(*lanes);
  const Line line = faint("PCIe ") + plain(fmt::format("{:.0f} x{:.0f}", *generation, *lanes));
  if (best_generation == *generation && most_lanes == *lanes) return line;
  return line + faint(fmt::format(" of {:.0f} x{:.0f}", best_generation, most_lanes));
}

}  // namespace

Line readout(const SensorReadings& readings, Sensor sensor, std::optional<Sensor> limit, bool tight) {
  const auto value = readings.value(sensor);
  if (!value) return faint(fmt::format("{:>4}", kNotAvailable));
  if (info_of(sensor).unit == "%") return plain(fmt::format("{:3.0f}%", *value));
  const auto most = limit ? readings.value(*limit) : std::nullopt;
  const Notation notation = notation_for(sensor, most.value_or(*value));
  if (!most) return plain(notation(*value)) + faint(fmt::format(" {}", notation.unit));
  const std::string most_text = notation(*most);
  return plain(fmt::format("{:>{}}", notation(*value), most_text.size())) +
         faint(fmt::format("{}{} {}", tight ? "/" : " / ", most_text, notation.unit));
}

std::optional<double> full_scale(const SensorReadings& readings, const Plot& plot) {
  return plot.limit ? readings.value(*plot.limit) : 100;
}

std::string reason_for(Absent reason, const Model& model) {
  return std::string(model.replay ? "not recorded" : explain(reason));
}

Ink ink_of(HealthStatus status) {
  if (is_unfit(status)) return Ink::critical;
  return status == HealthStatus::warning ? Ink::warning : status == HealthStatus::healthy ? Ink::good : Ink::faint;
}

Line health_word(const DeviceSnapshot& device, const DeviceHealth& health) {
  const bool state_says_more = device.state == DeviceState::stale || device.state == DeviceState::lost ||
                               (device.state == DeviceState::asleep && health.status < HealthStatus::warning);
  const std::string_view word = state_says_more ? name_of(device.state) : name_of(health.status);
  return {{fmt::format("{:8}", word), {ink_of(health.status), health.status >= HealthStatus::warning}}};
}

std::vector<Line> remarks_on(const DeviceSnapshot& device) {
  const SensorReadings& readings = device.readings;
  std::vector<Line> remarks;
  if (auto line = throttling(readings)) remarks.push_back(std::move(*line));
  if (readings.value(Sensor::busy) >= kBusyPct && readings.value(Sensor::sm_active).value_or(100) < kMostlyEmptyPct) {
    remarks.push_back({{"busy, but its SMs are mostly empty", {Ink::accent}}});
  }
  if (readings[Sensor::sm_clock]) remarks.push_back(readout(readings, Sensor::sm_clock, Sensor::sm_clock_max, false));
  if (auto line = link(device)) remarks.push_back(std::move(*line));
  constexpr auto kExtras = std::to_array<std::pair<Sensor, const char*>>({{Sensor::thermal_margin, "thermal margin "},
                                                                          {Sensor::pcie_received, "in "},
                                                                          {Sensor::pcie_sent, "out "},
                                                                          {Sensor::fan, "fan "},
                                                                          {Sensor::hotspot_temperature, "hotspot "},
                                                                          {Sensor::encoder_busy, "encoder "},
                                                                          {Sensor::decoder_busy, "decoder "},
                                                                          {Sensor::load_average, "load "}});
  for (const auto& [sensor, label] : kExtras) {
    const double value = readings.value(sensor).value_or(0);
    if (value > 0) remarks.push_back(faint(label) + plain(format_reading(sensor, value)));
  }
  return remarks;
}

}  // namespace warpglass::top
