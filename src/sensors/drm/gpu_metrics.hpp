#pragma once

#include "sensors/backend.hpp"

namespace warpglass::drm {

struct GpuMetrics {
  SensorValues values;
  std::optional<std::uint64_t> throttlers;  // the bits that mean the same on every chip
};

// Decodes amdgpu's binary table. Nothing comes of a version that we do not know, or of a table that is cut short.
GpuMetrics decode_gpu_metrics(std::string_view table);

// As `throttle_reasons`. RDNA 3 and 4 always claim to be throttled for the hotspot, so that one is believed only near
// the limit.
double throttle_reasons_from(std::uint64_t throttlers, std::optional<double> thermal_margin_degrees);

}  // namespace warpglass::drm
