#pragma once

#include "base/function_ref.hpp"
#include "gpu/device.hpp"
#include "signal/execution.hpp"
#include "signal/samples.hpp"
#include "warpglass/signal.h"

namespace warpglass::api {

// What every call of signal.h is given.
struct SignalInput {
  dsp::Samples samples;
  double sample_rate_hz = 1;
  dsp::Execution execution;
  const gpu::Device* gpu = nullptr;  // that holds the samples
};

// As `guarded`. The body runs once the samples can be read. `result` is only checked for null.
warpglass_status with_signal(const warpglass_samples* samples, const warpglass_execution* execution, const void* result,
                             FunctionRef<Status(const SignalInput&)> body) noexcept;

// Zero is the default of an option.
template <class T>
std::optional<T> unless_zero(T value) {
  return value != 0 ? std::optional{value} : std::nullopt;
}

}  // namespace warpglass::api
