#include "signal/dispatch.hpp"

#include <bit>
#include <cmath>

#include "base/parallel.hpp"
#include "signal/cpu/backend.hpp"
#include "signal/cuda/backend.hpp"

namespace warpglass::dsp {
namespace {

// A thread that has less to do than this costs more to wake than it saves.
std::size_t useful_threads(const Execution& execution, const Cost& cost) {
  constexpr double kLeastSecondsEach = 60e-6;
  return worker_count(static_cast<std::size_t>(cost.core_seconds / kLeastSecondsEach), execution.threads);
}

// For a middling GPU on PCIe 4. Samples that are on a GPU stay there.
gpu::Estimate estimate_of(const Samples& samples, const Cost& cost, std::size_t threads) {
  constexpr double kCallSeconds = 50e-6, kBytesPerSecond = 10e9, kCoresInAGpu = 100;
  if (samples.gpu()) return {.cpu_seconds = HUGE_VAL};
  const auto input_bytes = static_cast<double>(samples.count() * samples.format().sample_bytes());
  return {.cpu_seconds = cost.core_seconds / static_cast<double>(threads),
          .gpu_seconds = cost.stages * (kCallSeconds + input_bytes / kBytesPerSecond) +
                         cost.result_bytes / kBytesPerSecond + cost.core_seconds / kCoresInAGpu};
}

}  // namespace

double fft_seconds(std::size_t size) {
  constexpr double kSecondsPerPointAndLevel = 0.12e-9;
  constexpr double kOtherSizesFactor = 4;
  const auto points = static_cast<double>(size);
  return kSecondsPerPointAndLevel * points * std::log2(points) * (std::has_single_bit(size) ? 1 : kOtherSizesFactor);
}

Result<Ran> run_on_device(const Samples& samples, const Execution& execution, const Cost& cost,
                          FunctionRef<Status(Backend&)> work) {
  const std::size_t threads = useful_threads(execution, cost);
  Progress progress{execution, cost.stages};
  // A fault of the input is not CUDA's, and the CPU would only meet it again.
  Status input_status;
  const auto on_gpu = [&](std::span<const gpu::Device> all) -> Status {
    const auto devices = cuda::devices_for(samples, all);
    if (!devices) return devices.error();
    cuda::Fleet fleet{*devices, execution.threads, progress};
    cuda::CudaBackend backend{fleet};
    Status status = work(backend);
    if (fleet.input_failed()) std::swap(status, input_status);
    return status;
  };
  const auto on_cpu = [&] {
    progress.start_again();
    cpu::CpuBackend backend{threads, progress};
    return work(backend);
  };
  const auto placed = gpu::run_placed(execution.device, estimate_of(samples, cost, threads), on_gpu, on_cpu);
  if (!placed) return placed.error();
  if (!input_status) return input_status.error();
  return Ran{.device = placed->is_gpu ? Device::cuda : Device::cpu,
             .notice = placed->fell_back ? "ran on the CPU; " + placed->why : ""};
}

}  // namespace warpglass::dsp
