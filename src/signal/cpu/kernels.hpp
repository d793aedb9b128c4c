#pragma once

// The inner loops, compiled once for each set of vector instructions. Unless it is said otherwise, their buffers are
// aligned and padded to whole vectors, and samples are neither.

#include <algorithm>
#include <bit>
#include <cstddef>

#include "signal/cpu/fft_plan.hpp"
#include "signal/matrix.hpp"
#include "signal/samples.hpp"
#include "signal/statistics.hpp"

namespace warpglass::dsp::cpu {

struct Segment {
  const Complex* samples;  // as many whole vectors as the plan has
  const Complex* next;     // fetched ahead, but not read
  const float* window;
  Complex mean;
};

// A few times of a Wigner distribution, and the half-sample sequence around them.
struct WignerTile {
  const float* re;
  const float* im;
  const float* reversed_re;
  const float* reversed_im;
  std::size_t half_samples;
  std::size_t first_centre;  // in half-samples
  std::size_t stride;        // in samples
  std::size_t times;

  std::size_t lags;  // padded with weights of 0
  const float* lag_weights;
  std::size_t smoothing;
  const float* time_weights;  // for each vector of lags, a vector for each distance

  float* products;  // a complex vector for each sample that is smoothed
  float* smoothed;  // the lags of each time, in complex vectors
  float* folded;    // four zeroed parts of folded_part floats
  std::size_t folded_part;

  float* rows;
  std::size_t row_stride;
  std::size_t shift;  // bin 0 goes to this column; whole vectors, or 0
};

// A channel is rows of a real and an imaginary vector, in the order in which the first pass of its FFT reads them. That
// makes one stream of what would be eight, all in the same sets of the cache.
class ChannelOrder {
 public:
  ChannelOrder(std::size_t padded_blocks, std::size_t lanes)
      : stride_bits_(std::countr_zero(std::max(padded_blocks / FftPlan::kLeaf, lanes))), lanes_(lanes) {}

  // Of the row that starts with this block, in floats.
  std::size_t place(std::size_t block) const {
    const std::size_t within_stride = block & ((std::size_t{1} << stride_bits_) - 1);
    return 2 * (within_stride * FftPlan::kLeaf + (block >> stride_bits_) * lanes_);
  }

 private:
  int stride_bits_;
  std::size_t lanes_;
};

struct ChannelPair {
  const float* upper;
  const float* lower;
  bool conjugate;
  float scale;
};

struct Kernels {
  using Transform = void(const FftPlan&, FftScratch&, const Complex* input, Complex* output);

  std::size_t lanes;

  // `stored` may be the end of `samples`.
  void (*widen)(const std::byte* stored, SampleFormat format, Complex* samples, std::size_t count);
  bool (*within_limit)(const Complex* samples, std::size_t count);

  // Input and output are padded, but need no alignment.
  Transform* forward;
  Transform* inverse;
  void (*segment_spectrum)(const FftPlan&, FftScratch&, const Segment&, Complex* spectrum);
  void (*reduce_segment_power)(const FftPlan&, FftScratch&, const Segment&, Reduction, float* reduced);

  // These take any count, at any alignment.
  void (*reduce)(const float* values, std::size_t count, Reduction, float* reduced);
  void (*scale)(const float* values, std::size_t count, float factor, float* scaled);
  float (*largest)(const float* values, std::size_t count);

  // Reads kHalfSampleTaps samples beyond either end, and writes 2 * count values to each part.
  void (*interpolate)(const Complex* samples, std::size_t count, float* re, float* im);
  void (*reverse)(const float* values, std::size_t count, float* reversed);
  void (*wigner_tile)(const FftPlan&, FftScratch&, const WignerTile&);

  // Writes the squared magnitudes of at least the bins within an eighth of the size from 0, about `middle`, which has
  // room for a size to either side.
  void (*correlate_pair)(const FftPlan&, FftScratch&, const ChannelPair&, float* middle);

  RunExtent (*extent)(const Complex* samples, std::size_t count);
  RunPowers (*powers)(const Complex* samples, std::size_t count, const Centring&);
  void (*polar)(const Complex* samples, std::size_t count, float* amplitudes, float* phases);
  // From each sample to the next, so it reads one more.
  void (*phase_steps)(const Complex* samples, std::size_t count, float* steps);
  // Overwrites the padding of `values`.
  PivotSums (*pivot_sums)(float* values, std::size_t count);
};

const Kernels& chosen_kernels();

}  // namespace warpglass::dsp::cpu
