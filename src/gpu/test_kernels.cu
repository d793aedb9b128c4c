#include "gpu/kernel.cuh"
#include "gpu/test_kernels.hpp"

namespace warpglass::gpu {

// Needs an int of shared memory for each warp.
WARPGLASS_KERNEL(test_sum, SumJob, 256) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  int sum = index < job.count ? job.values[index] : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  int* warp_sums = dynamic_shared<int>();
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) sum += warp_sums[warp];
  atomicAdd(job.total, sum);
}

}  // namespace warpglass::gpu
