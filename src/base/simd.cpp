#include "base/simd.hpp"

#include <array>
#include <atomic>

namespace warpglass {
namespace {

Simd widest_simd() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
    return Simd::baseline;
  const bool has_avx512 =
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return has_avx512 ? Simd::avx512 : Simd::avx2;
#else
  return Simd::baseline;
#endif
}

std::atomic<Simd>& simd_in_use() {
  static std::atomic<Simd> simd = widest_simd();
  return simd;
}

}  // namespace

std::span<const Simd> supported_simd() {
  static constexpr std::array kAll{Simd::baseline, Simd::avx2, Simd::avx512};
  return std::span{kAll}.first(static_cast<std::size_t>(widest_simd()) + 1);
}

Simd chosen_simd() { return simd_in_use().load(std::memory_order_relaxed); }

SimdChoice::SimdChoice(Simd simd) : previous_(simd_in_use().exchange(simd)) {}
SimdChoice::~SimdChoice() { simd_in_use() = previous_; }

}  // namespace warpglass
