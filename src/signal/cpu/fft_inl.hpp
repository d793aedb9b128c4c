// Runs a plan between a source and a sink, which are inlined into its first and last pass. A part of kernels_simd.cpp.
//
// source(index) gives the vector of inputs from there, and sink(part, index, value) takes a vector of bins. Indices are
// of whole vectors. `part` says in which kLanes-th of the spectrum the bins lie, if that is known when compiling, and
// is otherwise 0: a sink that ignores a part saves the work for it.

namespace warpglass::dsp::cpu::HWY_NAMESPACE {

template <std::size_t Radix, bool Twiddled>
HWY_INLINE void butterfly(float* first, std::size_t stride, const float* twiddles) {
  Complexes x[Radix];
#pragma GCC unroll 8
  for (std::size_t input = 0; input < Radix; ++input) {
    x[input] = load_row(first + input * stride);
    if (Twiddled && input > 0)
      x[input] = x[input] * Complexes{all(twiddles[2 * input - 2]), all(twiddles[2 * input - 1])};
  }
  dft(x);
#pragma GCC unroll 8
  for (std::size_t output = 0; output < Radix; ++output) store_row(x[output], first + output * stride);
}

template <std::size_t Radix>
HWY_NOINLINE void run_pass(const FftPass& pass, float* rows, std::size_t count) {
  const std::size_t stride = pass.span * kRow;
  const float* const all_twiddles = pass.twiddles.data();
  for (float* group = rows; group < rows + count * kRow; group += Radix * stride) {
    butterfly<Radix, false>(group, stride, nullptr);
    const float* twiddles = all_twiddles;
    for (float* row = group + kRow; row < group + stride; row += kRow) {
      twiddles += 2 * (Radix - 1);
      butterfly<Radix, true>(row, stride, twiddles);
    }
  }
}

HWY_INLINE void run_pass(const FftPass& pass, float* rows, std::size_t count) {
  switch (pass.radix) {
    case 2:
      return run_pass<2>(pass, rows, count);
    case 3:
      return run_pass<3>(pass, rows, count);
    case 4:
      return run_pass<4>(pass, rows, count);
    case 5:
      return run_pass<5>(pass, rows, count);
    default:
      return run_pass<8>(pass, rows, count);
  }
}

// Depth first, until a part fits the first-level cache.
void run_passes(std::span<const FftPass> passes, float* rows, std::size_t count) {
  constexpr std::size_t kCachedRows = 16384 / (kRow * sizeof(float));
  if (count <= kCachedRows) {
    for (const FftPass& pass : passes) run_pass(pass, rows, count);
    return;
  }
  const FftPass& last = passes.back();
  for (std::size_t part = 0; part < last.radix; ++part) {
    run_passes(passes.first(passes.size() - 1), rows + part * last.span * kRow, last.span);
  }
  run_pass(last, rows, count);
}

template <class Source>
HWY_NOINLINE void first_pass(const FftPlan& plan, float* rows, const Source source) {
  constexpr std::size_t kLeaf = FftPlan::kLeaf;
  const std::size_t stride = plan.size / kLeaf;
  const std::uint32_t* place = plan.first_places.data();
  for (std::size_t index = 0; index < stride; index += kLanes, ++place) {
    Complexes x[kLeaf];
#pragma GCC unroll 8
    for (std::size_t input = 0; input < kLeaf; ++input) x[input] = source(index + input * stride);
    dft(x);
    float* const leaf = rows + *place * kRow;
#pragma GCC unroll 8
    for (std::size_t output = 0; output < kLeaf; ++output) store_row(x[output], leaf + output * kRow);
  }
}

template <class Sink>
HWY_NOINLINE void last_pass(const FftPlan& plan, const float* rows, const Sink sink) {
  constexpr std::size_t kAtOnce = std::min<std::size_t>(4, kLanes);
  const std::size_t count = plan.rows;
  const float* twiddles = plan.lane_twiddles.data();
  for (std::size_t start = 0; start < count; start += kLanes, twiddles += (kLanes - 1) * kRow) {
    const std::size_t row = std::min(start, count - kLanes);
    Complexes x[kLanes];
#pragma GCC unroll 2
    for (std::size_t first = 0; first < kLanes; first += kAtOnce) {
      Vector re[kAtOnce];
      Vector im[kAtOnce];
      load_four_columns(kFloats, rows + row * kRow + first, re);
      load_four_columns(kFloats, rows + row * kRow + kLanes + first, im);
#pragma GCC unroll 4
      for (std::size_t lane = first; lane < first + kAtOnce; ++lane) {
        x[lane] = {re[lane - first], im[lane - first]};
        if (lane > 0) x[lane] = x[lane] * load_row(twiddles + (lane - 1) * kRow);
      }
    }
    dft(x);
#pragma GCC unroll 8
    for (std::size_t part = 0; part < kLanes; ++part) sink(part, row + part * count, x[part]);
  }
}

template <class Source, class Sink>
HWY_INLINE void run_fused(const FftPlan& plan, float* rows, const Source& source, const Sink& sink) {
  first_pass(plan, rows, source);
  run_passes(plan.passes, rows, plan.rows);
  last_pass(plan, rows, sink);
}

// Both a source and a sink.
struct Parts {
  float* re;
  float* im;

  HWY_INLINE Complexes operator()(std::size_t index) const { return {load(re + index), load(im + index)}; }
  HWY_INLINE void operator()(std::size_t /*part*/, std::size_t index, Complexes value) const {
    store(value.re, re + index);
    store(value.im, im + index);
  }
};

struct Table {
  const float* re;
  const float* im;

  HWY_INLINE Complexes operator()(std::size_t index) const { return {load(re + index), load(im + index)}; }
};

// The three products of Bluestein's method.
struct BeforeChirp {
  Parts staged;
  Table chirp;
  std::size_t size;

  HWY_INLINE Complexes operator()(std::size_t index) const {
    return index < size ? staged(index) * chirp(index) : all(Complex{});
  }
};

struct ThroughFilter {
  Parts staged;
  Table filter;

  HWY_INLINE void operator()(std::size_t part, std::size_t index, Complexes value) const {
    staged(part, index, swapped(value * filter(index)));
  }
};

struct AfterChirp {
  Parts staged;
  Table chirp;
  std::size_t size;

  HWY_INLINE void operator()(std::size_t part, std::size_t index, Complexes value) const {
    if (index < size) staged(part, index, swapped(value) * chirp(index));
  }
};

HWY_NOINLINE void run_convolution(const FftPlan& plan, float* rows, Parts staged) {
  const Table chirp{plan.chirp_re.data(), plan.chirp_im.data()};
  const Table filter{plan.filter_re.data(), plan.filter_im.data()};
  run_fused(*plan.convolution, rows, BeforeChirp{staged, chirp, plan.size}, ThroughFilter{staged, filter});
  run_fused(*plan.convolution, rows, staged, AfterChirp{staged, chirp, plan.size});
}

template <class Source, class Sink>
HWY_NOINLINE void run_staged(const FftPlan& plan, FftScratch& scratch, const Source source, const Sink sink) {
  const Parts staged{scratch.staged_re(), scratch.staged_im()};
  float* const rows = scratch.rows();
  const std::size_t size = plan.size;
  if (plan.convolution) {
    for (std::size_t index = 0; index < size; index += kLanes) staged(0, index, source(index));
    run_convolution(plan, rows, staged);
  } else {
    const std::uint32_t* place = plan.first_places.data();
    for (std::size_t index = 0; index < size; index += kLanes) store_row(source(index), rows + *place++ * kRow);
    run_passes(plan.passes, rows, plan.rows);
    last_pass(plan, rows, staged);
  }
  for (std::size_t index = 0; index < size; index += kLanes) sink(0, index, staged(index));
}

// The source has been read to its end before the sink gets anything.
template <class Source, class Sink>
HWY_INLINE void run_fft(const FftPlan& plan, FftScratch& scratch, const Source& source, const Sink& sink) {
  if (plan.fused) {
    run_fused(plan, scratch.rows(), source, sink);
  } else {
    run_staged(plan, scratch, source, sink);
  }
}

}  // namespace warpglass::dsp::cpu::HWY_NAMESPACE
