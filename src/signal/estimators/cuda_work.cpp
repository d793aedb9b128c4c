#include "signal/estimators/cuda_work.hpp"

#include <atomic>

namespace warpglass::dsp {

Result<estimator_jobs::DeviceMatrix> upload_matrix(gpu::Stream& stream, const MatrixView& matrix) {
  const auto floats = stream.scratch<float>(matrix.floats.size());
  if (!floats) return floats.error();
  stream.upload(*floats, matrix.floats.data(), matrix.floats.size_bytes());
  return estimator_jobs::DeviceMatrix{*floats, matrix.rows, matrix.columns, matrix.is_complex};
}

const gpu::Device& next_device(std::span<const gpu::Device> devices) {
  static std::atomic<std::size_t> jobs;
  return devices[jobs++ % devices.size()];
}

}  // namespace warpglass::dsp
