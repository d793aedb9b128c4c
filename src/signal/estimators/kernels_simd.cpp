#include <algorithm>
#include <cmath>

#include "base/simd.hpp"
#include "signal/estimators/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "signal/estimators/kernels_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace warpglass::dsp::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Doubles = hn::ScalableTag<double>;

HWY_INLINE hn::Vec<Doubles> load_widened(const float* at) {
  return hn::PromoteTo(Doubles{}, hn::LoadU(hn::Rebind<float, Doubles>{}, at));
}

template <class Tag>
HWY_INLINE double total(Tag tag, hn::Vec<Tag> sums) {
  return hn::GetLane(hn::SumOfLanes(tag, sums));
}

// x - x is 0 for a finite number and NaN for any other.
bool are_finite(std::span<const float> values) {
  const Floats tag;
  auto bits = hn::Zero(tag);
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= values.size(); at += hn::Lanes(tag)) {
    const auto x = hn::LoadU(tag, &values[at]);
    bits = hn::Or(bits, hn::Sub(x, x));
  }
  for (; at < values.size(); ++at) {
    if (!std::isfinite(values[at])) return false;
  }
  return total(tag, bits) == 0;
}

template <std::size_t Count>
std::array<RowValues, Count> dot_rows(const RowGroup rows, const double* vectors, std::size_t length) {
  const Doubles tag;
  hn::Vec<Doubles> sums[Count * kRowsAtOnce];
#pragma GCC unroll 8
  for (auto& sum : sums) sum = hn::Zero(tag);
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= length; at += hn::Lanes(tag)) {
#pragma GCC unroll 4
    for (std::size_t row = 0; row < kRowsAtOnce; ++row) {
      const auto cells = load_widened(rows[row] + at);
#pragma GCC unroll 2
      for (std::size_t each = 0; each < Count; ++each)
        sums[row * Count + each] =
            hn::MulAdd(cells, hn::LoadU(tag, vectors + each * length + at), sums[row * Count + each]);
    }
  }
  std::array<RowValues, Count> dots;
#pragma GCC unroll 8
  for (std::size_t sum = 0; sum < Count * kRowsAtOnce; ++sum) dots[sum % Count][sum / Count] = total(tag, sums[sum]);
  for (; at < length; ++at) {
    for (std::size_t row = 0; row < kRowsAtOnce; ++row) {
      for (std::size_t each = 0; each < Count; ++each) dots[each][row] += rows[row][at] * vectors[each * length + at];
    }
  }
  return dots;
}

template <std::size_t Count>
void add_weighted_rows(const RowGroup rows, const std::array<RowValues, Count> weights, double* sums,
                       std::size_t length, const float* ahead) {
  constexpr std::size_t kLineFloats = 16;
  const Doubles tag;
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= length; at += hn::Lanes(tag)) {
    for (std::size_t line = 0; line < kRowsAtOnce * hn::Lanes(tag); line += kLineFloats)
      __builtin_prefetch(ahead + kRowsAtOnce * at + line, 0, 2);
    hn::Vec<Doubles> cells[kRowsAtOnce];
#pragma GCC unroll 4
    for (std::size_t row = 0; row < kRowsAtOnce; ++row) cells[row] = load_widened(rows[row] + at);
#pragma GCC unroll 2
    for (std::size_t each = 0; each < Count; ++each) {
      auto sum = hn::LoadU(tag, sums + each * length + at);
#pragma GCC unroll 4
      for (std::size_t row = 0; row < kRowsAtOnce; ++row)
        sum = hn::MulAdd(cells[row], hn::Set(tag, weights[each][row]), sum);
      hn::StoreU(sum, tag, sums + each * length + at);
    }
  }
  for (; at < length; ++at) {
    for (std::size_t row = 0; row < kRowsAtOnce; ++row) {
      for (std::size_t each = 0; each < Count; ++each) sums[each * length + at] += rows[row][at] * weights[each][row];
    }
  }
}

void mix_channels(const float* block, std::span<const float> weights, float* mixed) {
  const Floats tag;
  for (std::size_t at = 0; at < kBlockSamples; at += hn::Lanes(tag)) {
    auto real_real = hn::Zero(tag), imag_imag = real_real, real_imag = real_real, imag_real = real_real;
    const float* z = block + at;
    for (std::size_t part = 0; part < weights.size(); part += 2, z += kChannelFloats) {
      const auto w_real = hn::Set(tag, weights[part]), w_imag = hn::Set(tag, weights[part + 1]);
      const auto z_real = hn::LoadU(tag, z), z_imag = hn::LoadU(tag, z + kBlockSamples);
      real_real = hn::MulAdd(w_real, z_real, real_real);
      imag_imag = hn::MulAdd(w_imag, z_imag, imag_imag);
      real_imag = hn::MulAdd(w_real, z_imag, real_imag);
      imag_real = hn::MulAdd(w_imag, z_real, imag_real);
    }
    hn::StoreU(hn::Sub(real_real, imag_imag), tag, mixed + at);
    hn::StoreU(hn::Add(real_imag, imag_real), tag, mixed + kBlockSamples + at);
  }
}

// Turns y into y g, and adds the two sums that do not depend on a channel.
HWY_INLINE void apply_contrast(float* y, double* sums) {
  const Floats tag;
  const auto offset = hn::Set(tag, kContrastOffset);
  auto square_real = hn::Zero(tag), square_imag = square_real, g_squared = square_real;
  for (std::size_t at = 0; at < kBlockSamples; at += hn::Lanes(tag)) {
    auto real = hn::LoadU(tag, y + at), imag = hn::LoadU(tag, y + kBlockSamples + at);
    const auto g = hn::Div(hn::Set(tag, 1), hn::MulAdd(real, real, hn::MulAdd(imag, imag, offset)));
    real = hn::Mul(real, g);
    imag = hn::Mul(imag, g);
    hn::StoreU(real, tag, y + at);
    hn::StoreU(imag, tag, y + kBlockSamples + at);
    square_real = hn::Add(square_real, hn::MulSub(imag, imag, hn::Mul(real, real)));
    square_imag = hn::MulAdd(real, imag, square_imag);
    g_squared = hn::MulAdd(g, g, g_squared);
  }
  sums[0] += total(tag, square_real);
  sums[1] += 2 * total(tag, square_imag);
  sums[2] += kContrastOffset * total(tag, g_squared);  // g + v g' is 0.1 g²
}

void add_contrast_sums(const float* block, std::span<const float> weights, double* sums) {
  const Floats tag;
  HWY_ALIGN std::array<float, kChannelFloats> y;
  mix_channels(block, weights, y.data());
  apply_contrast(y.data(), sums + weights.size());
  for (std::size_t part = 0; part < weights.size(); part += 2, block += kChannelFloats) {
    auto real_real = hn::Zero(tag), imag_imag = real_real, real_imag = real_real, imag_real = real_real;
    for (std::size_t at = 0; at < kBlockSamples; at += hn::Lanes(tag)) {
      const auto z_real = hn::LoadU(tag, block + at), z_imag = hn::LoadU(tag, block + kBlockSamples + at);
      const auto y_real = hn::Load(tag, &y[at]), y_imag = hn::Load(tag, &y[kBlockSamples + at]);
      real_real = hn::MulAdd(z_real, y_real, real_real);
      imag_imag = hn::MulAdd(z_imag, y_imag, imag_imag);
      real_imag = hn::MulAdd(z_real, y_imag, real_imag);
      imag_real = hn::MulAdd(z_imag, y_real, imag_real);
    }
    sums[part] += total(tag, hn::Add(real_real, imag_imag));
    sums[part + 1] += total(tag, hn::Sub(imag_real, real_imag));
  }
}

}  // namespace warpglass::dsp::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::dsp::kernels {

bool are_finite(std::span<const float> values) { return WARPGLASS_SIMD(are_finite)(values); }

RowValues dot_rows(const RowGroup& rows, std::span<const double> vector) {
  return WARPGLASS_SIMD(dot_rows<1>)(rows, vector.data(), vector.size())[0];
}

RowValuePair dot_rows_twice(const RowGroup& rows, const double* vectors, std::size_t length) {
  return WARPGLASS_SIMD(dot_rows<2>)(rows, vectors, length);
}

void add_weighted_rows(const RowGroup& rows, const RowValues& weights, std::span<double> sum, const float* ahead) {
  WARPGLASS_SIMD(add_weighted_rows<1>)(rows, {weights}, sum.data(), sum.size(), ahead);
}

void add_weighted_rows_twice(const RowGroup& rows, const RowValuePair& weights, double* sums, std::size_t length,
                             const float* ahead) {
  WARPGLASS_SIMD(add_weighted_rows<2>)(rows, weights, sums, length, ahead);
}

void mix_channels(const float* block, std::span<const float> weights, float* mixed) {
  WARPGLASS_SIMD(mix_channels)(block, weights, mixed);
}

void add_contrast_sums(const float* block, std::span<const float> weights, double* sums) {
  WARPGLASS_SIMD(add_contrast_sums)(block, weights, sums);
}

}  // namespace warpglass::dsp::kernels
#endif
