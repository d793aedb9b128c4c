#pragma once

#include <span>

#include "sensors/backend.hpp"

namespace warpglass::nvml {

struct Gauge {
  Sensor sensor;
  Duration period;
  Answer (*read)(const Gpu&);
};

// The sensors that need nothing remembered between readings, the cheapest first.
std::span<const Gauge> gauges();

Answer read_field(const Gpu& gpu, Field field, unsigned scope = 0);
// From the first version of the call when the driver lacks the second. Its `used` then includes the reserve.
Expected<Memory, Absent> read_memory(const Gpu& gpu);

}  // namespace warpglass::nvml
