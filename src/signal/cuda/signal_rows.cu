// Spectrograms and Wigner distributions: an FFT for each input, reduced to rows in registers.

#include <cfloat>

#include "signal/cuda/block_fft.cuh"

namespace warpglass::dsp::cuda {

// source.load(input, fft, points) fills a thread's points, and Source::value(bin) is what is reduced.
template <bool FixedSize = false, class Source>
__device__ __forceinline__ void reduce_slices(const FftTables& tables, const RowSlices& slices, Source& source) {
  GroupFft fft{tables};
  const unsigned group = fft.group(blockIdx.x);
  const unsigned row = min(group / slices.slices, slices.rows);
  const unsigned first = row * slices.per_row + group % slices.slices * slices.slice_length;
  const unsigned end = min(min(first + slices.slice_length, (row + 1) * slices.per_row), slices.inputs);

  float reduced[kPointsEach];
#pragma unroll
  for (float& cell : reduced) cell = slices.is_max ? -FLT_MAX : 0;
  // A group with less to do still meets the others at their barriers.
  for (unsigned input = first; input < first + slices.slice_length; ++input) {
    if (!FixedSize) fft.forget_indices();
    Points x;
    source.load(min(input, end - 1), fft, x);
    fft.of_any_size(x);
    if (input >= end) continue;
#pragma unroll
    for (int point = 0; point < kPointsEach; ++point) {
      const float value = Source::value(x[point]);
      reduced[point] = slices.is_max ? fmaxf(reduced[point], value) : reduced[point] + value;
    }
  }

  if (row == slices.rows) return;
  const float factor = slices.slices == 1 && !slices.is_max ? 1 / static_cast<float>(end - first) : 1;
  float* const cells = slices.reduced + std::size_t{group} * tables.size;
#pragma unroll
  for (int point = 0; point < kPointsEach; ++point) {
    const int column = fft.index_of(point) + tables.size / 2;
    if (fft.index_of(point) >= tables.size) break;
    cells[column < tables.size ? column : column - tables.size] = reduced[point] * factor;
  }
}

WARPGLASS_KERNEL(signal_join_slices, JoinSlicesJob, kPlainThreads) {
  constexpr unsigned kParts = kPlainThreads / kJoinedColumns;
  __shared__ double parts[kPlainThreads];
  const RowSlices& slices = job.slices;
  const unsigned row = blockIdx.x;
  const unsigned column = blockIdx.y * kJoinedColumns + threadIdx.x % kJoinedColumns;
  const auto join = [&](double a, double b) { return slices.is_max ? fmax(a, b) : a + b; };
  double cell = slices.is_max ? -DBL_MAX : 0;
#pragma unroll 8
  for (unsigned slice = threadIdx.x / kJoinedColumns; slice < slices.slices; slice += kParts) {
    cell = join(
        cell, slices.reduced[(std::size_t{row} * slices.slices + slice) * job.columns + min(column, job.columns - 1)]);
  }
  parts[threadIdx.x] = cell;
  __syncthreads();
  if (threadIdx.x >= kJoinedColumns || column >= job.columns) return;
  for (unsigned part = 1; part < kParts; ++part) cell = join(cell, parts[part * kJoinedColumns + threadIdx.x]);
  const unsigned inputs = min(slices.per_row, slices.inputs - row * slices.per_row);
  job.rows[std::size_t{row} * job.columns + column] = static_cast<float>(slices.is_max ? cell : cell / inputs);
}

// A warp for each segment.
WARPGLASS_KERNEL(signal_segment_means, SegmentPowerJob, kPlainThreads) {
  const unsigned segment = blockIdx.x * (kPlainThreads / warpSize) + threadIdx.x / warpSize;
  if (segment >= job.slices.inputs) return;
  const Pair* const samples = job.samples.values + std::size_t{segment} * job.hop;
  const Pair pivot = samples[0];
  Pair sum{};
  for (int index = threadIdx.x % warpSize; index < job.length; index += warpSize) sum = sum + (samples[index] - pivot);
  for (int lanes = warpSize / 2; lanes > 0; lanes /= 2) {
    sum = sum + Pair{__shfl_down_sync(~0U, sum.re, lanes), __shfl_down_sync(~0U, sum.im, lanes)};
  }
  if (threadIdx.x % warpSize == 0) job.means[segment] = pivot + sum * (1 / static_cast<float>(job.length));
}

struct WindowedSegments {
  const SegmentPowerJob& job;
  SampleCheck check;

  __device__ __forceinline__ void load(unsigned segment, const GroupFft& fft, Points& x) {
    const Pair* const samples = job.samples.values + std::size_t{segment} * job.hop;
    // All the loads are under way before any is used.
#pragma unroll
    for (int point = 0; point < kPointsEach; ++point) {
      x[point] = fft.index_of(point) < job.length ? samples[fft.index_of(point)] : Pair{};
    }
    const Pair mean = job.means ? job.means[segment] : Pair{};
#pragma unroll
    for (int point = 0; point < kPointsEach; ++point)
      x[point] = (check(x[point]) - mean) * job.window[fft.index_of(point)];
  }

  __device__ __forceinline__ static float value(Pair bin) { return power_of(bin); }
};

WARPGLASS_KERNEL(signal_segment_power, SegmentPowerJob, 512) {
  WindowedSegments source{job, SampleCheck{job.samples}};
  reduce_slices(job.fft, job.slices, source);
}

WARPGLASS_KERNEL(signal_usual_segment_power, SegmentPowerJob, 512) {
  SegmentPowerJob usual = job;
  usual.length = usual.fft.size = usual.fft.points = kUsualSegment;
  usual.fft.chirp = usual.means = nullptr;
  usual.fft.has_gaps = true;
  usual.slices.is_max = false;
  WindowedSegments source{usual, SampleCheck{job.samples}};
  reduce_slices<true>(usual.fft, usual.slices, source);
}

// For 16,384 points. With this many threads the registers spill, so the other sizes have a kernel of their own.
WARPGLASS_KERNEL(signal_long_segment_power, SegmentPowerJob, 1024) {
  WindowedSegments source{job, SampleCheck{job.samples}};
  reduce_slices(job.fft, job.slices, source);
}

WARPGLASS_KERNEL(signal_half_samples, HalfSampleJob, kPlainThreads) {
  const int index = blockIdx.x * kPlainThreads + threadIdx.x;
  if (index >= job.count) return;
  SampleCheck check{job.samples};
  const auto is_present = [&](int sample) { return sample >= 0 && sample < job.present; };
  const auto sample_at = [&](int sample) { return is_present(sample) ? check(job.samples.values[sample]) : Pair{}; };
  const int sample = job.first + index;
  Pair half{};
#pragma unroll
  for (int tap = 0; tap < 16; ++tap)
    half = half + (sample_at(sample - tap) + sample_at(sample + 1 + tap)) * job.taps[tap];
  job.half_samples[2 * index] = sample_at(sample);
  job.half_samples[2 * index + 1] = is_present(sample) ? half : Pair{};
}

__device__ __forceinline__ Pair lag_product(const Pair* centre, int lag) {
  return centre[lag] * conjugate(centre[-lag]);
}

// A thread for each lag of each time. Neighbours read neighbouring half-samples, which stay in the first-level cache.
WARPGLASS_KERNEL(signal_smooth_lags, WignerRowsJob, kPlainThreads) {
  const unsigned index = blockIdx.x * kPlainThreads + threadIdx.x;
  const unsigned time = index / job.lags;
  const int lag = index % job.lags;
  if (time >= job.slices.inputs) return;
  const Pair* const centre = job.first_centre + 2 * std::size_t{time} * job.step;
  Pair sum = lag_product(centre, lag) * job.time_weights[lag];
#pragma unroll 4
  for (int distance = 1; distance <= job.smoothing; ++distance) {
    const Pair both = lag_product(centre - 2 * distance, lag) + lag_product(centre + 2 * distance, lag);
    sum = sum + both * job.time_weights[distance * job.lags + lag];
  }
  job.smoothed[index] = sum;
}

// The negative lags are the conjugates of the others, so the spectrum is twice the real part of that of the positive.
struct PositiveLags {
  const WignerRowsJob& job;

  __device__ __forceinline__ void load(unsigned time, const GroupFft& fft, Points& x) const {
    const Pair* const centre = job.first_centre + 2 * std::size_t{time} * job.step;
#pragma unroll
    for (int point = 0; point < kPointsEach; ++point) {
      const int lag = fft.index_of(point);
      x[point] = {};
      if (point >= kPointsEach / 2 || lag >= job.lags) continue;
      const Pair product = job.smoothed ? job.smoothed[time * job.lags + lag] : lag_product(centre, lag);
      x[point] = product * (job.lag_weights[lag] * (lag == 0 ? 1.0F : 2.0F));
    }
  }

  __device__ __forceinline__ static float value(Pair bin) { return bin.re; }
};

WARPGLASS_KERNEL(signal_wigner_rows, WignerRowsJob, 512) {
  PositiveLags source{job};
  reduce_slices(job.fft, job.slices, source);
}

}  // namespace warpglass::dsp::cuda
