#include "warpglass/signal.h"

#include <cmath>

#include "api/arena.hpp"
#include "api/boundary.hpp"
#include "api/choices.hpp"
#include "api/signal_plane.hpp"
#include "signal/checks.hpp"
#include "signal/cumulants.hpp"
#include "signal/dna.hpp"
#include "signal/fam.hpp"
#include "signal/scan/scan.hpp"
#include "signal/spectrum.hpp"
#include "signal/wigner.hpp"

namespace warpglass::api {
namespace {

Result<dsp::SegmentOptions> segments_from(const warpglass_spectrum_options& given, const SignalInput& input) {
  dsp::SegmentOptions options{.sample_rate_hz = input.sample_rate_hz, .fft_size = unless_zero(given.fft_size)};
  options.length = unless_zero(given.segment).value_or(options.fft_size.value_or(options.length));
  if (given.hop != 0) {
    if (const Status fits = dsp::check_range("the hop", given.hop, 1, options.length); !fits) return fits.error();
    options.overlap = options.length - given.hop;
  }
  Choices choices;
  options.window = choices.of("window", given.window, options.window);
  options.detrend = choices.of("detrend", given.detrend, options.detrend);
  options.scaling = choices.of("scaling", given.scaling, options.scaling);
  options.one_sided = !input.samples.format().is_complex && given.is_two_sided == 0;
  if (!choices.status()) return choices.status().error();
  return options;
}

warpglass_status distribution_of(dsp::Distribution distribution, const warpglass_samples* samples,
                                 const warpglass_wigner_options* options, const warpglass_execution* execution,
                                 warpglass_plane** density) noexcept {
  return with_signal(samples, execution, density, [&](const SignalInput& input) -> Status {
    const warpglass_wigner_options given = options_from(options);
    const bool is_smoothed = distribution == dsp::Distribution::pseudo_wigner_ville && given.smoothing != 0;
    dsp::WignerOptions wanted{.distribution = is_smoothed ? dsp::Distribution::smoothed_wigner_ville : distribution,
                              .sample_rate_hz = input.sample_rate_hz,
                              .max_lag = unless_zero(given.max_lag),
                              .smoothing = unless_zero(given.smoothing),
                              .max_rows = unless_zero(given.rows),
                              .may_stay_on_gpu = true};
    wanted.fft_size = unless_zero(given.fft_size).value_or(wanted.fft_size);
    wanted.sigma = unless_zero(given.sigma).value_or(wanted.sigma);
    wanted.time_step = unless_zero(given.step).value_or(wanted.time_step);
    Choices choices;
    wanted.lag_window = choices.of("window", given.window, wanted.lag_window);
    wanted.reduction = choices.of("reduce", given.reduce, wanted.reduction);
    if (!choices.status()) return choices.status();
    const auto result = dsp::wigner(input.samples, wanted, input.execution);
    if (!result) return result.error();
    return hand_over_plane(input, result->ran, {result->density, result->time_s, result->frequency_hz}, {}, density);
  });
}

warpglass_cumulants public_cumulants(const dsp::Cumulants& all) {
  const auto parts = [](std::complex<double> value) { return warpglass_complex{value.real(), value.imag()}; };
  return {parts(all.mean), parts(all.c20), parts(all.c21), parts(all.c40), parts(all.c41),
          parts(all.c42),  parts(all.c60), parts(all.c61), parts(all.c62), parts(all.c63)};
}

warpglass_burst public_burst(const scan::Burst& burst, double sample_rate_hz, Arena& arena) {
  return {.start = burst.start,
          .count = burst.count,
          .center_hz = burst.center * sample_rate_hz,
          .bandwidth_hz = burst.bandwidth * sample_rate_hz,
          .snr_db = burst.snr_db,
          .symbol_rate_hz = burst.symbol_rate.value_or(NAN) * sample_rate_hz,
          .modulation = arena.text(name_of(burst.modulation)),
          .confidence = burst.confidence};
}

}  // namespace
}  // namespace warpglass::api

using namespace warpglass;

warpglass_status warpglass_signal_psd(const warpglass_samples* samples, const warpglass_spectrum_options* options,
                                      const warpglass_execution* execution, warpglass_plane** power) {
  return api::with_signal(samples, execution, power, [&](const api::SignalInput& input) -> Status {
    const warpglass_spectrum_options given = api::options_from(options);
    const auto segments = api::segments_from(given, input);
    if (!segments) return segments.error();
    api::Choices choices;
    const dsp::WelchOptions wanted{*segments, choices.of("average", given.average, dsp::Average::mean)};
    if (!choices.status()) return choices.status();
    auto result = dsp::welch(input.samples, wanted, input.execution);
    if (!result) return result.error();
    const dsp::Axis& frequencies = result->frequency_hz;
    return api::hand_over_plane(
        input, result->ran, {api::matrix_of(std::move(result->power), frequencies.count), {}, frequencies}, {}, power);
  });
}

warpglass_status warpglass_signal_spectrogram(const warpglass_samples* samples,
                                              const warpglass_spectrum_options* options,
                                              const warpglass_execution* execution, warpglass_plane** power) {
  return api::with_signal(samples, execution, power, [&](const api::SignalInput& input) -> Status {
    const warpglass_spectrum_options given = api::options_from(options);
    const auto segments = api::segments_from(given, input);
    if (!segments) return segments.error();
    api::Choices choices;
    const dsp::SpectrogramOptions wanted{.segments = *segments,
                                         .max_rows = api::unless_zero(given.rows),
                                         .reduction = choices.of("reduce", given.reduce, dsp::Reduction::mean),
                                         .may_stay_on_gpu = true};
    if (!choices.status()) return choices.status();
    const auto result = dsp::spectrogram(input.samples, wanted, input.execution);
    if (!result) return result.error();
    return api::hand_over_plane(input, result->ran, {result->power, result->time_s, result->frequency_hz}, {}, power);
  });
}

warpglass_status warpglass_signal_wvd(const warpglass_samples* samples, const warpglass_wigner_options* options,
                                      const warpglass_execution* execution, warpglass_plane** density) {
  return api::distribution_of(dsp::Distribution::pseudo_wigner_ville, samples, options, execution, density);
}

warpglass_status warpglass_signal_cwd(const warpglass_samples* samples, const warpglass_wigner_options* options,
                                      const warpglass_execution* execution, warpglass_plane** density) {
  return api::distribution_of(dsp::Distribution::choi_williams, samples, options, execution, density);
}

warpglass_status warpglass_signal_fam(const warpglass_samples* samples, const warpglass_fam_options* options,
                                      const warpglass_execution* execution, warpglass_plane** surface) {
  return api::with_signal(samples, execution, surface, [&](const api::SignalInput& input) -> Status {
    const warpglass_fam_options given = api::options_from(options);
    dsp::FamOptions wanted{.sample_rate_hz = input.sample_rate_hz,
                           .hop = api::unless_zero(given.hop),
                           .conjugate = given.is_conjugate != 0,
                           .coherence = given.is_coherence != 0};
    wanted.channels = api::unless_zero(given.fft_size).value_or(wanted.channels);
    wanted.alpha_max = api::unless_zero(given.alpha_max).value_or(wanted.alpha_max);
    wanted.max_rows = api::unless_zero(given.rows).value_or(wanted.max_rows);
    auto result = dsp::fam(input.samples, wanted, input.execution);
    if (!result) return result.error();
    const dsp::Axis& cycles = result->profile_cycle_hz;
    const api::PlaneParts profile{api::matrix_of(std::move(result->profile), cycles.count), {}, cycles};
    return api::hand_over_plane(input, result->ran, {result->surface, result->cycle_hz, result->frequency_hz}, profile,
                                surface);
  });
}

warpglass_status warpglass_signal_dna(const warpglass_samples* samples, const warpglass_dna_options* options,
                                      const warpglass_execution* execution, warpglass_plane** features) {
  return api::with_signal(samples, execution, features, [&](const api::SignalInput& input) -> Status {
    constexpr std::size_t kStatistics = 3;
    const warpglass_dna_options given = api::options_from(options);
    dsp::DnaOptions wanted{.normalised = given.is_normalised != 0};
    wanted.regions = api::unless_zero(given.regions).value_or(wanted.regions);
    const auto result = dsp::rf_dna(input.samples, wanted, input.execution);
    if (!result) return result.error();
    std::vector<float> cells(result->features.begin(), result->features.end());
    return api::hand_over_plane(input, result->ran, {api::matrix_of(std::move(cells), kStatistics)}, {}, features);
  });
}

warpglass_status warpglass_signal_cumulants(const warpglass_samples* samples, const warpglass_cumulant_options* options,
                                            const warpglass_execution* execution, warpglass_cumulants* cumulants) {
  return api::with_signal(samples, execution, cumulants, [&](const api::SignalInput& input) -> Status {
    const warpglass_cumulant_options given = api::options_from(options);
    if (given.noise_power != 0 && given.is_normalised == 0) return Error{"a noise power is only for normalising"};
    const auto raw = dsp::cumulants(input.samples, input.execution);
    const auto result = raw && given.is_normalised != 0 ? dsp::normalised(*raw, given.noise_power) : raw;
    if (!result) return result.error();
    *cumulants = api::public_cumulants(*result);
    return {};
  });
}

warpglass_status warpglass_signal_scan(const warpglass_samples* samples, const warpglass_scan_options* options,
                                       const warpglass_execution* execution, warpglass_scan** scan) {
  return api::with_signal(samples, execution, scan, [&](const api::SignalInput& input) -> Status {
    if (input.execution.device == dsp::Device::cuda)
      return Error{"the scan runs only on the CPU", "choose auto or cpu"};
    scan::Options wanted{.threads = input.execution.threads};
    wanted.most_bursts = api::unless_zero(api::options_from(options).max_bursts).value_or(wanted.most_bursts);
    const auto result = scan::scan(scan::input_of(input.samples), wanted);
    if (!result) return result.error();
    auto made = std::make_unique<api::Made<warpglass_scan>>();
    made->bursts = made->arena.list(result->bursts, [&](const scan::Burst& burst) {
      return api::public_burst(burst, input.sample_rate_hz, made->arena);
    });
    made->burst_count = result->bursts.size();
    made->is_complete = result->is_complete;
    *scan = made.release();
    return {};
  });
}

void warpglass_scan_free(warpglass_scan* scan) { api::free_made(scan); }
