#pragma once

#include <atomic>

#include "signal/backend.hpp"

namespace warpglass::gpu {
class Device;
}

namespace warpglass::dsp::cuda {

class Flight;

Status copy_from_gpu(int gpu, const std::byte* address, std::span<std::byte> into);

// Cuts a job into chunks and deals them to the devices. Each chunk has a stream of its own, and the next is under way
// before it is waited for, so reading, copies and kernels overlap.
class Fleet {
 public:
  Fleet(std::span<const gpu::Device> devices, std::size_t threads, Progress& progress)
      : devices_(devices), threads_(threads), progress_(progress) {}

  std::span<const gpu::Device> devices() const { return devices_; }
  Progress& progress() { return progress_; }
  // About how many samples a chunk should have.
  std::size_t chunk_samples(const Samples& samples) const;
  Status fly(std::size_t chunks, FunctionRef<void(std::size_t, Flight&)> enqueue);
  // Whether the last failure would be the same on any device.
  bool input_failed() const { return input_failed_; }

 private:
  std::span<const gpu::Device> devices_;
  std::size_t threads_;
  Progress& progress_;
  std::atomic<bool> input_failed_ = false;
};

// Only that of the samples, if they are on one.
Result<std::span<const gpu::Device>> devices_for(const Samples& samples, std::span<const gpu::Device> all);

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(Fleet& fleet) : fleet_(fleet) {}

  Result<Matrix> segment_power(const Samples& samples, const SegmentJob& job) override;
  Result<Matrix> wigner_rows(const Samples& samples, const WignerJob& job) override;
  Result<FamCells> correlate(const Samples& samples, const FamJob& job) override;
  Result<std::vector<RunExtent>> extents(const Samples& samples, const Runs& runs) override;
  Result<std::vector<RunPowers>> powers(const Samples& samples, const Runs& runs, const Centring& centring) override;
  Result<std::vector<RunPhase>> phases(const Samples& samples, const Runs& runs) override;
  Result<std::vector<RunShape>> shapes(const Samples& samples, const Runs& runs,
                                       std::span<const PhaseLine> lines) override;

 private:
  Fleet& fleet_;
};

}  // namespace warpglass::dsp::cuda
