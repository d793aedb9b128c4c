#include "model/sensor_table.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

constexpr bool covers_enum_in_order() {
  for (std::size_t index = 0; index < kSensors.size(); ++index) {
    if (static_cast<std::size_t>(kSensors[index].sensor) != index) return false;
  }
  return kSensors.back().sensor == Sensor::cpu;
}
static_assert(covers_enum_in_order());

// Units of the chip are read a little apart, so sound samples pass their bounds by a few points.
constexpr double kSlackPoints = 10;

std::string throttle_text(unsigned bits) {
  std::vector<std::string> reasons;
  for (std::size_t bit = 0; bit < kThrottleReasons.size(); ++bit) {
    if (bits >> bit & 1U) reasons.emplace_back(kThrottleReasons[bit]);
  }
  return reasons.empty() ? "nothing" : joined(reasons, ", ");
}

}  // namespace

BaseUnit in_base_unit(Sensor sensor) {
  const SensorInfo& info = info_of(sensor);
  const std::string stem{info.name.substr(0, info.name.rfind('_'))};
  if (info.unit == "%") return {stem + "_ratio", 0.01};
  if (info.unit == "MHz") return {stem + "_hertz", 1e6};
  if (info.unit == "Hz") return {stem + "_counted_hertz", 1};
  return {std::string(info.name), 1};
}

std::string format_reading(Sensor sensor, double value) {
  const SensorInfo& info = info_of(sensor);
  if (info.kind == SeriesKind::mask) return throttle_text(static_cast<unsigned>(std::llround(value)));
  if (info.unit == "B") return format_bytes(std::llround(value));
  if (info.unit == "B/s" || info.unit == "J" || info.unit == "Hz") return format_si(value, info.unit);
  const int decimals = info.unit == "V" ? 3 : (std::abs(value) < 10 && value != std::round(value) ? 1 : 0);
  return fmt::format("{:.{}f}{}{}", value, decimals, info.unit.empty() || info.unit == "%" ? "" : " ", info.unit);
}

std::optional<Sensor> sensor_named(std::string_view name) {
  for (const SensorInfo& info : kSensors) {
    if (info.name == name) return info.sensor;
  }
  return std::nullopt;
}

bool is_possible(const SensorValues& values) {
  for (const Sensor share : {Sensor::sm_active, Sensor::tensor_active, Sensor::warp_occupancy, Sensor::issue_active,
                             Sensor::dram_read, Sensor::dram_write, Sensor::dram, Sensor::busy, Sensor::memory_busy}) {
    if (const double value = values[share].value_or(0); value < 0 || value > 100 + kSlackPoints) return false;
  }
  const double active = values[Sensor::sm_active].value_or(100);
  return values[Sensor::warp_occupancy].value_or(0) <= active + kSlackPoints &&
         values[Sensor::tensor_active].value_or(0) <= active + kSlackPoints;
}

}  // namespace warpglass
