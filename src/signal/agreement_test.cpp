// Every device against the reference, at awkward sizes and from every kind of input.

#include <atomic>
#include <cstring>
#include <limits>

#include "base/parallel.hpp"
#include "signal/analytic.hpp"
#include "signal/fft.hpp"
#include "signal/places_test.hpp"
#include "signal/row_pool.hpp"

namespace warpglass::dsp {
namespace {

class Agreement : public InEachPlace {};
RUN_IN_PLACES_FROM(Agreement, Place::baseline);

// A long record that repeats a short one, and notes how it is read.
class Repeating final : public SampleSource {
 public:
  Repeating(std::span<const std::byte> period, SampleFormat format, std::uint64_t count)
      : period_(period), format_(format), count_(count) {}
  Repeating(const Signal& period, std::uint64_t count) : Repeating(std::as_bytes(std::span{period}), {}, count) {}

  SampleFormat format() const override { return format_; }
  std::uint64_t count() const override { return count_; }
  Status read(std::uint64_t first, std::span<std::byte> stored) const override {
    const std::uint64_t end = first + stored.size() / format_.sample_bytes();
    if (end > count_) return Error{"read past the end"};
    if (end > fails_from) return Error{"the disk is gone"};
    largest_read = std::max(largest_read.load(), stored.size());
    for (std::size_t offset = first * format_.sample_bytes() % period_.size(); !stored.empty(); offset = 0) {
      const std::size_t bytes = std::min(stored.size(), period_.size() - offset);
      std::memcpy(stored.data(), &period_[offset], bytes);
      stored = stored.subspan(bytes);
    }
    return {};
  }

  std::uint64_t fails_from = std::numeric_limits<std::uint64_t>::max();
  mutable std::atomic<std::size_t> largest_read = 0;

 private:
  std::span<const std::byte> period_;
  SampleFormat format_;
  std::uint64_t count_;
};

TEST(Fft, IsTheDftAtEverySizeAndUndoesItself) {
  std::vector<std::size_t> sizes{200, 256, 320, 384, 512, 1000, 1009, 1024, 2048, 4096, 4100, 8191, 12000, 1 << 16};
  for (std::size_t size = 1; size <= 130; ++size) sizes.push_back(size);
  const Signal all = noise(1 << 16);
  for (const Simd simd : supported_simd()) {
    const SimdChoice choice{simd};
    for (const std::size_t size : sizes) {
      const Signal x(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(size));
      const std::vector<Exact> exact(x.begin(), x.end());
      const Fft fft = must(Fft::of_size(size));
      Signal y(size);
      fft.forward(x, y);
      Signal found;
      std::vector<Exact> expected;
      for (std::size_t bin = 0; bin < size; bin += size / 200 | 1) {
        found.push_back(y[bin]);
        expected.push_back(reference::dft_bin(exact, size, static_cast<std::int64_t>(bin)));
      }
      EXPECT_TRUE(agree(found, expected, 1e-6)) << size;
      fft.inverse(y, y);
      for (Complex& value : y) value /= static_cast<float>(size);
      EXPECT_TRUE(agree(y, x, 1e-6)) << size;
    }
  }
  EXPECT_THAT(error_of(Fft::of_size(0)), HasSubstr("from 1 to 4194304, not 0"));
}

TEST_P(Agreement, WelchAtAnySize) {
  const Signal x = busy(9000);
  for (const std::size_t size : {3, 8, 16, 32, 63, 64, 72, 100, 128, 256, 512, 1000, 1024, 2048, 4093}) {
    const Samples part = view(x).slice(1, 2 * size + 5);
    EXPECT_TRUE(agree(psd(part, {{.length = size}}), reference::welch(part, {{.length = size}}).power)) << size;
  }
  for (const WelchOptions& options :
       {WelchOptions{{.length = 64, .overlap = 61}}, WelchOptions{{.length = 100, .overlap = 0, .fft_size = 256}},
        WelchOptions{{.length = 1024, .detrend = Detrend::constant}}, WelchOptions{{.length = 100, .fft_size = 8192}},
        WelchOptions{{.length = 77, .detrend = Detrend::constant}, Average::median}}) {
    const Samples part = view(x).slice(0, options.segments.fft_size == 8192U ? 300 : 3000);
    EXPECT_TRUE(agree(psd(part, options), reference::welch(part, options).power)) << options.segments.length;
  }
}

TEST_P(Agreement, SpectrogramsReducedOrNot) {
  const Signal x = busy(20'000);
  for (const std::size_t max_rows : {1, 3, 100, 500, 10'000}) {
    for (const Reduction reduction : {Reduction::mean, Reduction::max}) {
      const SpectrogramOptions options{{.length = max_rows == 3 ? 45U : 64U}, max_rows, reduction};
      EXPECT_TRUE(agree(rows(view(x), options).cells(), reference::spectrogram(view(x), options).power.cells()))
          << max_rows;
    }
  }
}

TEST_P(Agreement, WignerPlanesToTheirEdges) {
  const Signal x = busy(701);
  const std::vector<WignerOptions> cases{{.fft_size = 64},
                                         {.fft_size = 256, .first_time = 4, .time_step = 24},
                                         {.fft_size = 4, .time_step = 3},
                                         {.fft_size = 37, .lag_window = Window::rectangular, .time_step = 5},
                                         {.fft_size = 200, .max_lag = 8, .smoothing = 3, .sigma = 0.1, .time_step = 9},
                                         {.fft_size = 48, .time_window = Window::hann, .sigma = 10, .time_step = 350},
                                         {.fft_size = 32, .smoothing = 2, .time_step = 70},
                                         {.fft_size = 1024, .first_time = 700},
                                         {.fft_size = 32, .time_step = 2, .max_rows = 2},
                                         {.fft_size = 30, .time_step = 2, .max_rows = 50, .reduction = Reduction::max}};
  for (WignerOptions options : cases) {
    for (const auto distribution :
         {Distribution::pseudo_wigner_ville, Distribution::smoothed_wigner_ville, Distribution::choi_williams}) {
      options.distribution = distribution;
      EXPECT_TRUE(agree(plane(view(x), options).cells(), reference::wigner(view(x), options).density.cells()))
          << name_of(distribution) << " of " << options.fft_size << " every " << options.time_step;
    }
  }
}

TEST_P(Agreement, SpectralCorrelationInEveryCell) {
  const Signal x = busy(2100);
  const std::vector<std::pair<std::size_t, FamOptions>> cases{{16, {.channels = 8}},
                                                              {100, {.channels = 16, .max_rows = 1}},
                                                              {250, {.channels = 16, .alpha_max = 0.53125}},
                                                              {300, {.channels = 32, .hop = 2, .max_rows = 40}},
                                                              {500, {.channels = 21, .alpha_max = 0.3, .max_rows = 9}},
                                                              {700, {.channels = 100, .alpha_max = 0.1}},
                                                              {2100, {.channels = 8, .max_rows = 50}}};
  for (auto [count, options] : cases) {
    for (const int kind : {0, 1, 2, 3}) {
      options.conjugate = kind % 2 == 1;
      options.coherence = kind >= 2;
      const SpectralCorrelation found = correlation(view(x).slice(0, count), options);
      const SpectralCorrelation expected = reference::fam(view(x).slice(0, count), options);
      EXPECT_TRUE(agree(found.surface.cells(), expected.surface.cells())) << count << " of kind " << kind;
      EXPECT_TRUE(agree(found.profile, expected.profile)) << count << " of kind " << kind;
    }
  }
}

TEST_P(Agreement, ALongCorrelationIsTheLargestOfItsStretches) {
  // Two stretches of 20,000 blocks, of which the second begins one block early.
  const Signal x = busy(8 + 39'998 * 2);
  const FamOptions options{.channels = 8, .alpha_max = 0.002, .max_rows = 21};
  const SpectralCorrelation found = must(fam(view(x), options, here()));
  EXPECT_EQ(found.stretches, 2);
  SpectralCorrelation expected = reference::fam(view(x).slice(0, 8 + 19'999 * 2), options);
  const SpectralCorrelation second = reference::fam(view(x).slice(std::uint64_t{19'999} * 2, x.size()), options);
  const auto raise = [](std::span<float> cells, std::span<const float> others) {
    for (std::size_t index = 0; index < cells.size(); ++index) cells[index] = std::max(cells[index], others[index]);
  };
  raise(expected.surface.cells(), second.surface.cells());
  raise(expected.profile, second.profile);
  EXPECT_TRUE(agree(found.surface.cells(), expected.surface.cells()));
  EXPECT_TRUE(agree(found.profile, expected.profile));
}

TEST_P(Agreement, FingerprintsAndCumulants) {
  Signal x = busy(12'807);
  std::fill_n(&x[50], 3, Complex{});
  x[61] = -x[60];
  for (const auto& [count, regions] :
       {std::pair<std::size_t, std::size_t>{83, 20}, {1281, 1}, {2561, 2}, {239, 40}, {12'807, 3}}) {
    const Samples part = view(x).slice(0, count);
    for (const bool normal : {false, true}) {
      EXPECT_TRUE(agree(features(part, {regions, normal}), reference::rf_dna(part, {regions, normal}).features, 1e-4))
          << count;
    }
    EXPECT_TRUE(agree(all_of(cumulants_of(part)), all_of(reference::cumulants(part)), 1e-4)) << count;
  }
  // Skewed, and far from the origin.
  for (Complex& value : x) value = value * std::norm(value) + Complex{3e5F, -7e4F};
  EXPECT_TRUE(agree(all_of(cumulants_of(view(x))), all_of(reference::cumulants(view(x)))));
  EXPECT_NEAR(std::abs(cumulants_of(view(x)).mean - reference::cumulants(view(x)).mean), 0, 1e-5);
}

TEST_P(Agreement, SilenceGivesZerosAndNoNaN) {
  const Signal x(600);
  const auto zeros = [](const auto& values) { return agree(values, std::vector<float>(values.size())); };
  EXPECT_TRUE(zeros(psd(view(x), {{.length = 64}})));
  EXPECT_TRUE(zeros(plane(view(x), {.fft_size = 16}).cells()));
  for (const bool coherence : {false, true}) {
    EXPECT_TRUE(zeros(correlation(view(x), {.channels = 8, .coherence = coherence}).surface.cells()));
  }
  EXPECT_TRUE(zeros(all_of(cumulants_of(view(x)))));
  EXPECT_EQ(features(view(x), {.regions = 1}), (std::vector<double>{0, 0, -3, 0, 0, -3, 0, 0, -3}));
  EXPECT_THAT(error_of(normalised(cumulants_of(view(x)))), HasSubstr("constant"));
  EXPECT_THAT(error_of(rf_dna(view(x), {.normalised = true}, here())), HasSubstr("all 0"));
}

TEST_P(Agreement, TinyAndHugeSamplesKeepTheirPrecision) {
  for (const float gain : {1e-12F, 2e11F}) {
    Signal x = busy(300);
    for (Complex& value : x) value *= gain;
    EXPECT_TRUE(agree(psd(view(x), {{.length = 64}}), reference::welch(view(x), {{.length = 64}}).power));
    EXPECT_TRUE(agree(correlation(view(x), {.channels = 8}).profile, reference::fam(view(x), {.channels = 8}).profile));
    EXPECT_TRUE(agree(features(view(x), {2, true}), reference::rf_dna(view(x), {2, true}).features, 1e-4));
  }
}

TEST_P(Agreement, StoredSamplesInMemoryAndStreamed) {
  std::mt19937 random{9};
  std::vector<std::byte> bytes(4001);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
  const std::span<const std::byte> misaligned = std::span{bytes}.subspan(1);
  for (const Component component : {Component::i16, Component::i8, Component::u8}) {
    for (const bool is_complex : {true, false}) {
      const SampleFormat format{component, is_complex, component == Component::u8 ? 127.4F : 0, 1 / 128.0F};
      const Repeating source{misaligned, format, 1000};
      for (const Samples& whole : {Samples{misaligned, format}, Samples{source}}) {
        const Samples x = whole.slice(3, 333);
        EXPECT_TRUE(agree(psd(x, {{.length = 64}}), reference::welch(x, {{.length = 64}}).power));
        EXPECT_TRUE(agree(all_of(cumulants_of(x)), all_of(reference::cumulants(x)), 1e-4));
      }
    }
  }
}

TEST_P(Agreement, ALongSourceIsReadInPieces) {
  const Signal period = busy(256);
  const Repeating source{period, 5 << 20};
  const SegmentOptions segments{.length = 256, .overlap = 0};
  EXPECT_TRUE(agree(psd(source, {segments}), reference::welch(view(period), {segments}).power));
  EXPECT_TRUE(agree(all_of(cumulants_of(source)), all_of(reference::cumulants(view(period))), 1e-4));
  const Matrix density = plane(source, {.fft_size = 32, .first_time = 100, .time_step = 1 << 18});
  const Matrix one = reference::wigner(view(period), {.fft_size = 32, .first_time = 100, .times = 1}).density;
  for (std::size_t row = 0; row < 20; ++row) EXPECT_TRUE(agree(density.row(row), one.cells())) << row;
  EXPECT_LE(source.largest_read, 9 << 20);
}

TEST(RowPool, TheLargestOfNegativePartsIsNegative) {
  RowPool pool{{.inputs = 4, .per_row = 4, .reduction = Reduction::max}, 2};
  pool.add(2, 2, std::vector{-3.0F, 1.0F});
  pool.add(0, 2, std::vector{-2.0F, -1.0F});
  EXPECT_TRUE(agree(pool.matrix().cells(), std::vector{-2.0F, 1.0F}));
}

TEST(AnalyticSignal, LeavesHalfTheSampleRateAsItIs) {
  const std::vector<float> real{1, -1, 1, -1, 1, -1};
  const AnalyticSignal analytic = must(AnalyticSignal::of(std::span{real}));
  Signal samples(real.size());
  ASSERT_TRUE(analytic.samples().read(0, samples));
  EXPECT_TRUE(agree(samples, real));
}

TEST(AnalyticSignal, OfALongRecordStreamsThroughAFilter) {
  std::vector<float> period;
  for (const Complex value : made_of(1000, [](double n) { return turn(0.002 * n) + turn(0.497 * n); })) {
    period.push_back(value.real());
  }
  const Repeating source{std::as_bytes(std::span{period}), {.is_complex = false}, 1'000'000'000};
  Signal found(20'000);
  must(must(AnalyticSignal::of(source)).samples().read(500'000'000, found));
  EXPECT_TRUE(agree(found, made_of(20'000, [](double n) { return turn(0.002 * n) + turn(0.497 * n); })));
}

// The errors of every transform, or of their success.
std::vector<std::string> errors_of(const Samples& x, const Execution& execution) {
  return {
      error_of(welch(x, {{.length = 64}}, execution)),
      error_of(spectrogram(x, {{.length = 64}}, execution)),
      error_of(wigner(x, {.distribution = Distribution::choi_williams, .fft_size = 16, .time_step = 300}, execution)),
      error_of(fam(x, {.channels = 8}, execution)),
      error_of(rf_dna(x, {}, execution)),
      error_of(rf_dna(x, {.normalised = true}, execution)),
      error_of(cumulants(x, execution))};
}

TEST_P(Agreement, TheFirstBadSampleIsNamedEvenWhereNothingUsesIt) {
  constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();
  const std::vector<std::tuple<std::size_t, Complex, std::string>> cases{
      {10, {kNaN, 0}, "sample 10 is NaN"},
      {517, {0, -std::numeric_limits<float>::infinity()}, "sample 517 is infinite"},
      {800, {3e20F, 0}, "sample 800 is 3e+20, over the limit of 1e+12"},
      {1010, {0, -kNaN}, "sample 1010 is NaN"}};
  for (const auto& [index, value, message] : cases) {
    Signal x = noise(1011);
    x.back() = kNaN;
    x[index] = value;
    EXPECT_THAT(errors_of(view(x).slice(10, 1001), here()), testing::Each(message));
  }
}

TEST_P(Agreement, AFailedReadOrACancellationEndsTheWork) {
  const Signal period = noise(100);
  Repeating source{period, 2000};
  EXPECT_THAT(errors_of(source, {.device = here().device, .progress = [](double) { return false; }}),
              testing::Each(kCancelled));
  source.fails_from = 1500;
  EXPECT_THAT(errors_of(source, here()), testing::Each("the disk is gone"));
}

TEST_P(Agreement, ProgressRisesToOne) {
  std::vector<double> shares;
  Execution execution = here();
  execution.progress = [&](double share) {
    shares.push_back(share);
    return true;
  };
  const Cumulants result = must(cumulants(view(noise(30'000)), execution));
  EXPECT_EQ(result.ran.device, here().device);
  EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
  EXPECT_LT(shares.front(), 1);
  EXPECT_EQ(shares.back(), 1);
}

TEST_P(Agreement, TransformsRunSideBySide) {
  const Signal x = busy(3000);
  parallel_for(16, 4, [&](std::size_t task, std::size_t) {
    const WelchOptions options{{.length = 60 + task % 5}};
    EXPECT_TRUE(agree(psd(view(x), options), reference::welch(view(x), options).power));
  });
}

TEST(Options, AreRefusedWithTheirLimits) {
  const Signal samples = noise(500);
  const Samples x = view(samples);
  const Repeating huge{samples, std::uint64_t{1} << 40};
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<std::pair<std::string, std::string>> refusals{
      {error_of(welch(x, {})), "too few samples: 500, where one segment needs 1024"},
      {error_of(welch(x, {{.length = 0}})), "the segment length must be from 2 to 1048576, not 0"},
      {error_of(welch(x, {{.length = 64, .overlap = 64}})), "from 0 to 63, not 64"},
      {error_of(welch(x, {{.length = 64, .fft_size = 32}})), "the FFT size must be from 64"},
      {error_of(welch(x, {{.sample_rate_hz = nan, .length = 64}})), "the sample rate must be"},
      {error_of(welch(x, {{.length = 64, .one_sided = true}})), "needs real samples"},
      {error_of(welch(x, {{.length = 2, .symmetry = Symmetry::symmetric}})), "all zeros"},
      {error_of(welch(huge, {.average = Average::median})), "the median holds every segment"},
      {error_of(spectrogram(huge, {})), "over the limit of 67108864 cells"},
      {error_of(spectrogram(huge, {.max_rows = 0})), "at least 1"},
      {error_of(wigner(huge, {})), "over the limit"},
      {error_of(wigner(x, {.fft_size = 0})), "the FFT size must be from 4 to 8192"},
      {error_of(wigner(x, {.max_lag = 128})), "from 0 to 127, not 128"},
      {error_of(wigner(x, {.distribution = Distribution::choi_williams, .sigma = nan})), "sigma must be"},
      {error_of(wigner(x, {.first_time = 500})), "the first time must be from 0 to 499"},
      {error_of(wigner(x, {.time_step = 0})), "at least 1 sample"},
      {error_of(wigner(x, {.time_step = 100, .times = 6})), "the number of times must be from 1 to 5"},
      {error_of(fam(x, {})), "500, where a correlation of 256 channels needs 512"},
      {error_of(fam(x, {.channels = 64, .hop = 32})), "a power of two from 1 to 16"},
      {error_of(fam(x, {.channels = 64, .alpha_max = nan})), "the largest cycle frequency"},
      {error_of(fam(huge, {.max_rows = 1 << 30})), "over the limit"},
      {error_of(rf_dna(x, {.regions = 126})), "500, where a fingerprint of 126 regions needs 504"},
      {error_of(rf_dna(x, {.regions = 0})), "the number of regions must be from 1"},
      {error_of(normalised(must(cumulants(x)), 2)), "must be less than the power of the samples"}};
  for (const auto& [error, expected] : refusals) EXPECT_THAT(error, HasSubstr(expected));
  EXPECT_THAT(errors_of(x.slice(0, 0), {}), testing::Each(HasSubstr("too few samples: 0")));
}

}  // namespace
}  // namespace warpglass::dsp
