// For each size among the arguments, prints it, the seconds of our FFT and of FFTW's, and how far their answers differ.

#include <fftw3.h>
#include <fmt/format.h>

#include <memory>
#include <random>
#include <string>

#include "best_time.hpp"
#include "signal/fft.hpp"

namespace {

using warpglass::dsp::Complex;

struct FreeArray {
  void operator()(fftwf_complex* array) const { fftwf_free(array); }
};

void compare(const warpglass::dsp::Fft& fft) {
  const std::size_t size = fft.size();
  const std::unique_ptr<fftwf_complex, FreeArray> input{fftwf_alloc_complex(size)};
  const std::unique_ptr<fftwf_complex, FreeArray> output{fftwf_alloc_complex(size)};
  const std::span samples{reinterpret_cast<Complex*>(input.get()), size};
  const std::span bins{reinterpret_cast<Complex*>(output.get()), size};
  fftwf_plan plan = fftwf_plan_dft_1d(static_cast<int>(size), input.get(), output.get(), FFTW_FORWARD, FFTW_MEASURE);
  std::mt19937 random{1};
  std::normal_distribution<float> normal;
  for (Complex& sample : samples) sample = {normal(random), normal(random)};

  const std::size_t repeats = 1 + 100'000 / size;
  const auto time = [&](const auto& transform) {
    const auto repeated = [&] {
      for (std::size_t repeat = 0; repeat < repeats; ++repeat) transform();
    };
    return warpglass::bench::best_seconds(0.05, repeated) / static_cast<double>(repeats);
  };
  const double theirs = time([&] { fftwf_execute(plan); });
  const std::vector<Complex> expected(bins.begin(), bins.end());
  const double ours = time([&] { fft.forward(samples, bins); });
  fftwf_destroy_plan(plan);

  float difference = 0;
  float peak = 0;
  for (std::size_t bin = 0; bin < size; ++bin) {
    difference = std::max(difference, std::abs(bins[bin] - expected[bin]));
    peak = std::max(peak, std::abs(expected[bin]));
  }
  fmt::print("{} {} {} {}\n", size, ours, theirs, difference / peak);
}

}  // namespace

int main(int count, char** words) {
  for (int index = 1; index < count; ++index) {
    const auto fft = warpglass::dsp::Fft::of_size(std::strtoul(words[index], nullptr, 10));
    if (!fft) {
      fmt::print(stderr, "error: {}\n", fft.error().message);
      return 2;
    }
    compare(*fft);
  }
}
