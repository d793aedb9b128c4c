#pragma once

// An FFT of N points on vectors of V lanes sees its input as N / V rows of V. Every lane transforms its own column,
// with no shuffles at all. A last step turns squares of V by V, and transforms across what were the lanes.

#include <cstdint>
#include <memory>
#include <vector>

#include "signal/cpu/aligned.hpp"

namespace warpglass::dsp::cpu {

struct Kernels;

// Joins `radix` transforms of `span` rows each, by decimation in time.
struct FftPass {
  std::size_t radix = 0;
  std::size_t span = 0;
  std::vector<float> twiddles;  // real and imaginary, for each row of the span and each input but the first
};

struct FftPlan {
  static constexpr std::size_t kLeaf = 8;

  // Thread-safe, and cached for each set of instructions.
  static std::shared_ptr<const FftPlan> of_size(std::size_t size);

  const Kernels* kernels = nullptr;
  std::size_t size = 0;
  std::size_t rows = 0;
  // Whether the first pass is of radix kLeaf and reads straight from its caller, and the last writes straight to it.
  bool fused = false;
  std::vector<std::uint32_t> first_places;  // the row to which the first pass writes what starts at each input row
  std::vector<FftPass> passes;
  AlignedFloats lane_twiddles;  // for each square, a real and an imaginary vector for each lane but the first

  // A size that has no such plan is a convolution with a chirp (Bluestein), by a plan that is at least twice as large.
  std::shared_ptr<const FftPlan> convolution;
  AlignedFloats chirp_re, chirp_im;
  AlignedFloats filter_re, filter_im;
};

// What one thread needs to run plans.
class FftScratch {
 public:
  void fit(const FftPlan& plan);

  float* rows() { return floats_.data(); }
  float* staged_re() { return floats_.data() + 2 * points_; }
  float* staged_im() { return floats_.data() + 3 * points_; }

 private:
  AlignedFloats floats_;
  std::size_t points_ = 0;
};

}  // namespace warpglass::dsp::cpu
