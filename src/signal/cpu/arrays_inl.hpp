// Conversions and reductions of plain arrays. A part of kernels_simd.cpp.

namespace warpglass::dsp::cpu::HWY_NAMESPACE {

template <class Stored>
HWY_INLINE Vector load_widened(const Stored* stored, Vector zero, Vector scale) {
  if constexpr (std::is_same_v<Stored, float>) {
    return load(stored);
  } else {
    const auto integers = hn::PromoteTo(hn::RebindToSigned<Floats>{}, hn::LoadU(hn::Rebind<Stored, Floats>{}, stored));
    return hn::Mul(hn::Sub(hn::ConvertTo(kFloats, integers), zero), scale);
  }
}

// A step reads all of its input before it writes, and its output ends no later than its input does.
template <class Stored, std::size_t Parts>
void widen_as(const std::byte* stored, SampleFormat format, Complex* samples, std::size_t count) {
  const Vector zero = all(format.zero);
  const Vector scale = all(format.scale);
  const auto step = [&](std::size_t first, std::size_t taken, Complex* into) HWY_ATTR {
    Stored input[Parts * kLanes] = {};
    std::memcpy(input, stored + first * Parts * sizeof(Stored), taken * Parts * sizeof(Stored));
    if constexpr (Parts == 1) {
      store(Complexes{load_widened(input, zero, scale), all(0.0F)}, into);
    } else {
      store_row({load_widened(input, zero, scale), load_widened(input + kLanes, zero, scale)},
                reinterpret_cast<float*>(into));
    }
  };
  std::size_t first = 0;
  for (; first + kLanes <= count; first += kLanes) step(first, kLanes, samples + first);
  if (first == count) return;
  Complex last[kLanes];
  step(first, count - first, last);
  std::copy_n(last, count - first, samples + first);
}

template <class Stored>
void widen_as(const std::byte* stored, SampleFormat format, Complex* samples, std::size_t count) {
  (format.is_complex ? widen_as<Stored, 2> : widen_as<Stored, 1>)(stored, format, samples, count);
}

void widen(const std::byte* stored, SampleFormat format, Complex* samples, std::size_t count) {
  switch (format.component) {
    case Component::f32:
      return widen_as<float>(stored, format, samples, count);
    case Component::i16:
      return widen_as<std::int16_t>(stored, format, samples, count);
    case Component::i8:
      return widen_as<std::int8_t>(stored, format, samples, count);
    case Component::u8:
      return widen_as<std::uint8_t>(stored, format, samples, count);
  }
}

// As integers, magnitudes keep their order, with infinity and NaN above them all.
bool within_limit(const Complex* samples, std::size_t count) {
  const hn::RebindToSigned<Floats> integers;
  const auto bits = [&](Vector vector) HWY_ATTR { return hn::BitCast(integers, hn::Abs(vector)); };
  auto most = hn::Zero(integers);
  auto other_most = most;
  std::size_t index = 0;
  for (; index + kLanes <= count; index += kLanes) {
    const Complexes floats = load_row(floats_of(samples + index));
    most = hn::Max(most, bits(floats.re));
    other_most = hn::Max(other_most, bits(floats.im));
  }
  const Complexes last = load_some(samples + index, count - index, {});
  most = hn::Max(hn::Max(most, other_most), hn::Max(bits(last.re), bits(last.im)));
  return hn::AllFalse(integers, hn::Gt(most, bits(all(kLargestSample))));
}

void reduce(const float* values, std::size_t count, Reduction reduction, float* reduced) {
  const bool adds = reduction == Reduction::mean;
  std::size_t index = 0;
  for (; index + kLanes <= count; index += kLanes) {
    const Vector value = load(values + index);
    const Vector before = load(reduced + index);
    store(adds ? hn::Add(before, value) : hn::Max(before, value), reduced + index);
  }
  for (; index < count; ++index) {
    reduced[index] = adds ? reduced[index] + values[index] : std::max(reduced[index], values[index]);
  }
}

void scale(const float* values, std::size_t count, float factor, float* scaled) {
  std::size_t index = 0;
  for (; index + kLanes <= count; index += kLanes) store(hn::Mul(load(values + index), all(factor)), scaled + index);
  for (; index < count; ++index) scaled[index] = values[index] * factor;
}

float largest(const float* values, std::size_t count) {
  if (count < kLanes) return *std::max_element(values, values + count);
  Vector most = load(values + count - kLanes);
  for (std::size_t index = 0; index + kLanes < count; index += kLanes) most = hn::Max(most, load(values + index));
  return max_of(most);
}

void reverse(const float* values, std::size_t count, float* reversed) {
  for (std::size_t index = 0; index < count; index += kLanes) {
    store(hn::Reverse(kFloats, load(values + count - kLanes - index)), reversed + index);
  }
}

}  // namespace warpglass::dsp::cpu::HWY_NAMESPACE
