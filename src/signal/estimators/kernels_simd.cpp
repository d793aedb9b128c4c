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

RowValues dot_rows(const RowGroup& rows, std::span<const double> vector) {
  const Doubles tag;
  auto sum0 = hn::Zero(tag), sum1 = sum0, sum2 = sum0, sum3 = sum0;
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= vector.size(); at += hn::Lanes(tag)) {
    const auto x = hn::LoadU(tag, &vector[at]);
    sum0 = hn::MulAdd(load_widened(rows[0] + at), x, sum0);
    sum1 = hn::MulAdd(load_widened(rows[1] + at), x, sum1);
    sum2 = hn::MulAdd(load_widened(rows[2] + at), x, sum2);
    sum3 = hn::MulAdd(load_widened(rows[3] + at), x, sum3);
  }
  RowValues dots{total(tag, sum0), total(tag, sum1), total(tag, sum2), total(tag, sum3)};
  for (; at < vector.size(); ++at) {
    for (std::size_t row = 0; row < kRowsAtOnce; ++row) dots[row] += rows[row][at] * vector[at];
  }
  return dots;
}

void add_weighted_rows(const RowGroup& rows, const RowValues& weights, std::span<double> sum) {
  const Doubles tag;
  const auto [row0, row1, row2, row3] = rows;
  const auto weight0 = hn::Set(tag, weights[0]), weight1 = hn::Set(tag, weights[1]);
  const auto weight2 = hn::Set(tag, weights[2]), weight3 = hn::Set(tag, weights[3]);
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= sum.size(); at += hn::Lanes(tag)) {
    auto x = hn::MulAdd(load_widened(row0 + at), weight0, hn::LoadU(tag, &sum[at]));
    x = hn::MulAdd(load_widened(row1 + at), weight1, x);
    x = hn::MulAdd(load_widened(row2 + at), weight2, x);
    hn::StoreU(hn::MulAdd(load_widened(row3 + at), weight3, x), tag, &sum[at]);
  }
  for (; at < sum.size(); ++at) {
    for (std::size_t row = 0; row < kRowsAtOnce; ++row) sum[at] += rows[row][at] * weights[row];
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
  return WARPGLASS_SIMD(dot_rows)(rows, vector);
}

void add_weighted_rows(const RowGroup& rows, const RowValues& weights, std::span<double> sum) {
  WARPGLASS_SIMD(add_weighted_rows)(rows, weights, sum);
}

void mix_channels(const float* block, std::span<const float> weights, float* mixed) {
  WARPGLASS_SIMD(mix_channels)(block, weights, mixed);
}

void add_contrast_sums(const float* block, std::span<const float> weights, double* sums) {
  WARPGLASS_SIMD(add_contrast_sums)(block, weights, sums);
}

}  // namespace warpglass::dsp::kernels
#endif
