#pragma once

// Where a transform runs, and how its caller follows it. Any number of transforms may run at once.

#include <cstddef>
#include <functional>
#include <string>

#include "gpu/placement.hpp"

namespace warpglass::dsp {

using Device = gpu::Choice;

struct Execution {
  // `automatic` takes the faster for the size, and the CPU when CUDA fails. `cuda` is an error without a GPU.
  Device device = Device::automatic;
  std::size_t threads = 0;  // 0 is one for each core
  // Gets the share that is done, rising to 1, from any thread but one call at a time. It is called often, so it should
  // be quick. Returning false cancels the transform, which then fails with kCancelled.
  std::function<bool(double)> progress;
};

inline constexpr const char* kCancelled = "cancelled";

// How a result was made.
struct Ran {
  Device device = Device::cpu;  // never `automatic`
  std::string notice;           // for the user: why `automatic` fell back to the CPU
};

}  // namespace warpglass::dsp
