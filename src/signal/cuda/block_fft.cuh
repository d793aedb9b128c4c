#pragma once

// An FFT in the registers of a group of threads, by Stockham's passes of radix 16. Before and after it, thread t holds
// the points t, t + threads, t + 2 * threads and so on, whatever the size. So one kernel serves every size, and fuses
// its own loads and reductions to the FFT with no trip through memory.

#include "signal/cuda/pairs.cuh"

namespace warpglass::dsp::cuda {

using Points = Pair[kPointsEach];

// Joins the DFTs of the even and the odd inputs. Everything is unrolled, so the roots are constants.
template <int Radix>
__device__ __forceinline__ void small_dft(Pair (&x)[Radix]) {
  if constexpr (Radix > 1) {
    constexpr float kCosines[] = {1, 0.923879533F, 0.707106781F, 0.382683432F, 0};
    Pair even[Radix / 2];
    Pair odd[Radix / 2];
#pragma unroll
    for (int index = 0; index < Radix / 2; ++index) {
      even[index] = x[2 * index];
      odd[index] = x[2 * index + 1];
    }
    small_dft(even);
    small_dft(odd);
#pragma unroll
    for (int index = 0; index < Radix / 2; ++index) {
      const int sixteenths = index * (16 / Radix);
      const Pair other = sixteenths < 4 ? odd[index] : times_minus_j(odd[index]);
      if (sixteenths % 4 == 0) {
        x[index] = even[index] + other;
        x[index + Radix / 2] = even[index] - other;
      } else {
        // With the cosine taken out of the root, the butterfly is six multiply-adds.
        const float cosine = kCosines[sixteenths % 4];
        const Pair turned = other + times_minus_j(other) * (kCosines[4 - sixteenths % 4] / cosine);
        x[index] = even[index] + turned * cosine;
        x[index + Radix / 2] = even[index] - turned * cosine;
      }
    }
  }
}

// Every thread of the block must make the same calls.
class GroupFft {
 public:
  __device__ __forceinline__ explicit GroupFft(const FftTables& tables)
      : tables_(tables),
        threads_(tables.threads()),
        thread_(threadIdx.x & (threads_ - 1)),
        shared_(gpu::dynamic_shared<Pair>() + threadIdx.x / threads_ * tables.shared_place(tables.points)) {}

  __device__ __forceinline__ int thread() const { return thread_; }
  __device__ __forceinline__ int threads() const { return threads_; }
  __device__ __forceinline__ int index_of(int point) const { return thread_ + point * threads_; }
  // Among the groups along one axis of the grid.
  __device__ __forceinline__ unsigned group(unsigned block) const {
    return (block * blockDim.x + threadIdx.x) / threads_;
  }

  // Keeps the compiler from holding every point's indices in registers through a loop, for which it would spill others.
  __device__ __forceinline__ void forget_indices() {
#ifdef __CUDACC__
    asm volatile("" : "+r"(thread_), "+r"(threads_));
#endif
  }

  // Points from the size on must be 0 before, and mean nothing after.
  __device__ __forceinline__ void of_any_size(Points& x) const {
    const bool chirps = tables_.chirp != nullptr;
    if (chirps) multiply<false>(x, tables_.chirp, tables_.size);
#pragma unroll 1
    for (int round = 0; round < (chirps ? 2 : 1); ++round) {
      // Conjugating before and after makes the second FFT an inverse one.
      if (round == 1) multiply<true>(x, tables_.filter, tables_.points);
      of_power_of_two(x);
    }
    if (!chirps) return;
#pragma unroll
    for (Pair& value : x) value = conjugate(value);
    multiply<false>(x, tables_.chirp, tables_.size);
  }

  __device__ __forceinline__ void of_power_of_two(Points& x) const {
    const Pair* twiddles = tables_.twiddles;
    int span = 1;
#pragma unroll 1
    for (; span <= threads_; span *= kPointsEach) {
      const int place = thread_ & (span - 1);
      if (span > 1) {
#pragma unroll
        for (int input = 1; input < kPointsEach; ++input) x[input] = x[input] * twiddles[(input - 1) * span + place];
        twiddles += (kPointsEach - 1) * span;
      }
      small_dft(x);
      if (span == threads_) return;
      exchange(x, (thread_ - place) * kPointsEach + place, span);
    }
    if (2 * span == tables_.points) last_pass<2>(x, twiddles);
    if (4 * span == tables_.points) last_pass<4>(x, twiddles);
    if (8 * span == tables_.points) last_pass<8>(x, twiddles);
  }

 private:
  template <bool Conjugate>
  __device__ __forceinline__ void multiply(Points& x, const Pair* table, int count) const {
#pragma unroll
    for (int point = 0; point < kPointsEach; ++point) {
      if (index_of(point) < count) x[point] = x[point] * table[index_of(point)];
      if (Conjugate) x[point] = conjugate(x[point]);
    }
  }

  __device__ __forceinline__ void exchange(Points& x, int first, int span) const {
    Pair* const written = shared_ + tables_.shared_place(first);
    __syncthreads();
#pragma unroll
    for (int point = 0; point < kPointsEach; ++point) written[point * tables_.shared_place(span)] = x[point];
    __syncthreads();
#pragma unroll
    for (int point = 0; point < kPointsEach; ++point) x[point] = shared_[tables_.shared_place(index_of(point))];
  }

  template <int Radix>
  __device__ __forceinline__ void last_pass(Points& x, const Pair* twiddles) const {
    constexpr int kButterflies = kPointsEach / Radix;
#pragma unroll
    for (int butterfly = 0; butterfly < kButterflies; ++butterfly) {
      Pair inputs[Radix] = {x[butterfly]};
#pragma unroll
      for (int input = 1; input < Radix; ++input) {
        const int point = butterfly + input * kButterflies;
        inputs[input] = x[point] * twiddles[index_of(point - kButterflies)];
      }
      small_dft(inputs);
#pragma unroll
      for (int output = 0; output < Radix; ++output) x[butterfly + output * kButterflies] = inputs[output];
    }
  }

  const FftTables& tables_;
  int threads_;
  int thread_;
  Pair* shared_;
};

}  // namespace warpglass::dsp::cuda
