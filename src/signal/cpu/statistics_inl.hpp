// The sums of cumulants and RF-DNA. A part of kernels_simd.cpp.

namespace warpglass::dsp::cpu::HWY_NAMESPACE {

// Floats sum no more samples than this, before doubles take over.
constexpr std::size_t kFloatSumLength = 256 * kLanes;

HWY_INLINE Vector load_alternating(Complex value, std::size_t first) {
  HWY_ALIGN float parts[kLanes];
  for (std::size_t lane = 0; lane < kLanes; ++lane) parts[lane] = (first + lane) % 2 == 0 ? value.real() : value.imag();
  return load(parts);
}

// I and Q stay interleaved until the end.
RunExtent extent(const Complex* samples, std::size_t count) {
  const Complex pivot = samples[0];
  const Complexes pivots{load_alternating(pivot, 0), load_alternating(pivot, kLanes)};
  RunExtent result{.pivot_re = pivot.real(), .pivot_im = pivot.imag()};
  const std::size_t whole = count - count % kLanes;
  const Complexes last = load_some(samples + whole, count - whole, pivot) - all(pivot);
  result.sum_re = sum_of(last.re);
  result.sum_im = sum_of(last.im);
  Complexes reach{hn::Abs(last.re), hn::Abs(last.im)};
  for (std::size_t start = 0; start < whole; start += kFloatSumLength) {
    Complexes sums = all(Complex{});
    for (std::size_t index = start; index < std::min(whole, start + kFloatSumLength); index += kLanes) {
      const Complexes distance = load_row(floats_of(samples + index)) - pivots;
      sums = sums + distance;
      reach = {hn::Max(reach.re, hn::Abs(distance.re)), hn::Max(reach.im, hn::Abs(distance.im))};
    }
    HWY_ALIGN float parts[kRow];
    store_row(sums, parts);
    for (std::size_t part = 0; part < kRow; part += 2) {
      result.sum_re += parts[part];
      result.sum_im += parts[part + 1];
    }
  }
  result.reach = max_of(hn::Max(reach.re, reach.im));
  return result;
}

HWY_INLINE Complexes plus_product(Complexes sum, Complexes a, Complexes b) {
  return {hn::NegMulAdd(a.im, b.im, hn::MulAdd(a.re, b.re, sum.re)),
          hn::MulAdd(a.im, b.re, hn::MulAdd(a.re, b.im, sum.im))};
}

HWY_INLINE void add_sum(Complexes sum, int index, RunPowers& result) {
  result.sums[index] += sum_of(sum.re);
  result.sums[index + 1] += sum_of(sum.im);
}

// Nineteen sums would not stay in sixteen registers, so the higher powers come from a second loop over z^2 and |z|^2.
HWY_INLINE void add_powers(const Complex* samples, std::size_t count, const Centring& centring, RunPowers& result) {
  HWY_ALIGN float squares[3 * kFloatSumLength];
  const Complex mean{centring.mean_re, centring.mean_im};
  const Complexes means = all(mean);
  const Complexes less_rest = all(-Complex{centring.rest_re, centring.rest_im});
  const Vector scale = all(centring.scale);
  const Complexes zero = all(Complex{});

  Complexes m20 = zero, m30 = zero, m31 = zero;
  Vector m21 = zero.re, m42 = zero.re;
  const auto add_lower = [&](Complexes z, std::size_t index) HWY_ATTR {
    const Vector im_squared = hn::Mul(z.im, z.im);
    const Vector power = hn::MulAdd(z.re, z.re, im_squared);
    const Complexes square{hn::MulSub(z.re, z.re, im_squared), hn::Mul(hn::Add(z.re, z.re), z.im)};
    store_row(square, squares + 3 * index);
    store(power, squares + 3 * index + kRow);
    m20 = m20 + square;
    m21 = hn::Add(m21, power);
    m30 = plus_product(m30, square, z);
    m31 = plus_scaled(m31, z, power);
    m42 = hn::MulAdd(power, power, m42);
  };
  const std::size_t whole = count - count % kLanes;
  for (std::size_t index = 0; index < whole; index += kLanes) {
    add_lower(plus_scaled(less_rest, load(samples + index) - means, scale), index);
  }
  if (whole < count) {
    const Complexes z = plus_scaled(less_rest, load_some(samples + whole, count - whole, mean) - means, scale);
    const auto present = hn::FirstN(kFloats, count - whole);
    add_lower({hn::IfThenElseZero(present, z.re), hn::IfThenElseZero(present, z.im)}, whole);
  }
  add_sum(m20, RunPowers::kM20, result);
  add_sum(m30, RunPowers::kM30, result);
  add_sum(m31, RunPowers::kM31, result);
  result.sums[RunPowers::kM21] += sum_of(m21);
  result.sums[RunPowers::kM42] += sum_of(m42);

  Complexes m40 = zero, m41 = zero, m60 = zero, m61 = zero, m62 = zero;
  Vector m63 = zero.re;
  for (std::size_t index = 0; index < count; index += kLanes) {
    const Complexes square = load_row(squares + 3 * index);
    const Vector power = load(squares + 3 * index + kRow);
    m41 = plus_scaled(m41, square, power);
    const Vector power_squared = hn::Mul(power, power);
    m62 = plus_scaled(m62, square, power_squared);
    m63 = hn::MulAdd(power_squared, power, m63);
    const Complexes fourth{hn::NegMulAdd(square.im, square.im, hn::Mul(square.re, square.re)),
                           hn::Mul(hn::Add(square.re, square.re), square.im)};
    m40 = m40 + fourth;
    m61 = plus_scaled(m61, fourth, power);
    m60 = plus_product(m60, fourth, square);
  }
  add_sum(m40, RunPowers::kM40, result);
  add_sum(m41, RunPowers::kM41, result);
  add_sum(m60, RunPowers::kM60, result);
  add_sum(m61, RunPowers::kM61, result);
  add_sum(m62, RunPowers::kM62, result);
  result.sums[RunPowers::kM63] += sum_of(m63);
}

RunPowers powers(const Complex* samples, std::size_t count, const Centring& centring) {
  RunPowers result{};
  for (std::size_t start = 0; start < count; start += kFloatSumLength) {
    add_powers(samples + start, std::min(kFloatSumLength, count - start), centring, result);
  }
  return result;
}

// atan2 within 3e-7, and 0 at 0. The polynomial is a minimax fit of atan on [0, 1].
HWY_INLINE Vector angle_of(Complexes z) {
  constexpr std::array kTerms{-0.0151325049F, 0.0411218084F, -0.0736670167F, 0.1057393F,
                              -0.141859747F,  0.199903966F,  -0.333329871F};
  constexpr float kPi = std::numbers::pi_v<float>;
  const Vector along = hn::Abs(z.re);
  const Vector across = hn::Abs(z.im);
  const Vector longer = hn::Max(hn::Max(along, across), all(std::numeric_limits<float>::min()));
  const Vector ratio = hn::Div(hn::Min(along, across), longer);
  const Vector square = hn::Mul(ratio, ratio);
  Vector series = all(0.00262223675F);
#pragma GCC unroll 8
  for (const float term : kTerms) series = hn::MulAdd(series, square, all(term));
  Vector angle = hn::MulAdd(hn::Mul(ratio, square), series, ratio);
  angle = hn::IfThenElse(hn::Gt(across, along), hn::Sub(all(kPi / 2), angle), angle);
  angle = hn::IfThenElse(hn::Lt(z.re, all(0.0F)), hn::Sub(all(kPi), angle), angle);
  return hn::CopySignToAbs(angle, z.im);
}

void polar(const Complex* samples, std::size_t count, float* amplitudes, float* phases) {
  for (std::size_t index = 0; index < count; index += kLanes) {
    const Complexes z = load_some(samples + index, count - index, {});
    store(hn::Sqrt(power_of(z)), amplitudes + index);
    store(angle_of(z), phases + index);
  }
}

void phase_steps(const Complex* samples, std::size_t count, float* steps) {
  for (std::size_t index = 0; index < count; index += kLanes) {
    const Complexes a = load_some(samples + index + 1, count - index, {});
    const Complexes b = load_some(samples + index, count - index, {});
    // With the rounding of one product put back (Kahan), an exact reversal has an imaginary part of +0, and steps by
    // pi.
    const Vector rounded = hn::Mul(a.re, b.im);
    const Vector im = hn::Add(hn::MulSub(a.im, b.re, rounded), hn::NegMulAdd(a.re, b.im, rounded));
    store(angle_of({times_conjugate(a, b).re, im}), steps + index);
  }
}

// The pivot is near the mean, and distances are scaled so that their fourth powers fit a float.
PivotSums pivot_sums(float* values, std::size_t count) {
  const std::size_t end = (count + kLanes - 1) / kLanes * kLanes;
  std::fill(values + count, values + end, values[0]);
  const Vector first = all(values[0]);
  Vector sum = all(0.0F);
  Vector reach = all(1e-30F);
  for (std::size_t index = 0; index < end; index += kLanes) {
    const Vector distance = hn::Sub(load(values + index), first);
    sum = hn::Add(sum, distance);
    reach = hn::Max(reach, hn::Abs(distance));
  }
  const float pivot = values[0] + sum_of(sum) / static_cast<float>(count);
  const float scale = 1 / max_of(reach);
  std::fill(values + count, values + end, pivot);

  Vector sums[4] = {all(0.0F), all(0.0F), all(0.0F), all(0.0F)};
  for (std::size_t index = 0; index < end; index += kLanes) {
    const Vector distance = hn::Mul(hn::Sub(load(values + index), all(pivot)), all(scale));
    const Vector square = hn::Mul(distance, distance);
    sums[0] = hn::Add(sums[0], distance);
    sums[1] = hn::Add(sums[1], square);
    sums[2] = hn::MulAdd(square, distance, sums[2]);
    sums[3] = hn::MulAdd(square, square, sums[3]);
  }
  const double unit = 1 / static_cast<double>(scale);
  const double area = unit * unit;
  return {
      pivot,
      {sum_of(sums[0]) * unit, sum_of(sums[1]) * area, sum_of(sums[2]) * area * unit, sum_of(sums[3]) * area * area}};
}

}  // namespace warpglass::dsp::cpu::HWY_NAMESPACE
