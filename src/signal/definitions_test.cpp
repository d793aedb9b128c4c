// SciPy's answers, and the closed forms that follow from the definitions.

#include <map>
#include <numeric>
#include <sstream>

#include "base/text.hpp"
#include "signal/places_test.hpp"

namespace warpglass::dsp {
namespace {

class Definitions : public InEachPlace {};
RUN_IN_PLACES_FROM(Definitions, Place::reference);

std::vector<double> from_scipy(const std::string& name) {
  std::istringstream lines{must(read_file(test::fixture_path("transforms/scipy.txt")))};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words{line};
    std::string first;
    if (words >> first && first == name) return {std::istream_iterator<double>{words}, {}};
  }
  throw std::runtime_error("the fixture has no " + name);
}

Signal complex_from_scipy(const std::string& name) {
  const std::vector<double> parts = from_scipy(name);
  return made_of(parts.size() / 2, [&](double n) {
    const auto index = static_cast<std::size_t>(n);
    return Exact{parts[2 * index], parts[2 * index + 1]};
  });
}

template <class Values>
double total_of(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

std::size_t peak_of(std::span<const float> values) {
  return std::max_element(values.begin(), values.end()) - values.begin();
}

std::vector<double> hamming(std::size_t length) { return window_values(Window::hamming, length, Symmetry::symmetric); }

TEST_P(Definitions, SpectraAreSciPys) {
  const Signal x = complex_from_scipy("samples");
  const std::map<std::string, WelchOptions> cases{
      {"hann", {{.length = 64}}},
      {"detrended",
       {{.length = 50, .overlap = 37, .fft_size = 75, .window = Window::hamming, .detrend = Detrend::constant}}},
      {"spectrum", {{.length = 64, .window = Window::blackman, .scaling = Scaling::spectrum}}},
      {"median_odd", {{.length = 64, .window = Window::kaiser}, Average::median}},
      {"median_even", {{.length = 60, .window = Window::bartlett}, Average::median}},
      {"symmetric", {{.length = 64, .symmetry = Symmetry::symmetric}}}};
  for (auto each : cases) {
    each.second.segments.sample_rate_hz = 250;
    EXPECT_TRUE(agree(psd(view(x), each.second), from_scipy(each.first))) << each.first;
  }
  const Matrix power = rows(view(x), {{.sample_rate_hz = 250, .length = 64, .overlap = 16}});
  EXPECT_TRUE(agree(power.cells(), from_scipy("spectrogram")));
}

TEST_P(Definitions, RealSamplesAreTreatedAsSciPyDoes) {
  std::vector<float> real;
  for (const Complex value : complex_from_scipy("samples")) real.push_back(value.real());
  const Samples x{std::span<const float>{real}};
  EXPECT_TRUE(agree(psd(x, {{.sample_rate_hz = 250, .length = 32, .one_sided = true}}), from_scipy("one_sided_even")));
  EXPECT_TRUE(agree(psd(x, {{.sample_rate_hz = 250, .length = 33, .one_sided = true}}), from_scipy("one_sided_odd")));
  const WignerOptions options{.fft_size = 32, .time_step = 7};
  EXPECT_TRUE(agree(plane(x, options).cells(), plane(view(complex_from_scipy("analytic")), options).cells()));
}

TEST_P(Definitions, MomentsAreSciPys) {
  const Signal x = complex_from_scipy("samples");
  const std::vector<double> basic = features(view(x), {.regions = 1});
  EXPECT_TRUE(agree(std::span{basic}.first(3), from_scipy("amplitude_moments")));
  const std::vector<double> normal = features(view(x), {.regions = 1, .normalised = true});
  EXPECT_TRUE(agree(std::span{normal}.subspan(3, 3), from_scipy("detrended_phase_moments")));
}

TEST_P(Definitions, AToneHasItsPowerInItsBin) {
  const Signal x = tone(2048, -40 / 256.0, 3);
  const std::vector<float> density = psd(view(x), {{.sample_rate_hz = 1000, .length = 256}});
  EXPECT_EQ(peak_of(density), 128 - 40);
  EXPECT_NEAR(density[128 - 40], 2 * 9 * 256 / 3000.0, 1e-5);
  EXPECT_NEAR(psd(view(x), {{.length = 256, .scaling = Scaling::spectrum}})[128 - 40], 9, 1e-4);
}

TEST_P(Definitions, TheDensityKeepsThePowerAndIsTheMeanOfTheSpectrogram) {
  const Signal x = noise(19'200);
  const SegmentOptions options{.sample_rate_hz = 50, .length = 128};
  const std::vector<float> density = psd(view(x), {options});
  EXPECT_NEAR(total_of(density) / 128, 1 / 50.0, 0.03 / 50);

  const std::vector<double> w = window_values(Window::hann, 128, Symmetry::periodic);
  const Matrix power = rows(view(x), {options});
  double windowed = 0;
  std::vector<double> mean(128);
  for (std::size_t segment = 0; segment < 299; ++segment) {
    for (std::size_t n = 0; n < 128; ++n) {
      windowed += w[n] * w[n] * std::norm(x[64 * segment + n]) / 299;
      mean[n] += power.row(segment)[n] / 299;
    }
  }
  EXPECT_NEAR(total_of(density) * 50 / 128, windowed / (128 * 3 / 8.0), 1e-5);
  EXPECT_TRUE(agree(density, mean));
}

WignerOptions at_time(Distribution distribution, std::uint64_t time) {
  return {.distribution = distribution, .first_time = time, .times = 1};
}

constexpr std::array kDistributions{Distribution::pseudo_wigner_ville, Distribution::smoothed_wigner_ville,
                                    Distribution::choi_williams};

TEST_P(Definitions, AWignerRowSumsToThePowerAtItsTime) {
  const Signal x = busy(1024);
  const std::vector<double> g = hamming(33);
  double smoothed = 0;
  for (std::size_t p = 0; p < 33; ++p) smoothed += g[p] / total_of(g) * std::norm(x[500 + p - 16]);
  for (const Distribution distribution : kDistributions) {
    WignerOptions options = at_time(distribution, 500);
    options.sample_rate_hz = 8;
    const double expected = distribution == Distribution::smoothed_wigner_ville ? smoothed : std::norm(x[500]);
    EXPECT_NEAR(total_of(plane(view(x), options).cells()) * 8 / 256, expected, 1e-4) << name_of(distribution);
  }
}

TEST_P(Definitions, AWignerToneHasItsPeakAndNoImage) {
  for (const Distribution distribution : kDistributions) {
    for (const int bin : {32, 96, -96}) {
      const Matrix row = plane(view(tone(1024, bin / 256.0, 2)), at_time(distribution, 512));
      const double peak = 4 * total_of(hamming(255));
      EXPECT_EQ(peak_of(row.cells()), 128 + bin);
      EXPECT_NEAR(row.cells()[128 + bin], peak, 2e-4 * peak);
      EXPECT_NEAR(row.cells()[(256 + bin) % 256], 0, 1e-3 * peak);
    }
  }
}

TEST_P(Definitions, AChirpPeaksAtItsFrequency) {
  const double start = -0.3, rate = 0.6 / 1024;
  const Signal x = made_of(1024, [&](double n) { return turn(start * n + rate * n * n / 2); });
  const Matrix density = plane(view(x), {.first_time = 100, .time_step = 41, .times = 20});
  for (int row = 0; row < 20; ++row) {
    EXPECT_EQ(peak_of(density.row(row)), 128 + std::lround(256 * (start + rate * (100 + 41 * row))));
  }
}

TEST_P(Definitions, SmoothingRemovesTheCrossTermWhichIsSigned) {
  const Signal x = made_of(1024, [](double n) { return turn(-0.125 * n) + turn(0.125 * n); });
  const auto cross_term = [&](Distribution distribution, double sigma = 1, std::uint64_t time = 512) {
    WignerOptions options = at_time(distribution, time);
    options.sigma = sigma;
    return plane(view(x), options).cells()[128] / total_of(hamming(255));
  };
  EXPECT_NEAR(cross_term(Distribution::pseudo_wigner_ville), 1.999, 6e-4);
  EXPECT_NEAR(cross_term(Distribution::pseudo_wigner_ville, 1, 514), -2, 0.01);
  EXPECT_NEAR(cross_term(Distribution::smoothed_wigner_ville), 0.008, 6e-4);
  EXPECT_NEAR(cross_term(Distribution::choi_williams), 0.023, 6e-4);
  EXPECT_NEAR(cross_term(Distribution::choi_williams, 10), 0.054, 6e-4);
}

// 16 channels and this many samples give 256 blocks, and cycle frequencies 1/1024 apart.
constexpr std::size_t kFamSamples = 16 + 255 * 4;
constexpr FamOptions kEveryCycle{.channels = 16, .max_rows = 1 << 20};

float at_cycle(const SpectralCorrelation& result, double cycle) {
  const auto steps = static_cast<double>(result.profile.size() - 1) / 2;
  return result.profile[std::lround((1 + cycle) * steps)];
}

TEST_P(Definitions, TheCorrelationAtCycleZeroIsTheWelchDensity) {
  const Signal x = busy(kFamSamples);
  FamOptions options = kEveryCycle;
  options.sample_rate_hz = 40;
  const std::vector<float> density = psd(view(x), {{.sample_rate_hz = 40,
                                                    .length = 16,
                                                    .overlap = 12,
                                                    .window = Window::hamming,
                                                    .symmetry = Symmetry::symmetric}});
  EXPECT_TRUE(agree(correlation(view(x), options).surface.row(1024), density));
  options.coherence = true;
  EXPECT_TRUE(agree(correlation(view(x), options).surface.row(1024), std::vector<float>(16, 1)));
}

TEST_P(Definitions, TonesCorrelateAtTheirSumAndDifference) {
  FamOptions options = kEveryCycle;
  options.conjugate = true;
  const std::vector<double> a = hamming(16);
  const double expected = 9 * std::pow(total_of(a), 2) / std::inner_product(a.begin(), a.end(), a.begin(), 0.0);
  const Matrix surface = correlation(view(tone(kFamSamples, 3 / 16.0, 3)), options).surface;
  EXPECT_EQ(peak_of(surface.cells()), (1024 + 384) * 16 + 8);
  EXPECT_NEAR(surface.row(1024 + 384)[8], expected, 1e-5 * expected);

  const Signal two = made_of(kFamSamples, [](double n) { return turn(0.2 * n) + turn((0.2 - 451 / 1024.0) * n); });
  const SpectralCorrelation coherence = correlation(view(two), {.channels = 16, .coherence = true});
  EXPECT_NEAR(at_cycle(coherence, 451 / 1024.0), 1, 1e-4);
  EXPECT_LE(*std::max_element(coherence.profile.begin(), coherence.profile.end()), 1);
}

TEST_P(Definitions, TheCoherenceOfNoiseStaysUnderItsThreshold) {
  const Matrix surface =
      correlation(view(noise(kFamSamples)), {.channels = 16, .coherence = true, .max_rows = 2049}).surface;
  const std::vector<double> a = hamming(16);
  const auto overlap = [&](int by) { return std::inner_product(a.begin() + by, a.end(), a.begin(), 0.0); };
  double kappa = 1;
  for (const int by : {4, 8, 12}) kappa += 2 * std::pow(overlap(by) / overlap(0), 2);
  // The channels of these rows are 5 to 11 apart, whichever way round.
  std::vector<double> squares;
  for (std::size_t row = 1024 + 5 * 64 - 32; row < 1024 + 11 * 64 + 32; ++row) {
    for (const float cell : surface.row(row)) {
      if (cell > 0) squares.push_back(cell * cell);
    }
  }
  const auto cells = static_cast<double>(squares.size());
  EXPECT_LT(total_of(squares) / cells, kappa / 256);
  EXPECT_GT(total_of(squares) / cells, 0.5 * kappa / 256);
  EXPECT_LT(*std::max_element(squares.begin(), squares.end()), kappa / 256 * std::log(cells / 0.01));
}

std::vector<Exact> psk(int order, double first_turn = 0) {
  std::vector<Exact> points(order);
  for (int index = 0; index < order; ++index) points[index] = turn(first_turn + index / static_cast<double>(order));
  return points;
}

std::vector<Exact> grid_of(int columns, int rows) {
  std::vector<Exact> points;
  for (int index = 0; index < columns * rows; ++index) {
    const int row = index / columns;
    points.emplace_back(2 * (index % columns) - columns + 1, 2 * row - rows + 1);
  }
  return points;
}

// 4 samples to a symbol, a carrier offset of 1/32, and noise 13 dB down.
constexpr double kRate = 0.25, kOffset = 1 / 32.0;
constexpr std::size_t kKeyedSamples = 16 + 1023 * 4;

template <class At>
Signal on_the_air(const At& at) {
  const Signal floor = noise(kKeyedSamples, 5);
  return made_of(kKeyedSamples,
                 [&](double n) { return at(n) * turn(kOffset * n) + 0.22 * Exact{floor[std::lround(n)]}; });
}

// With raised-cosine pulses of full roll-off.
Signal keyed(const std::vector<Exact>& points) {
  std::mt19937 random{3};
  double power = 0;
  for (const Exact point : points) power += std::norm(point) / static_cast<double>(points.size());
  std::vector<Exact> symbols(kKeyedSamples / 4 + 9);
  for (Exact& symbol : symbols) symbol = points[random() % points.size()] / std::sqrt(power);
  return on_the_air([&](double n) {
    Exact sum;
    for (int index = static_cast<int>(n / 4); index < static_cast<int>(n / 4) + 9; ++index) {
      const double t = n / 4 + 4 - index + 1e-6;
      sum += symbols[index] * std::sin(kTwoPi * t) / (kTwoPi * t) / (1 - 4 * t * t);
    }
    return sum;
  });
}

TEST_P(Definitions, ModulationsShowTheirCycles) {
  constexpr float kThreshold = 0.3F;
  const auto profile = [&](const Signal& x, bool conjugate) {
    return correlation(view(x), {.channels = 16, .conjugate = conjugate, .coherence = true});
  };
  for (const auto& points : {psk(2), grid_of(4, 1)}) {
    const SpectralCorrelation conjugate = profile(keyed(points), true);
    for (const int i : {-1, 0, 1}) EXPECT_GT(at_cycle(conjugate, 2 * kOffset + i * kRate), kThreshold);
    EXPECT_LT(at_cycle(conjugate, 2 * kOffset + kRate / 2), kThreshold);
  }
  for (const auto& points : {psk(4), psk(8), grid_of(4, 4)}) {
    const std::vector<float> conjugate = profile(keyed(points), true).profile;
    EXPECT_LT(conjugate[peak_of(conjugate)], kThreshold);
  }
  const SpectralCorrelation plain = profile(keyed(psk(4)), false);
  for (const int i : {-1, 1}) EXPECT_GT(at_cycle(plain, i * kRate), kThreshold);
  for (const double i : {-2.0, 1.5, 2.0}) EXPECT_LT(at_cycle(plain, i * kRate), kThreshold);

  std::mt19937 random{4};
  double phase = 0, step = 0;
  const Signal msk = on_the_air([&](double n) {
    if (std::fmod(n, 4) == 0) step = random() % 2 == 0 ? kRate / 4 : -kRate / 4;
    return turn(phase += step);
  });
  const SpectralCorrelation conjugate = profile(msk, true);
  for (const double side : {-0.5, 0.5}) EXPECT_GT(at_cycle(conjugate, 2 * kOffset + side * kRate), kThreshold);
  EXPECT_LT(at_cycle(conjugate, 2 * kOffset), kThreshold);
}

testing::AssertionResult has_moments(const std::vector<double>& features, std::size_t first,
                                     std::vector<double> moments) {
  for (std::size_t index = 0; index < 3; ++index) {
    const double error = std::abs(features[first + index] - moments[index]);
    if (!(error < 1e-4 * (index == 0 ? moments[0] + 1e-8 : 1))) {
      return testing::AssertionFailure() << "feature " << first + index << " is " << features[first + index];
    }
  }
  return testing::AssertionSuccess();
}

TEST_P(Definitions, FingerprintsOfConstantsCosinesAndRamps) {
  const std::vector<double> constant = features(view(Signal(1000, {0.3F, -2})), {});
  ASSERT_EQ(constant.size(), 180);
  for (std::size_t first = 0; first < 180; first += 3) EXPECT_TRUE(has_moments(constant, first, {0, 0, -3}));

  const double n = 200, step = 0.005;
  const Signal x =
      made_of(1000, [&](double i) { return std::polar(1 + 0.4 * std::cos(kTwoPi * i / 50), step * i - 2.5); });
  const std::vector<double> found = features(view(x), {.regions = 5});
  for (std::size_t region = 0; region < 5; ++region) {
    EXPECT_TRUE(has_moments(found, 3 * region, {0.08, 0, -1.5}));
    EXPECT_TRUE(
        has_moments(found, 15 + 3 * region, {step * step * (n * n - 1) / 12, 0, -1.2 * (n * n + 1) / (n * n - 1)}));
  }
}

TEST_P(Definitions, TheShapeOfAFaintRegionIsDampedOnlyByTheFloorOfItsVariance) {
  const Signal x = made_of(640, [](double n) { return 1e-3 + std::sqrt(2e-8) * std::cos(kTwoPi * n / 16); });
  EXPECT_NEAR(features(view(x), {.regions = 1})[2], 1.5 / (1.01 * 1.01) - 3, 1e-3);
}

TEST_P(Definitions, NormalisingLeavesNoPhaseInAShortTone) {
  const Signal x = made_of(8, [](double n) { return std::polar(1.0, 2 * n + 1); });
  EXPECT_NEAR(features(view(x), {.regions = 1, .normalised = true})[3], 0, 1e-9);
}

TEST_P(Definitions, NormalisedFeaturesIgnoreGainPhaseAndOffset) {
  const auto emitter = [](double n) {
    return std::polar(1 + 0.3 * std::sin(n / 7), std::sin(n / 5) + 2 * std::sin(n / 90));
  };
  const Signal near = made_of(3001, emitter);
  const Signal far = made_of(3001, [&](double n) { return 1e-4 * emitter(n) * turn(0.3 + 0.21 * n); });
  EXPECT_TRUE(agree(features(view(far), {.normalised = true}), features(view(near), {.normalised = true}), 1e-4));
  EXPECT_FALSE(agree(features(view(far), {}), features(view(near), {}), 0.1));
}

Signal each_point(const std::vector<Exact>& points, Exact factor = 1) {
  return made_of(768, [&](double n) { return factor * points[std::lround(n) % points.size()]; });
}

TEST_P(Definitions, ConstellationsHaveTheirCumulants) {
  const std::vector<std::pair<std::vector<Exact>, std::vector<double>>> table{
      {psk(2), {1, 1, -2, -2, -2, 16, 16, 16, 16}},
      {grid_of(4, 1), {1, 1, -1.36, -1.36, -1.36, 8.32, 8.32, 8.32, 8.32}},
      {psk(4), {0, 1, 1, 0, -1, 0, -4, 0, 4}},
      {psk(4, 0.125), {0, 1, -1, 0, -1, 0, 4, 0, 4}},
      {psk(8), {0, 1, 0, 0, -1, 0, 0, 0, 4}},
      {grid_of(4, 4), {0, 1, -0.68, 0, -0.68, 0, 2.08, 0, 2.08}},
      {grid_of(8, 8), {0, 1, -0.619048, 0, -0.619048, 0, 1.797214, 0, 1.797214}},
      {grid_of(16, 16), {0, 1, -0.604706, 0, -0.604706, 0, 1.734533, 0, 1.734533}}};
  for (const auto& row : table) {
    // The sixth powers of the first and the last do not fit a float.
    for (const double gain : {1e-9, 1.0, 2e9}) {
      EXPECT_TRUE(agree(all_of(must(normalised(cumulants_of(view(each_point(row.first, gain)))))), row.second, 1e-4));
    }
  }
}

TEST_P(Definitions, CumulantsTurnWithThePhaseAndAnOffsetLeavesTheRealOnes) {
  const auto by = [](int order) { return turn(0.1 * order); };
  EXPECT_TRUE(agree(
      all_of(cumulants_of(view(each_point(psk(2), by(1))))),
      std::vector<Exact>{by(2), 1, -2.0 * by(4), -2.0 * by(2), -2, 16.0 * by(6), 16.0 * by(4), 16.0 * by(2), 16}));
  const Signal drifting = made_of(1024, [](double n) { return turn(0.5 * n + n / 64); });
  EXPECT_TRUE(agree(all_of(cumulants_of(view(drifting))), std::vector<double>{0, 1, 0, 0, -1, 0, 0, 0, 4}));
}

TEST_P(Definitions, GaussianNoiseHasNoHigherCumulantsAndOnlyAddsPower) {
  Signal x = noise(100'000);
  EXPECT_TRUE(agree(all_of(cumulants_of(view(x))), std::vector<double>{0, 1, 0, 0, 0, 0, 0, 0, 0}, 0.2));
  for (std::size_t n = 0; n < x.size(); ++n) x[n] += Complex{2.0 * turn(static_cast<double>(n % 4) / 4)};
  const Cumulants noisy = cumulants_of(view(x));
  EXPECT_NEAR(must(normalised(noisy)).c42.real(), -std::pow(0.8, 2), 0.01);
  EXPECT_NEAR(must(normalised(noisy)).c63.real(), 4 * std::pow(0.8, 3), 0.04);
  EXPECT_NEAR(must(normalised(noisy, 1)).c42.real(), -1, 0.02);
}

TEST(Axes, GiveTheTimesAndFrequenciesOfTheCells) {
  const Signal x = complex_from_scipy("samples");
  const SegmentOptions segments{.sample_rate_hz = 250, .length = 64, .overlap = 16};
  const Spectrogram each = must(spectrogram(view(x), {segments}));
  EXPECT_TRUE(agree(each.time_s.values(), from_scipy("spectrogram_times")));
  EXPECT_EQ(each.frequency_hz[0], -125);
  EXPECT_EQ(each.frequency_hz[32], 0);
  const Spectrogram pooled = must(spectrogram(view(x), {segments, 2}));
  EXPECT_TRUE(agree(pooled.time_s.values(), std::vector{each.time_s[1], each.time_s[4]}));
  EXPECT_TRUE(
      agree(must(welch(view(x), {{.length = 5}})).frequency_hz.values(), std::vector{-0.4, -0.2, 0.0, 0.2, 0.4}));

  const std::vector<float> real(100, 1);
  const Spectrogram padded =
      must(spectrogram(std::span{real}, {{.sample_rate_hz = 8, .length = 20, .fft_size = 32, .one_sided = true}}));
  EXPECT_EQ(padded.time_s[0], 10 / 8.0);
  EXPECT_EQ(padded.frequency_hz[16], 4);

  const TimeFrequency plane = must(wigner(view(x), {.sample_rate_hz = 10, .first_time = 300, .time_step = 16}));
  EXPECT_TRUE(agree(plane.time_s.values(), std::vector{30.0, 31.6, 33.2}));

  const SpectralCorrelation result =
      must(fam(view(tone(5000, 0.125)), {.sample_rate_hz = 1000, .channels = 50, .conjugate = true, .max_rows = 100}));
  const std::size_t peak = peak_of(result.surface.cells());
  EXPECT_LE(result.surface.rows(), 100);
  EXPECT_NEAR(result.cycle_hz[peak / 50], 250, result.cycle_hz.step / 2);
  EXPECT_EQ(result.frequency_hz[peak % 50], 0);
  EXPECT_NEAR(result.profile_cycle_hz[peak_of(result.profile)], 250, result.profile_cycle_hz.step / 2);
}

}  // namespace
}  // namespace warpglass::dsp
