#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "signal/cpu/kernels.hpp"

namespace warpglass::dsp::cpu {

// One thread's FFT of windowed segments, which may be shorter than it is.
class SegmentFft {
 public:
  SegmentFft(const FftPlan& plan, std::span<const float> window)
      : plan_(plan), length_(window.size()), window_(padded(plan.size)) {
    scratch_.fit(plan);
    std::copy(window.begin(), window.end(), window_.begin());
    if (length_ < window_.size()) padded_samples_.resize(window_.size());
  }

  void spectrum(const Complex* samples, Complex* bins) {
    plan_.kernels->segment_spectrum(plan_, scratch_, segment(samples, {}), bins);
  }

  void reduce_power(const Complex* samples, Complex mean, Reduction reduction, float* reduced) {
    plan_.kernels->reduce_segment_power(plan_, scratch_, segment(samples, mean), reduction, reduced);
  }

 private:
  Segment segment(const Complex* samples, Complex mean) {
    if (padded_samples_.empty()) return {samples, samples + length_, window_.data(), mean};
    std::copy_n(samples, length_, padded_samples_.begin());
    return {padded_samples_.data(), samples + length_, window_.data(), mean};
  }

  const FftPlan& plan_;
  std::size_t length_;
  FftScratch scratch_;
  AlignedFloats window_;
  std::vector<Complex> padded_samples_;
};

// From the FFT's order to ascending frequencies.
inline void centre_and_scale(const Kernels& kernels, const float* bins, float factor, std::span<float> centred) {
  const std::size_t negative = centred.size() / 2;
  const std::size_t positive = centred.size() - negative;
  kernels.scale(bins + positive, negative, factor, centred.data());
  kernels.scale(bins, positive, factor, centred.data() + negative);
}

// What turns the reduction of so many inputs into their mean or maximum.
inline float finishing_factor(Reduction reduction, std::size_t inputs) {
  return reduction == Reduction::mean ? 1 / static_cast<float>(inputs) : 1;
}

}  // namespace warpglass::dsp::cpu
