// The plain FFT, and those of windowed segments and of pairs of channels. A part of kernels_simd.cpp.

namespace warpglass::dsp::cpu::HWY_NAMESPACE {

template <bool Swap>
struct FromSamples {
  const Complex* samples;

  HWY_INLINE Complexes operator()(std::size_t index) const {
    return Swap ? swapped(load(samples + index)) : load(samples + index);
  }
};

template <bool Swap>
struct ToSamples {
  Complex* samples;

  HWY_INLINE void operator()(std::size_t /*part*/, std::size_t index, Complexes value) const {
    store(Swap ? swapped(value) : value, samples + index);
  }
};

template <bool Inverse>
void plain_fft(const FftPlan& plan, FftScratch& scratch, const Complex* input, Complex* output) {
  run_fft(plan, scratch, FromSamples<Inverse>{input}, ToSamples<Inverse>{output});
}

template <bool Detrend>
struct FromSegment {
  Segment segment;

  HWY_INLINE Complexes operator()(std::size_t index) const {
    __builtin_prefetch(segment.next + index, 0, 2);
    const Complexes value = load(segment.samples + index);
    return (Detrend ? value - all(segment.mean) : value) * load(segment.window + index);
  }
};

template <Reduction How>
struct ToPower {
  float* reduced;

  HWY_INLINE void operator()(std::size_t /*part*/, std::size_t index, Complexes value) const {
    const Vector before = load(reduced + index);
    store(How == Reduction::mean ? hn::MulAdd(value.im, value.im, hn::MulAdd(value.re, value.re, before))
                                 : hn::Max(before, power_of(value)),
          reduced + index);
  }
};

void segment_spectrum(const FftPlan& plan, FftScratch& scratch, const Segment& segment, Complex* spectrum) {
  run_fft(plan, scratch, FromSegment<false>{segment}, ToSamples<false>{spectrum});
}

template <class Sink>
HWY_INLINE void transform_segment(const FftPlan& plan, FftScratch& scratch, const Segment& segment, const Sink& sink) {
  if (segment.mean == Complex{}) {
    run_fft(plan, scratch, FromSegment<false>{segment}, sink);
  } else {
    run_fft(plan, scratch, FromSegment<true>{segment}, sink);
  }
}

void reduce_segment_power(const FftPlan& plan, FftScratch& scratch, const Segment& segment, Reduction reduction,
                          float* reduced) {
  if (reduction == Reduction::mean) {
    transform_segment(plan, scratch, segment, ToPower<Reduction::mean>{reduced});
  } else {
    transform_segment(plan, scratch, segment, ToPower<Reduction::max>{reduced});
  }
}

template <bool Conjugate>
struct FromChannels {
  const float* upper;
  const float* lower;
  ChannelOrder order;

  HWY_INLINE Complexes operator()(std::size_t index) const {
    const Complexes a = load_row(upper + order.place(index));
    const Complexes b = load_row(lower + order.place(index));
    // The conjugate correlation is the one that conjugates neither channel.
    return Conjugate ? a * b : times_conjugate(a, b);
  }
};

struct ToLowBins {
  float* middle;
  std::size_t size;
  float scale;

  HWY_INLINE void operator()(std::size_t part, std::size_t index, Complexes value) const {
    const bool is_last = part + 1 == kLanes;
    if (part != 0 && !is_last && !(part == 1 && index == size / kLanes)) return;
    // Part 0 may stand for any, so it is written both as positive and as negative bins.
    const Vector power = power_of(value * all(scale));
    if (part == 0 || !is_last) store(power, middle + index);
    if (part == 0 || is_last) store(power, middle + index - size);
  }
};

void correlate_pair(const FftPlan& plan, FftScratch& scratch, const ChannelPair& pair, float* middle) {
  const ChannelOrder order{plan.size, kLanes};
  const ToLowBins sink{middle, plan.size, pair.scale};
  if (pair.conjugate) {
    run_fft(plan, scratch, FromChannels<true>{pair.upper, pair.lower, order}, sink);
  } else {
    run_fft(plan, scratch, FromChannels<false>{pair.upper, pair.lower, order}, sink);
  }
}

}  // namespace warpglass::dsp::cpu::HWY_NAMESPACE
