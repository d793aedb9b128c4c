#pragma once

#include "signal/backend.hpp"

namespace warpglass::dsp::cuda {

inline Status copy_from_gpu(int /*gpu*/, const std::byte* /*address*/, std::span<std::byte> /*into*/) {
  return Error{"this build of warpglass has no CUDA"};
}

}  // namespace warpglass::dsp::cuda
