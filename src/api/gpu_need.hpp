#pragma once

#include "gpu/device.hpp"

namespace warpglass::api {

// For `guarded_after`, so that a missing GPU is not blamed on the input.
inline Status need_gpu_if(bool is_needed) {
  if (!is_needed) return {};
  const auto found = gpu::devices();
  if (found) return {};
  return Error{found.error().while_doing("cannot use CUDA").message, "choose auto or cpu"};
}

}  // namespace warpglass::api
