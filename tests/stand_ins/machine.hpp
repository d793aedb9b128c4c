#pragma once

// The machine that the stand-ins pretend to be, as the variables in README.md describe it.

#include <string>
#include <string_view>
#include <vector>

#define STAND_IN_EXPORT extern "C" [[gnu::visibility("default")]]

namespace warpglass::stand_in {

inline constexpr int kMostGpus = 9;
inline constexpr int kNoGpu = -1;

bool is_on(const char* variable);
int gpu_count();
std::string uuid_of(int gpu);
// NVML's index for each of CUDA's ordinals.
std::vector<int> cuda_gpus();

// The code that STAND_IN_FAIL gives this call, or 0. Never returns for one that is to hang.
int fault(std::string_view call, int gpu = kNoGpu);

}  // namespace warpglass::stand_in
