#pragma once

// The arguments of estimator_kernels.cu. Each kernel adds its sums to memory that has been cleared.

#include <cstddef>
#include <cstdint>

namespace warpglass::dsp::estimator_jobs {

inline constexpr unsigned kThreads = 128;

struct DeviceMatrix {
  const float* floats;
  std::size_t rows;
  std::size_t columns;
  bool is_complex;
};

// A block for each so many rows, which share the loads of x.
inline constexpr unsigned kResidualRows = 4;
struct Residual {
  DeviceMatrix a;
  const std::uint32_t* support;  // the columns where x is not 0
  const double* x;               // in those columns
  std::size_t support_size;
  double* y;  // becomes y - Ax
};

// A thread for each column, and a block of y for each band of rows.
struct Correlation {
  DeviceMatrix a;
  const double* residual;
  std::size_t band_rows;
  double* sums;
};

// In these, the grid's y shares out the samples. Its x picks the channel, the pair of channels or the output, so that
// blocks that run together read the same samples, and find them in the cache.
struct ChannelSums {
  DeviceMatrix channels;
  double* sums;
};

struct CentredProducts {
  DeviceMatrix channels;
  const float* means;
  double* sums;
};

struct Mix {
  DeviceMatrix channels;
  const float* means;  // may be null
  const float* weights;
  float* output;
  bool is_output_complex;
};

// A block of x for each source and each so many channels, whose sums fit in registers.
inline constexpr unsigned kContrastChannels = 8;
struct Contrast {
  DeviceMatrix white;
  const float* weights;
  float offset;
  double* sums;
};

}  // namespace warpglass::dsp::estimator_jobs
