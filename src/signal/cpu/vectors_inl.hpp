// Vectors of complex numbers. A part of kernels_simd.cpp.

namespace warpglass::dsp::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// With 16 lanes the smallest fused FFT would have 256 points. AVX-512 still doubles the registers.
using Floats = hn::CappedTag<float, kMostLanes>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr std::size_t kLanes = hn::MaxLanes(kFloats);
constexpr std::size_t kRow = 2 * kLanes;  // the floats of a complex vector

HWY_INLINE Vector all(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vector load(const float* values) { return hn::LoadU(kFloats, values); }
HWY_INLINE void store(Vector vector, float* values) { hn::StoreU(vector, kFloats, values); }
HWY_INLINE float sum_of(Vector vector) { return hn::GetLane(hn::SumOfLanes(kFloats, vector)); }
HWY_INLINE float max_of(Vector vector) { return hn::GetLane(hn::MaxOfLanes(kFloats, vector)); }

struct Complexes {
  Vector re;
  Vector im;
};

HWY_INLINE Complexes operator+(Complexes a, Complexes b) { return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)}; }
HWY_INLINE Complexes operator-(Complexes a, Complexes b) { return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)}; }
HWY_INLINE Complexes operator*(Complexes a, Vector b) { return {hn::Mul(a.re, b), hn::Mul(a.im, b)}; }
HWY_INLINE Complexes operator*(Complexes a, Complexes b) {
  return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::MulAdd(a.im, b.re, hn::Mul(a.re, b.im))};
}
HWY_INLINE Complexes times_conjugate(Complexes a, Complexes b) {
  return {hn::MulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::NegMulAdd(a.re, b.im, hn::Mul(a.im, b.re))};
}
// a + b * factor, a - b * factor, a + jb and a - jb
HWY_INLINE Complexes plus_scaled(Complexes a, Complexes b, Vector factor) {
  return {hn::MulAdd(b.re, factor, a.re), hn::MulAdd(b.im, factor, a.im)};
}
HWY_INLINE Complexes minus_scaled(Complexes a, Complexes b, Vector factor) {
  return {hn::NegMulAdd(b.re, factor, a.re), hn::NegMulAdd(b.im, factor, a.im)};
}
HWY_INLINE Complexes plus_j(Complexes a, Complexes b) { return {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)}; }
HWY_INLINE Complexes minus_j(Complexes a, Complexes b) { return {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)}; }

HWY_INLINE Vector power_of(Complexes a) { return hn::MulAdd(a.im, a.im, hn::Mul(a.re, a.re)); }
// Swapping the parts before and after a forward FFT makes it an inverse one.
HWY_INLINE Complexes swapped(Complexes a) { return {a.im, a.re}; }

HWY_INLINE Complexes all(Complex value) { return {all(value.real()), all(value.imag())}; }
HWY_INLINE Complexes load_row(const float* row) { return {load(row), load(row + kLanes)}; }
HWY_INLINE void store_row(Complexes value, float* row) {
  store(value.re, row);
  store(value.im, row + kLanes);
}

HWY_INLINE const float* floats_of(const Complex* samples) { return reinterpret_cast<const float*>(samples); }

HWY_INLINE Complexes load(const Complex* samples) {
  Complexes value;
  hn::LoadInterleaved2(kFloats, floats_of(samples), value.re, value.im);
  return value;
}
HWY_INLINE void store(Complexes value, Complex* samples) {
  hn::StoreInterleaved2(value.re, value.im, kFloats, reinterpret_cast<float*>(samples));
}

// Where fewer than a vector remain, `filler` makes up the rest.
HWY_INLINE Complexes load_some(const Complex* samples, std::size_t remaining, Complex filler) {
  if (HWY_LIKELY(remaining >= kLanes)) return load(samples);
  std::array<Complex, kLanes> last;
  for (std::size_t lane = 0; lane < kLanes; ++lane) last[lane] = lane < remaining ? samples[lane] : filler;
  return load(last.data());
}

// Four lanes of each of kLanes rows, as four vectors with a lane for each row. Loading by halves saves the shuffles
// that would cross them.
template <class Tag>
HWY_INLINE void load_four_columns(Tag tag, const float* rows, hn::Vec<Tag>* columns) {
#if HWY_TARGET != HWY_SCALAR
  hn::Vec<Tag> row[4];
#pragma GCC unroll 4
  for (std::size_t index = 0; index < 4; ++index) {
    if constexpr (hn::MaxLanes(Tag{}) == 4) {
      row[index] = hn::Load(tag, rows + index * kRow);
    } else {
      const hn::Half<Tag> half;
      row[index] = hn::Combine(tag, hn::Load(half, rows + (index + 4) * kRow), hn::Load(half, rows + index * kRow));
    }
  }
  const hn::Repartition<double, Tag> pairs;
  const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(tag, row[0], row[1]));
  const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(tag, row[2], row[3]));
  const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(tag, row[0], row[1]));
  const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(tag, row[2], row[3]));
  columns[0] = hn::BitCast(tag, hn::InterleaveLower(pairs, low01, low23));
  columns[1] = hn::BitCast(tag, hn::InterleaveUpper(pairs, low01, low23));
  columns[2] = hn::BitCast(tag, hn::InterleaveLower(pairs, high01, high23));
  columns[3] = hn::BitCast(tag, hn::InterleaveUpper(pairs, high01, high23));
#else
  columns[0] = hn::Load(tag, rows);
#endif
}

}  // namespace warpglass::dsp::cpu::HWY_NAMESPACE
