// The Wigner distributions. Lanes are lags. A part of kernels_simd.cpp.

namespace warpglass::dsp::cpu::HWY_NAMESPACE {

// The taps are real, so they filter I and Q where they lie.
void interpolate(const Complex* samples, std::size_t count, float* re, float* im) {
  const float* const taps = half_sample_taps().data();
  for (std::size_t index = 0; index < count; index += kLanes) {
    const Complex* const at = samples + index;
    Complexes sums = all(Complex{});
#pragma GCC unroll 16
    for (std::size_t tap = 0; tap < kHalfSampleTaps; ++tap) {
      sums = plus_scaled(sums, load_row(floats_of(at - tap)) + load_row(floats_of(at + 1 + tap)), all(taps[tap]));
    }
    HWY_ALIGN float interleaved[kRow];
    store_row(sums, interleaved);
    Complexes half;
    hn::LoadInterleaved2(kFloats, interleaved, half.re, half.im);
    const Complexes whole = load(at);
    hn::StoreInterleaved2(whole.re, half.re, kFloats, re + 2 * index);
    hn::StoreInterleaved2(whole.im, half.im, kFloats, im + 2 * index);
  }
}

// u[centre + lag] * conj(u[centre - lag])
struct LagProducts {
  Table later;
  Table earlier;

  HWY_INLINE LagProducts(const WignerTile& tile, std::size_t centre)
      : later{tile.re + centre, tile.im + centre},
        earlier{tile.reversed_re + tile.half_samples - 1 - centre, tile.reversed_im + tile.half_samples - 1 - centre} {}

  HWY_INLINE Complexes operator()(std::size_t lag) const { return times_conjugate(later(lag), earlier(lag)); }
};

struct SmoothedLags {
  const float* rows;

  HWY_INLINE Complexes operator()(std::size_t lag) const { return load_row(rows + 2 * lag); }
};

// Each sample's product is made once, however many times it is smoothed into. Gives the rows from one time to the next.
HWY_INLINE std::size_t make_products(const WignerTile tile, std::size_t lag) {
  const std::size_t width = 2 * tile.smoothing + 1;
  const std::size_t fresh = std::min(tile.stride, width);
  float* row = tile.products;
  for (std::size_t time = 0; time < tile.times; ++time) {
    const std::size_t first = tile.first_centre + 2 * time * tile.stride - 2 * tile.smoothing;
    for (std::size_t sample = time == 0 ? 0 : width - fresh; sample < width; ++sample, row += kRow) {
      store_row(LagProducts{tile, first + 2 * sample}(lag), row);
    }
  }
  return fresh;
}

template <std::size_t Times>
HWY_INLINE void smooth_times(const float* centre, std::size_t stride, const float* weights, std::size_t smoothing,
                             float* smoothed, std::size_t smoothed_stride) {
  Complexes sums[Times];
#pragma GCC unroll 4
  for (std::size_t time = 0; time < Times; ++time) sums[time] = load_row(centre + time * stride) * load(weights);
  const float* before = centre;
  const float* after = centre;
  for (std::size_t distance = 1; distance <= smoothing; ++distance) {
    const Vector weight = load(weights + distance * kLanes);
    before -= kRow;
    after += kRow;
#pragma GCC unroll 4
    for (std::size_t time = 0; time < Times; ++time) {
      sums[time] = plus_scaled(sums[time], load_row(before + time * stride) + load_row(after + time * stride), weight);
    }
  }
#pragma GCC unroll 4
  for (std::size_t time = 0; time < Times; ++time) store_row(sums[time], smoothed + time * smoothed_stride);
}

HWY_NOINLINE void smooth_tile(const WignerTile tile) {
  constexpr std::size_t kAtOnce = 4;
  const std::size_t smoothed_stride = 2 * tile.lags;
  for (std::size_t lag = 0; lag < tile.lags; lag += kLanes) {
    const std::size_t stride = make_products(tile, lag) * kRow;
    const float* const weights = tile.time_weights + lag * (tile.smoothing + 1);
    const float* centre = tile.products + tile.smoothing * kRow;
    float* smoothed = tile.smoothed + 2 * lag;
    std::size_t left = tile.times;
    for (; left >= kAtOnce; left -= kAtOnce, centre += kAtOnce * stride, smoothed += kAtOnce * smoothed_stride) {
      smooth_times<kAtOnce>(centre, stride, weights, tile.smoothing, smoothed, smoothed_stride);
    }
    for (; left > 0; --left, centre += stride, smoothed += smoothed_stride) {
      smooth_times<1>(centre, stride, weights, tile.smoothing, smoothed, smoothed_stride);
    }
  }
}

// The positive and the negative lags are kept apart, since their last vectors may overlap.
struct FromFoldedLags {
  Parts positive;
  Parts negative;

  HWY_INLINE Complexes operator()(std::size_t index) const { return positive(index) + negative(index); }
};

struct ToTwoRows {
  Parts rows;
  std::size_t shift;
  std::size_t size;

  HWY_INLINE void operator()(std::size_t part, std::size_t index, Complexes value) const {
    const std::size_t column = index + shift;
    rows(part, column < size ? column : column - size, value);
  }
};

// The spectrum of each time is real, so one FFT makes two: the first as its real part and the second as its imaginary.
template <class Lags>
HWY_INLINE void transform_two_times(const FftPlan& plan, FftScratch& scratch, const WignerTile& tile, const Lags first,
                                    const Lags second, Parts rows) {
  const std::size_t part = tile.folded_part;
  float* const folded = tile.folded + kMostLanes;
  const FromFoldedLags source{{folded, folded + part}, {folded + 2 * part, folded + 3 * part}};
  const std::size_t size = plan.size;
  const std::size_t lags = tile.lags;
  const float* const weights = tile.lag_weights;
  for (std::size_t lag = 0; lag < lags; lag += kLanes) {
    const Complexes a = first(lag) * load(weights + lag);
    const Complexes b = second(lag) * load(weights + lag);
    source.positive(0, lag, plus_j(a, b));
    const Parts mirrored{source.negative.re + size - lag - (kLanes - 1),
                         source.negative.im + size - lag - (kLanes - 1)};
    mirrored(0, 0, {hn::Reverse(kFloats, hn::Add(a.re, b.im)), hn::Reverse(kFloats, hn::Sub(b.re, a.im))});
  }
  run_fft(plan, scratch, source, ToTwoRows{rows, tile.shift, size});
}

void wigner_tile(const FftPlan& plan, FftScratch& scratch, const WignerTile& tile) {
  if (tile.smoothing > 0) smooth_tile(tile);
  for (std::size_t first = 0; first < tile.times; first += 2) {
    const std::size_t second = std::min(first + 1, tile.times - 1);
    const Parts rows{tile.rows + first * tile.row_stride, tile.rows + second * tile.row_stride};
    if (tile.smoothing > 0) {
      transform_two_times(plan, scratch, tile, SmoothedLags{tile.smoothed + first * 2 * tile.lags},
                          SmoothedLags{tile.smoothed + second * 2 * tile.lags}, rows);
    } else {
      transform_two_times(plan, scratch, tile, LagProducts{tile, tile.first_centre + 2 * first * tile.stride},
                          LagProducts{tile, tile.first_centre + 2 * second * tile.stride}, rows);
    }
  }
}

}  // namespace warpglass::dsp::cpu::HWY_NAMESPACE
