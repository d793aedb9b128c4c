#pragma once

// The arguments of the kernels. Pointers are to the device's memory, unless they are said to be pinned.

#include <cstddef>
#include <cstdint>

#include "signal/fam_grid.hpp"
#include "signal/statistics.hpp"

namespace warpglass::dsp::cuda {

// Complex, aligned for one load.
struct alignas(8) Pair {
  float re;
  float im;
};

// Kernels set `*refused`, which is pinned, on reading a sample that is not within the limit.
struct CheckedSamples {
  const Pair* values;
  float limit;
  int* refused;
};

// Each thread of an FFT holds this many points.
inline constexpr int kPointsEach = 16;

struct FftTables {
  int size;
  int points;            // a power of two: the size, or that of its convolution with a chirp
  const Pair* twiddles;  // for each pass but the first, for each input but the first, one for each place in a span
  const Pair* chirp;     // null when there is no convolution
  const Pair* filter;
  // Shared memory has a gap after every 16 points, which spreads them over its banks, unless it has no room for those.
  bool has_gaps;

  WARPGLASS_PORTABLE int threads() const { return points / kPointsEach; }
  WARPGLASS_PORTABLE unsigned shared_place(unsigned index) const { return index + (index >> (has_gaps ? 4 : 31)); }
};

// Each group of threads reduces one slice of the inputs of a row. With one slice to a row, that is the row.
struct RowSlices {
  unsigned inputs;
  unsigned per_row;
  unsigned rows;
  unsigned slices;
  unsigned slice_length;
  bool is_max;
  float* reduced;
};

struct JoinSlicesJob {
  RowSlices slices;
  unsigned columns;
  float* rows;
};
inline constexpr unsigned kJoinedColumns = 8;  // by each block

inline constexpr unsigned kPlainThreads = 256;  // of the kernels that have no FFT

struct WidenJob {
  const void* stored;
  unsigned count;
  unsigned component_bytes;  // 4 is a float
  bool is_signed;
  bool is_complex;
  float zero;
  float scale;
  Pair* samples;
};

struct SegmentPowerJob {
  CheckedSamples samples;
  unsigned hop;
  int length;
  const float* window;
  Pair* means;  // null unless detrending
  FftTables fft;
  RowSlices slices;
};

// The mean power of whole segments of this size has a kernel of its own, in which every index is a constant.
inline constexpr int kUsualSegment = 1024;

// Samples that are not present lie outside the record.
struct HalfSampleJob {
  CheckedSamples samples;
  int present;
  int first;  // may be negative
  int count;
  float taps[16];
  Pair* half_samples;
};

struct WignerRowsJob {
  const Pair* first_centre;  // in the half-sample sequence
  unsigned step;
  int lags;
  const float* lag_weights;
  int smoothing;
  const float* time_weights;
  Pair* smoothed;  // the lags of each time; null with no smoothing
  FftTables fft;
  RowSlices slices;
};

struct ChannelsJob {
  CheckedSamples samples;
  int hop;
  int length;
  const float* window;
  int blocks;
  FftTables fft;
  Pair* channels;  // `blocks` for each
  float* norms;
  float* strongest;  // starts at 0
};

// An FFT longer than a block of threads can hold is split into `parts`, of every parts-th bin.
struct PairsJob {
  const Pair* channels;
  const float* norms;
  const float* strongest;
  int blocks;
  int padded_blocks;
  int parts;
  float density;
  FamGrid grid;
  FftTables fft;
  float* surface;  // these start at 0
  float* profile;
};
inline constexpr int kPairsEach = 8;  // for each group of threads

// A block of threads sums each run.
struct RunsJob {
  CheckedSamples samples;
  std::uint64_t first_sample;  // where they lie in the record
  Runs runs;
  std::uint64_t first_run;
  Centring centring;
  const PhaseLine* lines;  // may be null
  void* sums;              // pinned
};

}  // namespace warpglass::dsp::cuda
