#include "signal/dispatch.hpp"

#include <bit>
#include <cmath>

#include "base/parallel.hpp"
#include "signal/cpu/backend.hpp"

namespace warpglass::dsp {
namespace {

// A thread that has less to do than this costs more to wake than it saves.
std::size_t useful_threads(const Execution& execution, const Cost& cost) {
  constexpr double kLeastSecondsEach = 100e-6;
  return worker_count(static_cast<std::size_t>(cost.core_seconds / kLeastSecondsEach), execution.threads);
}

}  // namespace

double fft_seconds(std::size_t size) {
  constexpr double kSecondsPerPointAndLevel = 0.09e-9;
  constexpr double kOtherSizesFactor = 4;
  const auto points = static_cast<double>(size);
  return kSecondsPerPointAndLevel * points * std::log2(points) * (std::has_single_bit(size) ? 1 : kOtherSizesFactor);
}

Result<Ran> run_on_device(const Samples& /*samples*/, const Execution& execution, const Cost& cost,
                          FunctionRef<Status(Backend&)> work) {
  if (execution.device == Device::cuda) return Error{"this build of warpglass has no CUDA"};
  Progress progress{execution, cost.stages};
  cpu::CpuBackend backend{useful_threads(execution, cost), progress};
  if (auto status = work(backend); !status) return status.error();
  return Ran{};
}

}  // namespace warpglass::dsp
