#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "base/result.hpp"
#include "signal/samples.hpp"

namespace warpglass::dsp {

namespace cpu {
struct FftPlan;
}

inline constexpr std::size_t kLargestFft = std::size_t{1} << 22;

// A complex FFT of any size on the CPU. Plans are cached, so making one again is cheap, and threads may share one.
// Multiples of 64 with no prime factor over 5 are the fastest.
class Fft {
 public:
  static Result<Fft> of_size(std::size_t size);

  std::size_t size() const;
  // Both spans hold size() values, and may be the same one. Bin 0 comes first, and neither direction scales.
  void forward(std::span<const Complex> input, std::span<Complex> output) const;
  void inverse(std::span<const Complex> input, std::span<Complex> output) const;

 private:
  explicit Fft(std::shared_ptr<const cpu::FftPlan> plan) : plan_(std::move(plan)) {}

  std::shared_ptr<const cpu::FftPlan> plan_;
};

}  // namespace warpglass::dsp
