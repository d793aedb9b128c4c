#include "signal/cumulants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "signal/checks.hpp"
#include "signal/dispatch.hpp"

namespace warpglass::dsp {
namespace {

using Precise = std::complex<double>;

Precise mean_of(const Runs& runs, std::span<const RunExtent> extents) {
  Precise sum;
  for (std::size_t run = 0; run < extents.size(); ++run) {
    const RunExtent& extent = extents[run];
    sum += Precise{extent.pivot_re, extent.pivot_im} * static_cast<double>(runs.length(run)) +
           Precise{extent.sum_re, extent.sum_im};
  }
  return sum / static_cast<double>(runs.samples);
}

Centring centring_of(Precise mean, std::span<const RunExtent> extents) {
  double reach = 1e-30;
  for (const RunExtent& extent : extents) {
    const Precise offset = Precise{extent.pivot_re, extent.pivot_im} - mean;
    reach = std::max(reach, extent.reach + std::max(std::abs(offset.real()), std::abs(offset.imag())));
  }
  // A power of two scales without rounding.
  const double scale = std::ldexp(1.0, -std::ilogb(reach));
  const Complex rounded{mean};
  const Complex rest{(mean - Precise{rounded}) * scale};
  return {rounded.real(), rounded.imag(), static_cast<float>(scale), rest.real(), rest.imag()};
}

void divide_by_power(Cumulants& c, double power) {
  for (Precise* second : {&c.c20, &c.c21}) *second /= power;
  for (Precise* fourth : {&c.c40, &c.c41, &c.c42}) *fourth /= power * power;
  for (Precise* sixth : {&c.c60, &c.c61, &c.c62, &c.c63}) *sixth /= power * power * power;
}

Cumulants from_powers(std::span<const RunPowers> powers, std::uint64_t count) {
  const auto real = [&](int index) {
    double sum = 0;
    for (const RunPowers& run : powers) sum += run.sums[index];
    return sum / static_cast<double>(count);
  };
  const auto pair = [&](int index) { return Precise{real(index), real(index + 1)}; };
  using P = RunPowers;
  const double m21 = real(P::kM21), m42 = real(P::kM42), m63 = real(P::kM63);
  const Precise m20 = pair(P::kM20), m30 = pair(P::kM30), m31 = pair(P::kM31), m40 = pair(P::kM40);
  const Precise m41 = pair(P::kM41), m60 = pair(P::kM60), m61 = pair(P::kM61), m62 = pair(P::kM62);
  return {.c20 = m20,
          .c21 = m21,
          .c40 = m40 - 3.0 * m20 * m20,
          .c41 = m41 - 3.0 * m20 * m21,
          .c42 = m42 - norm(m20) - 2 * m21 * m21,
          .c60 = m60 - 15.0 * m20 * m40 + 30.0 * m20 * m20 * m20 - 10.0 * m30 * m30,
          .c61 = m61 - 5 * m21 * m40 - 10.0 * m20 * m41 + 30.0 * m20 * m20 * m21 - 10.0 * m30 * m31,
          .c62 = m62 - 6.0 * m20 * m42 - 8 * m21 * m41 - conj(m20) * m40 + 6 * norm(m20) * m20 + 24 * m21 * m21 * m20 -
                 4.0 * m30 * conj(m31) - 6.0 * m31 * m31,
          .c63 = m63 - 9 * m21 * m42 - 6 * (conj(m20) * m41).real() + 18 * norm(m20) * m21 + 12 * m21 * m21 * m21 -
                 norm(m30) - 9 * norm(m31)};
}

}  // namespace

Result<Cumulants> cumulants(const Samples& samples, const Execution& execution) {
  constexpr double kSecondsPerSample = 1.4e-9;
  if (auto status = check_count(samples, 2, "a cumulant"); !status) return status.error();
  const Runs runs = Runs::of(samples.count(), samples.count());
  const Cost cost{.core_seconds = kSecondsPerSample * static_cast<double>(samples.count()), .stages = 2};
  Cumulants result;
  auto ran = run_on_device(samples, execution, cost, [&](Backend& backend) -> Status {
    const auto extents = backend.extents(samples, runs);
    if (!extents) return extents.error();
    const Precise mean = mean_of(runs, *extents);
    const Centring centring = centring_of(mean, *extents);
    const auto powers = backend.powers(samples, runs, centring);
    if (!powers) return powers.error();
    result = from_powers(*powers, samples.count());
    result.mean = mean;
    divide_by_power(result, static_cast<double>(centring.scale) * centring.scale);
    return {};
  });
  if (!ran) return ran.error();
  result.ran = std::move(*ran);
  return result;
}

Result<Cumulants> normalised(const Cumulants& raw, double noise_power) {
  if (!(noise_power >= 0)) return Error{fmt::format("the noise power must be 0 or more, not {:g}", noise_power)};
  if (raw.c21.real() <= 0) return Error{"the samples are constant, so their cumulants cannot be normalised"};
  if (noise_power >= raw.c21.real()) {
    return Error{fmt::format("the noise power, {:g}, must be less than the power of the samples, {:g}", noise_power,
                             raw.c21.real())};
  }
  Cumulants scaled = raw;
  divide_by_power(scaled, raw.c21.real() - noise_power);
  return scaled;
}

}  // namespace warpglass::dsp
