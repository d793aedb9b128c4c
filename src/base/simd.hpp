#pragma once

// Chooses among the copies of a function that Highway compiles from a file named *_simd.cpp. Highway's own dispatch is
// in a shared library that spends 6 ms timing the clock when it loads, which every command would wait for.

#include <cstdint>
#include <span>
#include <type_traits>

namespace warpglass {

enum class Simd : std::uint8_t { baseline, avx2, avx512 };

// Those that this processor has, the narrowest first.
std::span<const Simd> supported_simd();
// The widest, unless a SimdChoice lives.
Simd chosen_simd();

// For tests and benchmarks: every thread uses these instructions while it lives.
class SimdChoice {
 public:
  explicit SimdChoice(Simd simd);
  SimdChoice(const SimdChoice&) = delete;
  ~SimdChoice();

 private:
  Simd previous_;
};

template <class Function>
Function* for_chosen_simd(Function* baseline, std::type_identity_t<Function*> avx2,
                          std::type_identity_t<Function*> avx512) {
  const Simd simd = chosen_simd();
  if (avx512 && simd >= Simd::avx512) return avx512;
  return avx2 && simd >= Simd::avx2 ? avx2 : baseline;
}

}  // namespace warpglass

// In the HWY_ONCE part of the file: WARPGLASS_SIMD(add_up)(values).
#define WARPGLASS_SIMD(function) \
  ::warpglass::for_chosen_simd(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function))
