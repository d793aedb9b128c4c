#pragma once

// Runs one test body in every place: the reference, each set of vector instructions, and CUDA.

#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "base/simd.hpp"
#include "signal/testing/reference.hpp"
#include "support/gpu.hpp"

namespace warpglass::dsp {

using reference::Exact;
using test::error_of;
using test::must;
using testing::HasSubstr;
using Signal = std::vector<Complex>;

enum class Place : std::uint8_t { reference, baseline, avx2, avx512, cuda };
constexpr auto enum_names(Place) { return std::array{"reference", "baseline", "avx2", "avx512", "cuda"}; }

inline std::vector<Place> places_from(Place first) {
  std::vector<Place> places;
  if (first == Place::reference) places.push_back(first);
  for (const Simd simd : supported_simd()) places.push_back(static_cast<Place>(static_cast<int>(simd) + 1));
  places.push_back(Place::cuda);
  return places;
}

class InEachPlace : public testing::TestWithParam<Place> {
 protected:
  void SetUp() override {
    if (GetParam() == Place::cuda) {
      SKIP_WITHOUT_KERNELS();
    } else if (!is_reference()) {
      simd_.emplace(static_cast<Simd>(static_cast<int>(GetParam()) - 1));
    }
  }

  static bool is_reference() { return GetParam() == Place::reference; }
  static Execution here() { return {.device = GetParam() == Place::cuda ? Device::cuda : Device::cpu}; }

  static std::vector<float> psd(const Samples& x, const WelchOptions& options) {
    return (is_reference() ? reference::welch(x, options) : must(welch(x, options, here()))).power;
  }
  static Matrix rows(const Samples& x, const SpectrogramOptions& options) {
    return (is_reference() ? reference::spectrogram(x, options) : must(spectrogram(x, options, here()))).power;
  }
  static Matrix plane(const Samples& x, const WignerOptions& options) {
    return (is_reference() ? reference::wigner(x, options) : must(wigner(x, options, here()))).density;
  }
  static SpectralCorrelation correlation(const Samples& x, const FamOptions& options) {
    return is_reference() ? reference::fam(x, options) : must(fam(x, options, here()));
  }
  static std::vector<double> features(const Samples& x, const DnaOptions& options) {
    return (is_reference() ? reference::rf_dna(x, options) : must(rf_dna(x, options, here()))).features;
  }
  static Cumulants cumulants_of(const Samples& x) {
    return is_reference() ? reference::cumulants(x) : must(cumulants(x, here()));
  }

 private:
  std::optional<SimdChoice> simd_;
};

#define RUN_IN_PLACES_FROM(suite, first)                                   \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(places_from(first)), \
                           [](const auto& each) { return std::string{name_of(each.param)}; })

inline constexpr double kTwoPi = 2 * std::numbers::pi;

inline Samples view(const Signal& x) { return std::span<const Complex>{x}; }

template <class At>
Signal made_of(std::size_t count, const At& at) {
  Signal x(count);
  for (std::size_t n = 0; n < count; ++n) x[n] = Complex{Exact{at(static_cast<double>(n))}};
  return x;
}

inline Exact turn(double turns) { return std::polar(1.0, kTwoPi * turns); }

inline Signal tone(std::size_t count, double frequency, double amplitude = 1) {
  return made_of(count, [&](double n) { return amplitude * turn(frequency * n); });
}

// Of power 1.
inline Signal noise(std::size_t count, unsigned seed = 1) {
  std::mt19937 random{seed};
  const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 4294967296.0; };
  return made_of(count, [&](double) {
    const double amplitude = std::sqrt(-std::log(uniform()));
    return amplitude * turn(uniform());
  });
}

// Noise, an offset, a tone and a chirp: nothing about it is symmetric.
inline Signal busy(std::size_t count) {
  const Signal floor = noise(count);
  return made_of(count, [&](double n) {
    return Exact{floor[static_cast<std::size_t>(n)]} + Exact{0.4, -0.3} + 0.8 * turn(-0.31 * n) +
           turn(0.2 * n * n / static_cast<double>(count));
  });
}

// Within a share of the largest expected value. NaN fails.
template <class Actual, class Expected>
testing::AssertionResult agree(const Actual& actual, const Expected& expected, double share = 1e-5) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  }
  double peak = 0;
  for (const auto value : expected) peak = std::max<double>(peak, std::abs(value));
  for (std::size_t index = 0; index < actual.size(); ++index) {
    if (std::abs(Exact{actual[index]} - Exact{expected[index]}) <= share * peak) continue;
    return testing::AssertionFailure() << "value " << index << " is " << actual[index] << ", not " << expected[index]
                                       << "; the peak is " << peak;
  }
  return testing::AssertionSuccess();
}

inline std::vector<Exact> all_of(const Cumulants& c) {
  return {c.c20, c.c21, c.c40, c.c41, c.c42, c.c60, c.c61, c.c62, c.c63};
}

}  // namespace warpglass::dsp
