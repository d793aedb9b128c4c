// The widening of stored samples, and the sums of cumulants and RF-DNA.

#include "signal/cuda/pairs.cuh"

namespace warpglass::dsp::cuda {

__device__ __forceinline__ float component_at(const WidenJob& job, unsigned index) {
  if (job.component_bytes == 4) return static_cast<const float*>(job.stored)[index];
  const int stored = job.component_bytes == 2 ? static_cast<const std::int16_t*>(job.stored)[index]
                     : job.is_signed          ? static_cast<const std::int8_t*>(job.stored)[index]
                                              : static_cast<const std::uint8_t*>(job.stored)[index];
  return (static_cast<float>(stored) - job.zero) * job.scale;
}

WARPGLASS_KERNEL(signal_widen, WidenJob, kPlainThreads) {
  const unsigned index = blockIdx.x * kPlainThreads + threadIdx.x;
  if (index >= job.count) return;
  job.samples[index] = job.is_complex ? Pair{component_at(job, 2 * index), component_at(job, 2 * index + 1)}
                                      : Pair{component_at(job, index), 0};
}

// The run of this block. The sample before it and the one after it can be read too, where the record has them.
struct BlockRun {
  __device__ __forceinline__ explicit BlockRun(const RunsJob& job) {
    const std::uint64_t first = job.runs.first(job.first_run + blockIdx.x);
    const std::uint64_t end = job.runs.first(job.first_run + blockIdx.x + 1);
    samples = job.samples.values + (first - job.first_sample);
    length = static_cast<int>(end - first);
    steps = end == job.runs.samples ? length - 1 : length;
  }

  // Unwrapping needs a thread to have neighbouring samples.
  __device__ __forceinline__ int start_of(unsigned thread) const {
    return min(length, static_cast<int>(thread * ((length + kPlainThreads - 1) / kPlainThreads)));
  }

  const Pair* samples;
  int length;
  int steps;  // the samples that another follows
};

WARPGLASS_KERNEL(signal_extents, RunsJob, kPlainThreads) {
  const BlockRun run{job};
  SampleCheck check{job.samples};
  const Pair pivot = run.samples[0];
  Pair sum{};
  float reach[1] = {};
#pragma unroll 4
  for (int index = threadIdx.x; index < run.length; index += kPlainThreads) {
    const Pair distance = check(run.samples[index]) - pivot;
    sum = sum + distance;
    reach[0] = fmaxf(reach[0], fmaxf(fabsf(distance.re), fabsf(distance.im)));
  }
  const float parts[2] = {sum.re, sum.im};
  const double total = join_over_block<Plus>(parts);
  const double farthest = join_over_block<Larger>(reach);
  RunExtent& extent = static_cast<RunExtent*>(job.sums)[blockIdx.x];
  if (threadIdx.x == 1) extent.sum_im = total;
  if (threadIdx.x != 0) return;
  extent.pivot_re = pivot.re;
  extent.pivot_im = pivot.im;
  extent.sum_re = total;
  extent.reach = farthest;
}

WARPGLASS_KERNEL(signal_powers, RunsJob, kPlainThreads) {
  const BlockRun run{job};
  const Centring& centring = job.centring;
  float sums[RunPowers::kCount] = {};
  const auto add = [&](int place, Pair value) {
    sums[place] += value.re;
    sums[place + 1] += value.im;
  };
#pragma unroll 4
  for (int index = threadIdx.x; index < run.length; index += kPlainThreads) {
    const Pair z = (run.samples[index] - Pair{centring.mean_re, centring.mean_im}) * centring.scale -
                   Pair{centring.rest_re, centring.rest_im};
    const float power = power_of(z);
    const Pair square = z * z;
    const Pair fourth = square * square;
    add(RunPowers::kM20, square);
    add(RunPowers::kM30, square * z);
    add(RunPowers::kM31, z * power);
    add(RunPowers::kM40, fourth);
    add(RunPowers::kM41, square * power);
    add(RunPowers::kM60, fourth * square);
    add(RunPowers::kM61, fourth * power);
    add(RunPowers::kM62, square * (power * power));
    sums[RunPowers::kM21] += power;
    sums[RunPowers::kM42] += power * power;
    sums[RunPowers::kM63] += power * power * power;
  }
  const double total = join_over_block<Plus>(sums);
  if (threadIdx.x < RunPowers::kCount) static_cast<RunPowers*>(job.sums)[blockIdx.x].sums[threadIdx.x] = total;
}

__device__ __forceinline__ float angle_of(Pair z) { return z.re == 0 && z.im == 0 ? 0 : atan2f(z.im, z.re); }

// With the rounding of one product put back (Kahan), an exact reversal has an imaginary part of +0, and steps by pi.
__device__ __forceinline__ float phase_step(Pair from, Pair to) {
  const float rounded = __fmul_rn(to.re, from.im);
  return angle_of({(to * conjugate(from)).re, fmaf(to.im, from.re, -rounded) + fmaf(-to.re, from.im, rounded)});
}

// What unwrapping has added by the first sample of this thread.
__device__ __forceinline__ int turns_before_thread(const BlockRun& run) {
  __shared__ int turns_of[kPlainThreads];
  int turns = 0;
  for (int index = run.start_of(threadIdx.x); index < min(run.start_of(threadIdx.x + 1), run.steps); ++index) {
    turns += turns_between(angle_of(run.samples[index]), angle_of(run.samples[index + 1]));
  }
  turns_of[threadIdx.x] = turns;
  __syncthreads();
  turns = 0;
  for (unsigned thread = 0; thread < threadIdx.x; ++thread) turns += turns_of[thread];
  return turns;
}

WARPGLASS_KERNEL(signal_phases, RunsJob, kPlainThreads) {
  const BlockRun run{job};
  SampleCheck check{job.samples};
  const int earlier_turns = turns_before_thread(run);
  int turns = earlier_turns;
  double sums[3] = {};
  for (int index = run.start_of(threadIdx.x); index < run.start_of(threadIdx.x + 1); ++index) {
    const float phase = angle_of(check(run.samples[index]));
    sums[0] += phase + kTurn * turns;
    sums[1] += (phase + kTurn * turns) * index;
    if (index < run.steps) turns += turns_between(phase, angle_of(run.samples[index + 1]));
  }
  sums[2] = turns - earlier_turns;
  const double total = join_over_block<Plus>(sums);
  RunPhase& result = static_cast<RunPhase*>(job.sums)[blockIdx.x];
  if (threadIdx.x < 3) (threadIdx.x == 0 ? result.sum : threadIdx.x == 1 ? result.sum_by_index : result.turns) = total;
}

struct Polar {
  double domains[kDnaDomains];
  int turns;  // on the way to the next sample
};

__device__ __forceinline__ Polar polar_at(const BlockRun& run, int index, const PhaseLine* line, int turns) {
  const Pair value = run.samples[index];
  const float amplitude = sqrtf(power_of(value));
  // The record's last sample repeats the step that led to it.
  const int step = min(index, run.steps - 1);
  if (!line) return {{amplitude, angle_of(value), phase_step(run.samples[step], run.samples[step + 1])}, 0};
  const float from = angle_of(run.samples[step]);
  const float to = angle_of(run.samples[step + 1]);
  const double residual = (step == index ? from : to) + kTurn * turns + line->offset - line->slope * index;
  return {{amplitude, residual, unwrapped_step(from, to)}, turns_between(from, to)};
}

WARPGLASS_KERNEL(signal_shapes, RunsJob, kPlainThreads) {
  const BlockRun run{job};
  SampleCheck check{job.samples};
  const PhaseLine* const line = job.lines ? job.lines + blockIdx.x : nullptr;
  const Polar pivot = polar_at(run, 0, line, 0);
  int turns = line ? turns_before_thread(run) : 0;
  double sums[4 * kDnaDomains] = {};
  for (int index = run.start_of(threadIdx.x); index < run.start_of(threadIdx.x + 1); ++index) {
    check(run.samples[index]);
    const Polar polar = polar_at(run, index, line, turns);
    turns += polar.turns;
#pragma unroll
    for (int domain = 0; domain < kDnaDomains; ++domain) {
      const double distance = polar.domains[domain] - pivot.domains[domain];
      const double square = distance * distance;
      sums[4 * domain] += distance;
      sums[4 * domain + 1] += square;
      sums[4 * domain + 2] += square * distance;
      sums[4 * domain + 3] += square * square;
    }
  }
  const double total = join_over_block<Plus>(sums);
  RunShape& shape = static_cast<RunShape*>(job.sums)[blockIdx.x];
  if (threadIdx.x < 4 * kDnaDomains) shape.domains[threadIdx.x / 4].powers[threadIdx.x % 4] = total;
  if (threadIdx.x != 0) return;
#pragma unroll
  for (int domain = 0; domain < kDnaDomains; ++domain) shape.domains[domain].pivot = pivot.domains[domain];
}

}  // namespace warpglass::dsp::cuda
