#pragma once

#include <vector>

#include "signal/samples.hpp"

namespace warpglass::dsp::cpu {

// One thread's way to the samples. Complex floats in memory are used where they lie.
class SampleReader {
 public:
  enum class Check : bool { values, elsewhere };

  explicit SampleReader(const Samples& samples, Check check = Check::values) : samples_(samples), check_(check) {}

  // Valid until the next call.
  Result<const Complex*> view(std::uint64_t first, std::size_t count);

 private:
  const Samples& samples_;
  Check check_;
  std::vector<Complex> copy_;
};

}  // namespace warpglass::dsp::cpu
