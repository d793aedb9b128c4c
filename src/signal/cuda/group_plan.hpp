#pragma once

#include <memory>
#include <vector>

#include "gpu/device.hpp"
#include "signal/cuda/jobs.hpp"

namespace warpglass::dsp::cuda {

// The host's side of block_fft.cuh.
class GroupPlan {
 public:
  // Fails if the size needs more threads than the kernel has, or more shared memory than one of the devices.
  static Result<std::shared_ptr<const GroupPlan>> of_size(std::size_t size, std::size_t most_threads,
                                                          std::span<const gpu::Device> devices);
  GroupPlan(std::size_t size, bool has_gaps);

  std::size_t points() const { return points_; }
  std::size_t threads() const { return points_ / kPointsEach; }
  const std::vector<Pair>& constants() const { return constants_; }
  // With the constants uploaded to there.
  FftTables tables(const Pair* uploaded) const;

  std::size_t groups_in_block() const;
  // With the groups along x.
  gpu::Launch launch(std::size_t groups) const;

 private:
  std::size_t size_;
  std::size_t points_;
  bool has_gaps_;
  std::size_t twiddles_ = 0;
  std::vector<Pair> constants_;  // the twiddles, and any chirp and filter
};

}  // namespace warpglass::dsp::cuda
