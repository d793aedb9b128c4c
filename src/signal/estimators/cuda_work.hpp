#pragma once

// What the estimators' CUDA paths share.

#include <optional>

#include "gpu/device.hpp"
#include "gpu/placement.hpp"
#include "signal/estimators/estimator_jobs.hpp"
#include "signal/estimators/matrix_view.hpp"
#include "signal/execution.hpp"

namespace warpglass::embedded {
std::string_view estimator_kernels_ptx();
}

namespace warpglass::dsp {

// Enough to fill each multiprocessor twice.
inline std::size_t blocks_to_fill(const gpu::Device& device) {
  return 32 * static_cast<std::size_t>(device.properties().sm_count);
}

// Of bytes that are not pinned, from or to the host.
inline constexpr double kPageableBytesPerSecond = 10e9;
// Of a few small copies and launches, and the wait for them.
inline constexpr double kRoundTripSeconds = 40e-6;

Result<estimator_jobs::DeviceMatrix> upload_matrix(gpu::Stream& stream, const MatrixView& matrix);

// An estimator iterates on one device. Jobs take the devices in turn.
const gpu::Device& next_device(std::span<const gpu::Device> devices);

// Runs `solve` where `execution` says, with a device or with null for the CPU.
template <class Solution>
Result<Solution> solve_placed(const Execution& execution, gpu::Estimate estimate,
                              FunctionRef<Result<Solution>(const gpu::Device*)> solve) {
  std::optional<Solution> solution;
  const auto keep = [&](Result<Solution> result) -> Status {
    if (!result) return result.error();
    solution = std::move(*result);
    return {};
  };
  const auto placement = gpu::run_placed(
      execution.device, estimate,
      [&](std::span<const gpu::Device> devices) { return keep(solve(&next_device(devices))); },
      [&] { return keep(solve(nullptr)); });
  if (!placement) return placement.error();
  solution->ran = {placement->is_gpu ? Device::cuda : Device::cpu, placement->fell_back ? placement->why : ""};
  return std::move(*solution);
}

}  // namespace warpglass::dsp
