#pragma once

#include "gpu/kernel.cuh"
#include "signal/cuda/jobs.hpp"

namespace warpglass::dsp::cuda {

WARPGLASS_PORTABLE Pair operator+(Pair a, Pair b) { return {a.re + b.re, a.im + b.im}; }
WARPGLASS_PORTABLE Pair operator-(Pair a, Pair b) { return {a.re - b.re, a.im - b.im}; }
WARPGLASS_PORTABLE Pair operator*(Pair a, float b) { return {a.re * b, a.im * b}; }
WARPGLASS_PORTABLE Pair operator*(Pair a, Pair b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
WARPGLASS_PORTABLE Pair conjugate(Pair a) { return {a.re, -a.im}; }
WARPGLASS_PORTABLE Pair times_minus_j(Pair a) { return {a.im, -a.re}; }
WARPGLASS_PORTABLE float power_of(Pair a) { return a.re * a.re + a.im * a.im; }

// exp(-2 pi j * power / order), where the order is a power of two.
__device__ __forceinline__ Pair root_of(unsigned power, unsigned order) {
  Pair root;
  sincospif(-2.0F * static_cast<float>(power & (order - 1)) / static_cast<float>(order), &root.im, &root.re);
  return root;
}

// Notes a bad sample in a predicate, which costs less than a branch at each.
class SampleCheck {
 public:
  __device__ __forceinline__ explicit SampleCheck(const CheckedSamples& samples) : samples_(samples) {}
  __device__ __forceinline__ ~SampleCheck() {
    if (!good_) *samples_.refused = 1;
  }

  __device__ __forceinline__ Pair operator()(Pair value) {
    good_ &= (fabsf(value.re) <= samples_.limit) & (fabsf(value.im) <= samples_.limit);
    return value;
  }

 private:
  const CheckedSamples& samples_;
  bool good_ = true;
};

// Floats of 0 or more have the order of their bits.
__device__ __forceinline__ void raise_to(float value, float* cell) {
  if (value > 0) atomicMax(reinterpret_cast<unsigned*>(cell), __float_as_uint(value));
}

struct Plus {
  __device__ __forceinline__ double operator()(double a, double b) const { return a + b; }
};

struct Larger {
  __device__ __forceinline__ double operator()(double a, double b) const { return fmax(a, b); }
};

// Joins each of the values over a block of kPlainThreads, from 0. Thread i gets the i-th result.
template <class Join, class T, unsigned Count>
__device__ __forceinline__ double join_over_block(const T (&values)[Count]) {
  constexpr unsigned kParts = 8;
  static_assert(Count * kParts <= kPlainThreads);
  __shared__ T all[Count][kPlainThreads + kParts];
  __shared__ double parts[Count * kParts];
#pragma unroll
  for (unsigned index = 0; index < Count; ++index) all[index][threadIdx.x] = values[index];
  __syncthreads();
  if (threadIdx.x < Count * kParts) {
    double part = 0;
    for (unsigned thread = threadIdx.x % kParts; thread < kPlainThreads; thread += kParts) {
      part = Join{}(part, all[threadIdx.x / kParts][thread]);
    }
    parts[threadIdx.x] = part;
  }
  __syncthreads();
  double whole = 0;
  for (unsigned part = 0; part < kParts && threadIdx.x < Count; ++part) {
    whole = Join{}(whole, parts[threadIdx.x * kParts + part]);
  }
  return whole;
}

}  // namespace warpglass::dsp::cuda
