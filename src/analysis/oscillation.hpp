#pragma once

#include "model/reader.hpp"

namespace warpglass {

// A reading that keeps going up and down at one rate.
struct Oscillation {
  double frequency_hz = 0;
  double low = 0;  // the usual bottom and top of a cycle
  double high = 0;
  double cycles = 0;
  TimeRange example;  // a few of them

  Duration period() const { return Duration{static_cast<std::int64_t>(1e9 / frequency_hz)}; }
};

// Empty when the device's power was not read, or does not repeat itself.
Result<std::optional<Oscillation>> find_power_oscillation(const Reader& reader, DeviceId device, TimeRange range);

}  // namespace warpglass
