#pragma once

// CUDA's keywords and built-in functions, for the host's compiler. One thread runs at a time, so atomics are plain.

#include <math.h>
#include <vector_functions.h>
#include <vector_types.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numbers>
#include <type_traits>
#include <utility>

#include "emulated_gpu/block.hpp"

#undef __shared__
#define __shared__ static
#undef __forceinline__
#define __forceinline__ inline

#define WARPGLASS_KERNEL(name, Job, most_threads)                                                     \
  static void name(const Job& job);                                                                   \
  extern "C" [[gnu::visibility("default")]] const ::warpglass::emulated::KernelEntry emulated_##name{ \
      [](const void* job) { name(*static_cast<const Job*>(job)); }, sizeof(Job), (most_threads)};     \
  static void name(const Job& job)

inline constexpr const auto& threadIdx = warpglass::emulated::position.thread;
inline constexpr const auto& blockIdx = warpglass::emulated::position.block;
inline constexpr const auto& blockDim = warpglass::emulated::position.threads;
inline constexpr const auto& gridDim = warpglass::emulated::position.blocks;
inline constexpr int warpSize = 32;

namespace warpglass::gpu {

template <class T>
T* dynamic_shared() {
  return reinterpret_cast<T*>(emulated::position.shared);
}

}  // namespace warpglass::gpu

namespace warpglass::emulated {

template <class T>
const WarpValues& share(unsigned mask, T value) {
  static_assert(std::is_arithmetic_v<T>);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return meet_warp(mask, bits);
}

// A lane outside the caller's group of `width` gives its own value, and one that took no part gives NaN.
template <class T>
T shuffle(unsigned mask, T value, int lane, int width) {
  const WarpValues& values = share(mask, value);
  if (lane < 0 || lane / width != static_cast<int>(position.lane) / width) return value;
  const std::uint64_t bits = values.lanes >> lane & 1 ? values.of_lane[lane] : ~std::uint64_t{0};
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
unsigned lanes_with(unsigned mask, T value, std::uint64_t wanted) {
  const WarpValues& values = share(mask, value);
  unsigned lanes = 0;
  for (int lane = 0; lane < warpSize; ++lane) lanes |= unsigned{values.of_lane[lane] == wanted} << lane;
  return lanes & values.lanes;
}

template <class T>
using Same = std::type_identity_t<T>;

}  // namespace warpglass::emulated

inline void __syncthreads() { warpglass::emulated::meet_block(false); }
inline int __syncthreads_count(int vote) { return warpglass::emulated::meet_block(vote != 0)[0]; }
inline int __syncthreads_or(int vote) { return warpglass::emulated::meet_block(vote != 0)[0] != 0; }
inline int __syncthreads_and(int vote) { return warpglass::emulated::meet_block(vote != 0)[1] == 0; }
inline void __syncwarp(unsigned mask = ~0U) { warpglass::emulated::meet_warp(mask, 0); }
inline void __threadfence() {}
inline void __threadfence_system() {}

inline unsigned __ballot_sync(unsigned mask, int vote) { return warpglass::emulated::lanes_with(mask, vote != 0, 1); }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline unsigned __match_any_sync(unsigned mask, unsigned key) {
  return warpglass::emulated::lanes_with(mask, key, key);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize) {
  using namespace warpglass::emulated;
  return shuffle(mask, value, position.lane / width * width + (lane & (width - 1)), width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  return warpglass::emulated::shuffle(mask, value, warpglass::emulated::position.lane + by, width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  return warpglass::emulated::shuffle(mask, value, warpglass::emulated::position.lane - by, width);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  return warpglass::emulated::shuffle(mask, value, warpglass::emulated::position.lane ^ bits, width);
}

#define EMULATED_ATOMIC(name, result)                  \
  template <class T>                                   \
  T name(T* at, warpglass::emulated::Same<T> value) {  \
    return std::exchange(*at, static_cast<T>(result)); \
  }
EMULATED_ATOMIC(atomicAdd, *at + value)
EMULATED_ATOMIC(atomicSub, *at - value)
EMULATED_ATOMIC(atomicMin, std::min(*at, value))
EMULATED_ATOMIC(atomicMax, std::max(*at, value))
EMULATED_ATOMIC(atomicOr, *at | value)
EMULATED_ATOMIC(atomicAnd, (*at) & value)
EMULATED_ATOMIC(atomicExch, value)
EMULATED_ATOMIC(atomicInc, *at >= value ? 0 : *at + 1)
template <class T>
T atomicCAS(T* at, warpglass::emulated::Same<T> expected, warpglass::emulated::Same<T> value) {
  return std::exchange(*at, *at == expected ? value : *at);
}

#define EMULATED_LOAD(name) \
  template <class T>        \
  T name(const T* at) {     \
    return *at;             \
  }
EMULATED_LOAD(__ldg)
EMULATED_LOAD(__ldcg)
EMULATED_LOAD(__ldcs)

template <class A, class B>
std::common_type_t<A, B> min(A a, B b) {
  return b < a || a != a ? b : a;
}
template <class A, class B>
std::common_type_t<A, B> max(A a, B b) {
  return a < b || a != a ? b : a;
}

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __popcll(unsigned long long bits) { return std::popcount(bits); }
inline int __clz(unsigned bits) { return std::countl_zero(bits); }
inline int __clzll(unsigned long long bits) { return std::countl_zero(bits); }
inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }
inline int __ffsll(unsigned long long bits) { return __builtin_ffsll(bits); }
inline unsigned __brev(unsigned bits) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (bits >> bit & 1) << (31 - bit);
  return reversed;
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return (std::uint64_t{high} << 32 | low) << (by & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return (std::uint64_t{high} << 32 | low) >> (by & 31);
}
inline unsigned __vcmpeq4(unsigned a, unsigned b) {
  unsigned equal = 0;
  for (unsigned byte = 0xff; byte != 0; byte <<= 8) equal |= (a ^ b) & byte ? 0 : byte;
  return equal;
}

inline int __float_as_int(float value) { return std::bit_cast<int>(value); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __int_as_float(int bits) { return std::bit_cast<float>(bits); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }
inline double __longlong_as_double(long long bits) { return std::bit_cast<double>(bits); }

inline float rsqrtf(float value) { return 1 / sqrtf(value); }
inline double rsqrt(double value) { return 1 / sqrt(value); }
inline float __fdividef(float a, float b) { return a / b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fadd_rn(float a, float b) { return a + b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __dadd_rn(double a, double b) { return a + b; }
inline void sincospi(double half_turns, double* sine, double* cosine) {
  sincos(half_turns * std::numbers::pi, sine, cosine);
}
inline void sincospif(float half_turns, float* sine, float* cosine) {
  *sine = sin(half_turns * std::numbers::pi);
  *cosine = cos(half_turns * std::numbers::pi);
}
// glibc declares these names, and does not define them.
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sincosf sincosf
