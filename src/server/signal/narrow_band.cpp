#include "server/signal/narrow_band.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/numbers.hpp"
#include "base/parallel.hpp"
#include "signal/window.hpp"

namespace warpglass::service {
namespace {

constexpr std::size_t kMostWideSamples = 1 << 23;
constexpr std::size_t kLeastNarrowSamples = 512;
constexpr std::size_t kOutputsInTask = 1024;
// With these the middle 60 % of the new band is flat, and what aliases into the rest is 70 dB down.
constexpr std::size_t kTapsPerDecimation = 24;
constexpr double kCutoff = 0.4;

// A low-pass filter moved to the centre, so that only the outputs need turning back.
std::vector<dsp::Complex> band_filter(double center, std::size_t decimation) {
  if (decimation == 1) return {1};
  const std::size_t half = kTapsPerDecimation / 2 * decimation;
  const std::vector<double> window = dsp::window_values(dsp::Window::blackman, 2 * half + 1, dsp::Symmetry::symmetric);
  const double cutoff = kCutoff / static_cast<double>(decimation);
  std::vector<dsp::Complex> taps;
  for (std::size_t at = 0; at < window.size(); ++at) {
    const double angle = 2 * std::numbers::pi * (static_cast<double>(at) - static_cast<double>(half));
    const double low_pass = at == half ? 2 * cutoff : 2 * std::sin(angle * cutoff) / angle;
    taps.emplace_back(window[at] * low_pass * std::polar(1.0, -angle * center));
  }
  return taps;
}

dsp::Complex filtered(const dsp::Complex* samples, std::span<const dsp::Complex> taps) {
  float real = 0;
  float imag = 0;
  for (const dsp::Complex tap : taps) {
    real += tap.real() * samples->real() - tap.imag() * samples->imag();
    imag += tap.real() * samples->imag() + tap.imag() * samples->real();
    ++samples;
  }
  return {real, imag};
}

}  // namespace

Result<NarrowBand> narrow_band(const dsp::Samples& samples, double low, double high, std::size_t most_samples) {
  const std::size_t available = std::min<std::uint64_t>(samples.count(), kMostWideSamples);
  // Real samples always need the filter, to lose their mirror image.
  const std::size_t least = samples.format().is_complex ? 1 : 2;
  const auto most = available / kLeastNarrowSamples;
  const double wanted = std::min(0.6 / (high - low), static_cast<double>(most));
  NarrowBand band{.decimation = std::max(least, static_cast<std::size_t>(wanted)), .center = (low + high) / 2};
  if (band.decimation == 1) band.center = 0;
  band.samples.resize(std::min(most_samples, divided_up(available, band.decimation)));

  const std::vector<dsp::Complex> taps = band_filter(band.center, band.decimation);
  std::vector<dsp::Complex> wide(band.samples.size() * band.decimation + taps.size());
  const std::size_t count = std::min<std::uint64_t>(samples.count(), wide.size() - taps.size() / 2);
  if (const Status read = samples.read(0, std::span{wide}.subspan(taps.size() / 2, count)); !read) return read.error();
  const std::size_t tasks = divided_up(band.samples.size(), kOutputsInTask);
  parallel_for(tasks, worker_count(tasks), [&](std::size_t task, std::size_t) {
    for (std::size_t at = task * kOutputsInTask; at < std::min((task + 1) * kOutputsInTask, band.samples.size());
         ++at) {
      const std::size_t first = at * band.decimation;
      const dsp::Complex turn{std::polar(1.0, -2 * std::numbers::pi * band.center * static_cast<double>(first))};
      band.samples[at] = turn * filtered(&wide[first], taps);
    }
  });
  return band;
}

}  // namespace warpglass::service
