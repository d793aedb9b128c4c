#include "signal/analytic.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "signal/fft.hpp"

namespace warpglass::dsp {
namespace {

constexpr std::size_t kFilterBlock = 16384;
constexpr std::size_t kFilterMargin = 4096;

void filter_in_place(std::span<Complex> samples, std::span<const float> response) {
  const Fft fft = *Fft::of_size(samples.size());
  fft.forward(samples, samples);
  const float scale = 1 / static_cast<float>(samples.size());
  for (std::size_t bin = 0; bin < samples.size(); ++bin) samples[bin] *= scale * response[bin];
  fft.inverse(samples, samples);
}

std::vector<float> sharp_response(std::size_t size) {
  std::vector<float> response(size);
  for (std::size_t bin = 0; 2 * bin <= size; ++bin) response[bin] = bin == 0 || 2 * bin == size ? 1 : 2;
  return response;
}

// Edges of this width leave nothing of the impulse response beyond the margin.
std::vector<float> rounded_response() {
  constexpr double kEdge = 3e-4;
  std::vector<float> response(kFilterBlock);
  for (std::size_t bin = 0; bin < kFilterBlock; ++bin) {
    const double frequency = static_cast<double>(bin) / kFilterBlock;
    const double inside = frequency < 0.25 ? frequency : frequency < 0.75 ? 0.5 - frequency : frequency - 1;
    response[bin] = static_cast<float>(1 + std::erf(inside / kEdge));
  }
  return response;
}

}  // namespace

Result<AnalyticSignal> AnalyticSignal::of(const Samples& real) {
  AnalyticSignal signal{real};
  if (real.count() > kLongestWhole) {
    signal.response_ = rounded_response();
    return signal;
  }
  signal.whole_.resize(real.count());
  if (auto status = real.read(0, signal.whole_); !status) return status.error();
  filter_in_place(signal.whole_, sharp_response(real.count()));
  return signal;
}

Status AnalyticSignal::read(std::uint64_t first, std::span<std::byte> stored) const {
  std::vector<Complex> block;
  while (!stored.empty()) {
    const std::size_t before = std::min<std::uint64_t>(first, kFilterMargin);
    const std::size_t present = before + std::min<std::uint64_t>(count() - first, kFilterBlock - kFilterMargin);
    block.assign(kFilterBlock, Complex{});
    if (auto status = real_.read(first - before, std::span{block}.subspan(kFilterMargin - before, present)); !status) {
      return status;
    }
    filter_in_place(block, response_);
    const std::size_t made = std::min(stored.size() / sizeof(Complex), kFilterBlock - 2 * kFilterMargin);
    std::memcpy(stored.data(), &block[kFilterMargin], made * sizeof(Complex));
    stored = stored.subspan(made * sizeof(Complex));
    first += made;
  }
  return {};
}

}  // namespace warpglass::dsp
