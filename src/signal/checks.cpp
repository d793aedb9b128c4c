#include "signal/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "signal/cpu/kernels.hpp"
#include "signal/cpu/sample_reader.hpp"

namespace warpglass::dsp {

Status check_values(std::span<const Complex> samples, std::uint64_t first_index) {
  if (cpu::chosen_kernels().within_limit(samples.data(), samples.size())) return {};
  const std::string fix = "check that the sample format is the right one, or leave that range out";
  for (std::size_t index = 0; index < samples.size(); ++index) {
    for (const float part : {samples[index].real(), samples[index].imag()}) {
      if (std::abs(part) <= kLargestSample) continue;
      const std::string what = std::isnan(part)   ? "NaN"
                               : std::isinf(part) ? "infinite"
                                                  : fmt::format("{:g}, over the limit of {:g}", part, kLargestSample);
      return Error{fmt::format("sample {} is {}", first_index + index, what), fix};
    }
  }
  return {};
}

Status check_samples(const Samples& samples) {
  constexpr std::uint64_t kPiece = 8192;
  cpu::SampleReader reader{samples};
  for (std::uint64_t first = 0; first < samples.count(); first += kPiece) {
    if (const auto piece = reader.view(first, std::min(kPiece, samples.count() - first)); !piece) return piece.error();
  }
  return {};
}

Status check_sample_rate(double hertz) {
  constexpr double kLeast = 1e-6, kMost = 1e15;
  if (hertz >= kLeast && hertz <= kMost) return {};
  return Error{fmt::format("the sample rate must be from {:g} to {:g} Hz, not {:g}", kLeast, kMost, hertz)};
}

Status check_range(std::string_view name, std::uint64_t value, std::uint64_t least, std::uint64_t most) {
  if (value >= least && value <= most) return {};
  return Error{fmt::format("{} must be from {} to {}, not {}", name, least, most, value)};
}

Status check_count(const Samples& samples, std::uint64_t least, std::string_view user, std::string_view fix) {
  if (samples.count() >= least) return {};
  return Error{fmt::format("too few samples: {}, where {} needs {}", samples.count(), user, least), std::string{fix}};
}

Axis frequency_axis(std::size_t size, double sample_rate_hz) {
  const double step = sample_rate_hz / static_cast<double>(size);
  const std::size_t below_zero = size / 2;
  return {.first = -step * static_cast<double>(below_zero), .step = step, .count = size};
}

}  // namespace warpglass::dsp
