#pragma once

#include "base/function_ref.hpp"
#include "signal/backend.hpp"
#include "signal/execution.hpp"

namespace warpglass::dsp {

// What `automatic` goes by. It need only be right within a factor of two or so.
struct Cost {
  double core_seconds = 0;
  double result_bytes = 0;
  int stages = 1;  // the calls of the backend, each of which reads the samples
};

// Of one core, with what it takes to load the input and reduce the output.
double fft_seconds(std::size_t size);

// Gives `work` the device that the execution asks for, and then the CPU if `automatic` must fall back.
Result<Ran> run_on_device(const Samples& samples, const Execution& execution, const Cost& cost,
                          FunctionRef<Status(Backend&)> work);

// Moves a result into place, for `work`.
template <class T>
Status keep(Result<T> result, T& place) {
  if (!result) return result.error();
  place = std::move(*result);
  return {};
}

}  // namespace warpglass::dsp
