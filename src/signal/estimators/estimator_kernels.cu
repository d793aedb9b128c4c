#include "gpu/kernel.cuh"
#include "signal/estimators/estimator_jobs.hpp"

namespace warpglass::dsp::estimator_jobs {

__device__ __forceinline__ float2 cell(const DeviceMatrix& matrix, std::size_t row, std::size_t column) {
  const std::size_t index = row * matrix.columns + column;
  if (matrix.is_complex) return __ldg(reinterpret_cast<const float2*>(matrix.floats) + index);
  return make_float2(__ldg(matrix.floats + index), 0);
}

__device__ __forceinline__ float2 centred(const DeviceMatrix& channels, const float* means, std::size_t channel,
                                          std::size_t sample) {
  const float2 value = cell(channels, channel, sample);
  return means ? make_float2(value.x - means[2 * channel], value.y - means[2 * channel + 1]) : value;
}

__device__ __forceinline__ float2 mixed(const DeviceMatrix& channels, const float* means, const float* weights,
                                        std::size_t sample) {
  float2 sum = make_float2(0, 0);
#pragma unroll 4
  for (std::size_t channel = 0; channel < channels.rows; ++channel) {
    const float2 weight = __ldg(reinterpret_cast<const float2*>(weights) + channel);
    const float2 value = centred(channels, means, channel, sample);
    sum.x += weight.x * value.x - weight.y * value.y;
    sum.y += weight.x * value.y + weight.y * value.x;
  }
  return sum;
}

// Every thread of the warp must call it.
__device__ __forceinline__ void add_over_warp(double* total, double value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}

__device__ __forceinline__ std::size_t first_sample() { return std::size_t{blockIdx.y} * kThreads + threadIdx.x; }
__device__ __forceinline__ std::size_t sample_stride() { return std::size_t{gridDim.y} * kThreads; }

WARPGLASS_KERNEL(lasso_residual, Residual, kThreads) {
  const std::size_t first = std::size_t{blockIdx.x} * kResidualRows;
  const unsigned parts = job.a.is_complex ? 2 : 1;
  double real[kResidualRows] = {};
  double imag[kResidualRows] = {};
  for (std::size_t at = threadIdx.x; at < job.support_size; at += kThreads) {
    const double x_real = job.x[at * parts];
    const double x_imag = job.a.is_complex ? job.x[at * parts + 1] : 0;
#pragma unroll
    for (unsigned row = 0; row < kResidualRows; ++row) {
      const float2 a = cell(job.a, first + row < job.a.rows ? first + row : first, job.support[at]);
      real[row] += a.x * x_real;
      if (!job.a.is_complex) continue;
      real[row] -= a.y * x_imag;
      imag[row] += a.x * x_imag + a.y * x_real;
    }
  }
#pragma unroll
  for (unsigned row = 0; row < kResidualRows; ++row) {
    if (first + row >= job.a.rows) break;
    add_over_warp(job.y + (first + row) * parts, -real[row]);
    if (job.a.is_complex) add_over_warp(job.y + (first + row) * parts + 1, -imag[row]);
  }
}

WARPGLASS_KERNEL(lasso_correlation, Correlation, kThreads) {
  const std::size_t column = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (column >= job.a.columns) return;
  const std::size_t first = blockIdx.y * job.band_rows;
  const std::size_t end = first + job.band_rows < job.a.rows ? first + job.band_rows : job.a.rows;
  double real = 0;
  if (!job.a.is_complex) {
#pragma unroll 8
    for (std::size_t row = first; row < end; ++row) real += cell(job.a, row, column).x * __ldg(job.residual + row);
    atomicAdd(job.sums + column, real);
    return;
  }
  double imag = 0;
#pragma unroll 8
  for (std::size_t row = first; row < end; ++row) {
    const float2 a = cell(job.a, row, column);
    const double2 r = __ldg(reinterpret_cast<const double2*>(job.residual) + row);
    real += a.x * r.x + a.y * r.y;
    imag += a.x * r.y - a.y * r.x;
  }
  atomicAdd(job.sums + 2 * column, real);
  atomicAdd(job.sums + 2 * column + 1, imag);
}

WARPGLASS_KERNEL(ica_channel_sums, ChannelSums, kThreads) {
  double real = 0;
  double imag = 0;
#pragma unroll 4
  for (std::size_t sample = first_sample(); sample < job.channels.columns; sample += sample_stride()) {
    const float2 value = cell(job.channels, blockIdx.x, sample);
    real += value.x;
    imag += value.y;
  }
  add_over_warp(job.sums + 2 * blockIdx.x, real);
  add_over_warp(job.sums + 2 * blockIdx.x + 1, imag);
}

WARPGLASS_KERNEL(ica_centred_products, CentredProducts, kThreads) {
  const std::size_t one = blockIdx.x / job.channels.rows;
  const std::size_t other = blockIdx.x % job.channels.rows;
  if (other > one) return;
  double sums[4] = {};
#pragma unroll 2
  for (std::size_t sample = first_sample(); sample < job.channels.columns; sample += sample_stride()) {
    const float2 a = centred(job.channels, job.means, one, sample);
    const float2 b = centred(job.channels, job.means, other, sample);
    sums[0] += double{a.x} * b.x;
    sums[1] += double{a.x} * b.y;
    sums[2] += double{a.y} * b.x;
    sums[3] += double{a.y} * b.y;
  }
#pragma unroll
  for (unsigned part = 0; part < 4; ++part)
    add_over_warp(job.sums + (2 * one + part / 2) * 2 * job.channels.rows + 2 * other + part % 2, sums[part]);
}

WARPGLASS_KERNEL(ica_mix, Mix, kThreads) {
  const float* weights = job.weights + 2 * job.channels.rows * blockIdx.x;
  for (std::size_t sample = first_sample(); sample < job.channels.columns; sample += sample_stride()) {
    const float2 value = mixed(job.channels, job.means, weights, sample);
    const std::size_t index = blockIdx.x * job.channels.columns + sample;
    if (job.is_output_complex) {
      reinterpret_cast<float2*>(job.output)[index] = value;
    } else {
      job.output[index] = value.x;
    }
  }
}

// The sums of kernels::add_contrast_sums.
WARPGLASS_KERNEL(ica_contrast, Contrast, kThreads) {
  const std::size_t count = job.white.rows;
  const std::size_t source = blockIdx.x % count;
  const std::size_t first_channel = blockIdx.x / count * kContrastChannels;
  float2 pulls[kContrastChannels] = {};
  float2 square = make_float2(0, 0);
  float g_squared = 0;
  for (std::size_t sample = first_sample(); sample < job.white.columns; sample += sample_stride()) {
    const float2 y = mixed(job.white, nullptr, job.weights + 2 * count * source, sample);
    const float g = 1 / (job.offset + y.x * y.x + y.y * y.y);
    const float2 scaled = make_float2(y.x * g, y.y * g);
    square.x += scaled.y * scaled.y - scaled.x * scaled.x;
    square.y += 2 * scaled.x * scaled.y;
    g_squared += g * g;
#pragma unroll
    for (unsigned at = 0; at < kContrastChannels; ++at) {
      if (first_channel + at >= count) break;
      const float2 z = cell(job.white, first_channel + at, sample);
      pulls[at].x += z.x * scaled.x + z.y * scaled.y;
      pulls[at].y += z.y * scaled.x - z.x * scaled.y;
    }
  }
  double* sums = job.sums + source * (2 * count + 3);
#pragma unroll
  for (unsigned at = 0; at < kContrastChannels; ++at) {
    if (first_channel + at >= count) break;
    add_over_warp(sums + 2 * (first_channel + at), pulls[at].x);
    add_over_warp(sums + 2 * (first_channel + at) + 1, pulls[at].y);
  }
  if (first_channel != 0) return;
  add_over_warp(sums + 2 * count, square.x);
  add_over_warp(sums + 2 * count + 1, square.y);
  add_over_warp(sums + 2 * count + 2, double{job.offset} * g_squared);
}

}  // namespace warpglass::dsp::estimator_jobs
