#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

namespace warpglass {

struct CudaDriver {
  int version = 0;
  // Of the devices that CUDA shows this process, by ordinal. Each starts with "GPU-", a MIG instance's too.
  std::vector<std::string> uuids;
};

// Loads and initialises libcuda. It makes no context, so it takes no GPU memory.
Result<CudaDriver> start_cuda_driver();

}  // namespace warpglass
