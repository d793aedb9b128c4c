#pragma once

#include "sensors/cuda_driver.hpp"

namespace warpglass {

// Those of the devices that CUDA shows this process, by ordinal. It starts CUDA.
inline Result<std::vector<std::string>> uuids_in_cuda() {
  auto driver = start_cuda_driver();
  if (!driver) return driver.error();
  return std::move(driver->uuids);
}

}  // namespace warpglass
