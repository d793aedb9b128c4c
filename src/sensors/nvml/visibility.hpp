#pragma once

#include "sensors/nvml/gpu.hpp"

namespace warpglass {

// Those that CUDA_VISIBLE_DEVICES allows, which NVML itself ignores.
std::vector<Gpu> visible_gpus(const std::vector<Gpu>& all);

}  // namespace warpglass
