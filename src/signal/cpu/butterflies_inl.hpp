// The DFTs of 1 to 5 and of 8 points, in place and in every lane. A part of kernels_simd.cpp.

namespace warpglass::dsp::cpu::HWY_NAMESPACE {

HWY_INLINE void dft(Complexes (&/*x*/)[1]) {}

HWY_INLINE void dft(Complexes (&x)[2]) {
  const Complexes difference = x[0] - x[1];
  x[0] = x[0] + x[1];
  x[1] = difference;
}

HWY_INLINE void dft(Complexes (&x)[3]) {
  const Complexes sum = x[1] + x[2];
  const Complexes across = (x[1] - x[2]) * all(std::numbers::sqrt3_v<float> / 2);
  const Complexes along = minus_scaled(x[0], sum, all(0.5F));
  x[0] = x[0] + sum;
  x[1] = minus_j(along, across);
  x[2] = plus_j(along, across);
}

HWY_INLINE void dft(Complexes (&x)[4]) {
  const Complexes even_sum = x[0] + x[2];
  const Complexes even_difference = x[0] - x[2];
  const Complexes odd_sum = x[1] + x[3];
  const Complexes odd_difference = x[1] - x[3];
  x[0] = even_sum + odd_sum;
  x[1] = minus_j(even_difference, odd_difference);
  x[2] = even_sum - odd_sum;
  x[3] = plus_j(even_difference, odd_difference);
}

HWY_INLINE void dft(Complexes (&x)[5]) {
  const Vector cos72 = all(0.309016994F), cos144 = all(-0.809016994F);
  const Vector sin72 = all(0.951056516F), sin144 = all(0.587785252F);
  const Complexes outer_sum = x[1] + x[4];
  const Complexes outer_difference = x[1] - x[4];
  const Complexes inner_sum = x[2] + x[3];
  const Complexes inner_difference = x[2] - x[3];
  const Complexes along1 = plus_scaled(plus_scaled(x[0], outer_sum, cos72), inner_sum, cos144);
  const Complexes along2 = plus_scaled(plus_scaled(x[0], outer_sum, cos144), inner_sum, cos72);
  const Complexes across1 = plus_scaled(outer_difference * sin72, inner_difference, sin144);
  const Complexes across2 = minus_scaled(outer_difference * sin144, inner_difference, sin72);
  x[0] = x[0] + outer_sum + inner_sum;
  x[1] = minus_j(along1, across1);
  x[2] = minus_j(along2, across2);
  x[3] = plus_j(along2, across2);
  x[4] = plus_j(along1, across1);
}

HWY_INLINE void dft(Complexes (&x)[8]) {
  Complexes even[4] = {x[0], x[2], x[4], x[6]};
  Complexes odd[4] = {x[1], x[3], x[5], x[7]};
  dft(even);
  dft(odd);
  const Vector half_root2 = all(std::numbers::sqrt2_v<float> / 2);
  const Complexes eighth = minus_j(odd[1], odd[1]);
  const Complexes seven_eighths = plus_j(odd[3], odd[3]);
  x[0] = even[0] + odd[0];
  x[4] = even[0] - odd[0];
  x[1] = plus_scaled(even[1], eighth, half_root2);
  x[5] = minus_scaled(even[1], eighth, half_root2);
  x[2] = minus_j(even[2], odd[2]);
  x[6] = plus_j(even[2], odd[2]);
  x[3] = minus_scaled(even[3], seven_eighths, half_root2);
  x[7] = plus_scaled(even[3], seven_eighths, half_root2);
}

}  // namespace warpglass::dsp::cpu::HWY_NAMESPACE
