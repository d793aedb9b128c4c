#pragma once

// What a device computes. The transforms check their options, and turn them into these jobs.

#include <span>
#include <vector>

#include "signal/fam_grid.hpp"
#include "signal/matrix.hpp"
#include "signal/progress.hpp"
#include "signal/row_pool.hpp"
#include "signal/samples.hpp"
#include "signal/statistics.hpp"

namespace warpglass::dsp {

struct SegmentJob {
  std::vector<float> window;  // with the scaling in it
  std::size_t hop = 0;
  std::size_t fft_size = 0;
  bool detrend = false;
  Pooling pooling;  // of the segments
  bool may_stay_on_gpu = false;
};

// The taps to either side of a half-sample, the nearest first.
inline constexpr std::size_t kHalfSampleTaps = 16;
std::span<const float, kHalfSampleTaps> half_sample_taps();

struct WignerJob {
  std::size_t fft_size = 0;
  std::vector<float> lag_weights;  // from lag 0, with the scaling in them
  std::size_t smoothing = 0;
  std::vector<float> time_weights;  // for each distance up to `smoothing`, one for each lag; none if that is 0
  std::uint64_t first_time = 0;
  std::uint64_t time_step = 1;
  Pooling pooling;  // of the times
  bool may_stay_on_gpu = false;

  std::size_t lags() const { return lag_weights.size(); }
};

struct FamJob {
  std::vector<float> window;  // its squares sum to 1
  std::size_t hop = 0;
  std::size_t blocks = 0;  // in a stretch
  std::size_t padded_blocks = 0;
  std::uint64_t stretches = 1;
  std::uint64_t all_blocks = 0;
  float density = 1;
  FamGrid grid;

  // The last stretch ends with the record, so it may overlap the one before.
  std::uint64_t first_sample(std::uint64_t stretch) const {
    return (stretch + 1 == stretches ? all_blocks - blocks : stretch * blocks) * hop;
  }
  std::size_t stretch_samples() const { return (blocks - 1) * hop + window.size(); }
};

struct FamCells {
  Matrix surface;
  std::vector<float> profile;
};

// Each call is one stage of the progress, and fails at a bad sample among those that it reads. Columns ascend in
// frequency.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Result<Matrix> segment_power(const Samples& samples, const SegmentJob& job) = 0;
  virtual Result<Matrix> wigner_rows(const Samples& samples, const WignerJob& job) = 0;
  virtual Result<FamCells> correlate(const Samples& samples, const FamJob& job) = 0;

  virtual Result<std::vector<RunExtent>> extents(const Samples& samples, const Runs& runs) = 0;
  // Of samples that extents() has passed.
  virtual Result<std::vector<RunPowers>> powers(const Samples& samples, const Runs& runs, const Centring& centring) = 0;
  virtual Result<std::vector<RunPhase>> phases(const Samples& samples, const Runs& runs) = 0;
  // With a line for each run, the phase is unwrapped and has it taken out. With none, it is left wrapped.
  virtual Result<std::vector<RunShape>> shapes(const Samples& samples, const Runs& runs,
                                               std::span<const PhaseLine> lines) = 0;
};

}  // namespace warpglass::dsp
