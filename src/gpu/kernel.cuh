#pragma once

// What each .cu file includes. It holds device code only, which nvcc compiles to PTX for the product, and the host's
// compiler to functions for tests/emulated_gpu, whose device_code.hpp takes the place of what follows.

#include "gpu/portable.hpp"

#ifdef __CUDACC__

// Begins a kernel, whose one argument is the struct `job`. Its name must be unique in the whole tree.
#define WARPGLASS_KERNEL(name, Job, most_threads) \
  extern "C" __global__ void __launch_bounds__(most_threads) name(const __grid_constant__ Job job)

namespace warpglass::gpu {

// The `shared_bytes` of the launch.
template <class T>
__device__ __forceinline__ T* dynamic_shared() {
  extern __shared__ __align__(16) unsigned char dynamic_shared_bytes[];
  return reinterpret_cast<T*>(dynamic_shared_bytes);
}

}  // namespace warpglass::gpu

#endif
