#include "model/sensor_table.hpp"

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

}  // namespace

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
