#pragma once

#include <optional>

#include "base/result.hpp"

namespace warpglass::service {

// Of the pools of all GPUs together.
struct GpuMemory {
  int first_device = 0;
  std::size_t used_bytes = 0;
  std::size_t total_bytes = 0;
  std::size_t pinned_bytes = 0;
  std::size_t free_blocks = 0;
};

// Makes each GPU's context, so that no request waits for one.
Status start_gpus();
// Empty unless they were started. It never calls the driver.
std::optional<GpuMemory> gpu_memory();
void free_spare_gpu_memory();

}  // namespace warpglass::service
