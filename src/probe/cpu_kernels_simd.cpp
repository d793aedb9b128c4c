#include <utility>

#include "base/simd.hpp"
#include "probe/cpu_kernels.hpp"

// Highway compiles this file once for each set of instructions.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "probe/cpu_kernels_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace warpglass::probe::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

// Enough to keep two pipes of four or five stages full, and few enough for 16 registers.
constexpr int kSums = 12;

// Parameters rather than an array, which scalable vectors cannot be put in.
template <class... Sums>
HWY_INLINE double run_rounds(int rounds, Vector one, Sums... sums) {
  for (int round = 0; round < rounds; ++round) ((sums = hn::MulAdd(sums, one, one)), ...);
  return (static_cast<double>(hn::GetLane(hn::SumOfLanes(Floats{}, sums))) + ...);
}

// Each sum starts from its own number, or the compiler would compute only one.
template <int... Start>
HWY_INLINE double count_from(std::integer_sequence<int, Start...> /*starts*/, int rounds, float one) {
  const double total = run_rounds(rounds, hn::Set(Floats{}, one), hn::Set(Floats{}, Start)...);
  return total - static_cast<double>(hn::Lanes(Floats{}) * (Start + ...));
}

double count_multiply_adds(int rounds, float one) {
  return count_from(std::make_integer_sequence<int, kSums>{}, rounds, one);
}

double count_per_round() { return static_cast<double>(kSums * hn::Lanes(Floats{})); }

// Four streams keep more loads in flight than one.
double sum_of(const float* values, std::size_t size) {
  const Floats tag;
  const std::size_t quarter = size / 4;
  Vector sum = hn::Zero(tag);
  for (const float* at = values; at < values + quarter; at += hn::Lanes(tag)) {
    const Vector low = hn::Add(hn::LoadU(tag, at), hn::LoadU(tag, at + quarter));
    const Vector high = hn::Add(hn::LoadU(tag, at + 2 * quarter), hn::LoadU(tag, at + 3 * quarter));
    sum = hn::Add(sum, hn::Add(low, high));
  }
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

const char* target_name() { return HWY_TARGET <= HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET); }

}  // namespace warpglass::probe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::probe {

double multiply_adds_per_round() { return WARPGLASS_SIMD(count_per_round)(); }
double multiply_add(int rounds, float one) { return WARPGLASS_SIMD(count_multiply_adds)(rounds, one); }
double add_up(std::span<const float> values) { return WARPGLASS_SIMD(sum_of)(values.data(), values.size()); }
std::string vector_instructions() { return WARPGLASS_SIMD(target_name)(); }

}  // namespace warpglass::probe
#endif
