#pragma once

#include "analysis/health/health.hpp"

namespace warpglass {

// The value for CUDA_VISIBLE_DEVICES that names the healthiest, least loaded GPUs, the best first. They are NVIDIA's,
// or else AMD's. `allowed` is that variable's present value, which limits the choice. Fails when too few are fit.
Result<std::string> pick_devices(const MachineSnapshot& machine, const std::vector<DeviceHealth>& health,
                                 std::size_t count, const std::optional<std::string>& allowed);

}  // namespace warpglass
