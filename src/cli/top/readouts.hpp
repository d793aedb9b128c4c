#pragma once

// A device's readings and health as short pieces of text.

#include "cli/top/model.hpp"

namespace warpglass::top {

// "92%", "412 / 700 W", "61.2 / 79.6 GiB" or "n/a". Its width does not change with the value. `tight` drops the
// spaces around the stroke.
Line readout(const SensorReadings& readings, Sensor sensor, std::optional<Sensor> limit, bool tight);
// What a full bar stands for: 100 %, or the limit when the device gives one.
std::optional<double> full_scale(const SensorReadings& readings, const Plot& plot);
std::string reason_for(Absent reason, const Model& model);

Ink ink_of(HealthStatus status);
// The status or, where that says more, the state: "asleep", "stale", "lost".
Line health_word(const DeviceSnapshot& device, const DeviceHealth& health);
// What else is worth knowing, the most important first.
std::vector<Line> remarks_on(const DeviceSnapshot& device);

}  // namespace warpglass::top
