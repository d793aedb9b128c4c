#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/numbers.hpp"
#include "engine/signal/capture_samples.hpp"
#include "server/signal/calls.hpp"
#include "server/signal/estimator_json.hpp"
#include "server/signal/limits.hpp"
#include "signal/cumulants.hpp"
#include "signal/dna.hpp"
#include "signal/fam.hpp"
#include "signal/scan/scan_json.hpp"
#include "signal/spectrum.hpp"
#include "signal/wigner.hpp"

namespace warpglass::service {
namespace {

constexpr std::size_t kMostRows = 1 << 24;
constexpr double kMostOverlap = 0.9999;

std::size_t hop_of(std::size_t length, double overlap) {
  return std::max<std::size_t>(1, static_cast<std::size_t>(static_cast<double>(length) * (1 - overlap)));
}

dsp::SegmentOptions segments_of(Fields& params) {
  const std::size_t length = params.count("fft_size", 4, dsp::kLargestSpectrum).value_or(1024);
  return {.length = length,
          .overlap = length - hop_of(length, params.number("overlap", 0, kMostOverlap).value_or(0.5)),
          .window = params.choice<dsp::Window>("window").value_or(dsp::Window::hann),
          .symmetry = dsp::Symmetry::symmetric};
}

void to_decibels(std::span<float> power) {
  for (float& value : power) value = 10 * std::log10(value + 1e-12F);
}

// In groups of a fixed size, which the compiler vectorises.
constexpr std::size_t kGroup = 8;

float largest_of(std::span<const float> magnitudes) {
  std::array<float, kGroup> largest{};
  for (; magnitudes.size() >= kGroup; magnitudes = magnitudes.subspan(kGroup)) {
    for (std::size_t at = 0; at < kGroup; ++at)
      largest[at] = largest[at] > magnitudes[at] ? largest[at] : magnitudes[at];
  }
  for (const float value : magnitudes) largest[0] = std::max(largest[0], value);
  return *std::max_element(largest.begin(), largest.end());
}

void divide(std::span<float> values, float divisor) {
  for (; values.size() >= kGroup; values = values.subspan(kGroup)) {
    for (std::size_t at = 0; at < kGroup; ++at) values[at] /= divisor;
  }
  for (float& value : values) value /= divisor;
}

void write_shape(Reply& reply, const dsp::Matrix& matrix) {
  reply.json().array("shape", [&] {
    reply.json().value(matrix.rows());
    reply.json().value(matrix.columns());
  });
}

void write_plane(Reply& reply, std::string_view name, const dsp::Matrix& plane, const dsp::Axis& times,
                 const dsp::Axis& frequencies) {
  reply.vector("time_axis", times.values());
  reply.vector("freq_axis", frequencies.values());
  write_shape(reply, plane);
  reply.matrix(name, plane);
}

// The protocol answers a record that holds no time with one row of zeros.
Status write_empty_plane(Call& call, std::string_view name, const dsp::Samples& samples, std::size_t size) {
  std::vector<dsp::Complex> checked(samples.count());
  if (Status sound = samples.read(0, checked); !sound) return sound;
  dsp::Matrix zeros{1, size};
  std::fill_n(zeros.cells().begin(), size, 0);
  const double step = 1 / static_cast<double>(size);
  write_plane(call.reply, name, zeros, {.count = 1}, {-std::floor(static_cast<double>(size) / 2) * step, step, size});
  call.reply.json().field("warning", fmt::format("{} samples are too few for an nfft of {}", samples.count(), size));
  return {};
}

Status answer_with_distribution(Call& call, std::string_view name, dsp::WignerOptions options) {
  const auto asked_times = call.params.count("num_time_points", 1, std::size_t{1} << 48);
  options.lag_window = call.params.choice<dsp::Window>("lag_window").value_or(options.lag_window);
  const auto samples = call.samples();
  if (!samples) return samples.error();

  const std::uint64_t count = samples->count();
  const std::uint64_t half = options.fft_size / 2;
  const std::uint64_t wanted = asked_times.value_or(count / 4);
  if (count <= 2 * half) return write_empty_plane(call, name, *samples, options.fft_size);
  options.first_time = half;
  options.time_step = std::max<std::uint64_t>(1, count / wanted);
  options.times = std::min(wanted, divided_up(count - 2 * half, options.time_step));
  if (const Status room = call.reply.make_room(*options.times * options.fft_size); !room)
    return Error{room.error().message, "lower num_time_points"};

  const auto result = dsp::wigner(*samples, options, call.execution);
  if (!result) return result.error();
  write_plane(call.reply, name, result->density, result->time_s, result->frequency_hz);
  call.describe(result->ran);
  return {};
}

std::size_t plane_size_of(Fields& params) { return params.count("nfft", 4, dsp::kLargestWignerFft).value_or(256); }

std::optional<double> rate_of(Call& call, std::optional<double> given) {
  return given || call.input.capture() == nullptr ? given : call.input.capture()->info().sample_rate_hz;
}

}  // namespace

Result<dsp::Samples> Call::samples() {
  auto read = input.samples();
  if (!read) return read;
  if (!params.status()) return params.status().error();
  samples_read = read->count();
  return read;
}

void Call::describe(const dsp::Ran& ran) {
  write_ran(reply.json(), ran);
  const formats::Capture* capture = input.capture();
  if (capture == nullptr) return;
  reply.json().object("capture", [&] {
    reply.json().field("start", input.range().first);
    reply.json().field("length", input.range().count);
    reply.json().field("sample_rate", capture->info().sample_rate_hz);
    reply.json().field("center_hz", capture->info().segment_at(input.range().first).center_hz);
    reply.json().array("warnings", [&] {
      for (const Error& warning : capture->info().warnings) reply.json().value(warning.message);
    });
  });
}

Status call_psd(Call& call) {
  const dsp::SegmentOptions segments = segments_of(call.params);
  const auto samples = call.samples();
  if (!samples) return samples.error();
  if (Status room = call.reply.make_room(segments.length); !room) return room;
  auto result = dsp::welch(*samples, {segments}, call.execution);
  if (!result) return result.error();
  to_decibels(result->power);
  call.reply.vector("psd", result->power);
  call.reply.json().field("fft_size", segments.length);
  call.reply.json().field("num_bins", result->power.size());
  call.describe(result->ran);
  return {};
}

Status call_spectrogram(Call& call) {
  const dsp::SpectrogramOptions options{segments_of(call.params),
                                        call.params.count("max_rows", 1, kMostRows).value_or(1024),
                                        call.params.choice<dsp::Reduction>("reduction").value_or(dsp::Reduction::mean)};
  const auto samples = call.samples();
  if (!samples) return samples.error();
  const std::size_t hop = options.segments.length - *options.segments.overlap;
  const std::size_t rows = std::min<std::uint64_t>(*options.max_rows, samples->count() / hop);
  if (Status room = call.reply.make_room(rows * options.segments.length); !room) return room;
  auto result = dsp::spectrogram(*samples, options, call.execution);
  if (!result) return result.error();
  to_decibels(result->power.cells());
  write_plane(call.reply, "spectrogram", result->power, result->time_s, result->frequency_hz);
  call.describe(result->ran);
  return {};
}

Status call_wvd(Call& call) {
  dsp::WignerOptions options{.fft_size = plane_size_of(call.params), .lag_window = dsp::Window::rectangular};
  if (call.params.truth("smoothing").value_or(false)) {
    const std::size_t points = call.params.count("smooth_window", 0, dsp::kLargestWignerFft).value_or(16);
    if (points > 0) {
      options.lag_window = dsp::Window::hamming;
      options.max_lag = std::min(points / 2, (options.fft_size - 1) / 2);
    }
  }
  if (const auto width = call.params.count("time_window", 1, 2 * dsp::kWidestSmoothing + 1)) {
    options.distribution = dsp::Distribution::smoothed_wigner_ville;
    options.smoothing = *width / 2;
  }
  return answer_with_distribution(call, "wvd", options);
}

Status call_cwd(Call& call) {
  return answer_with_distribution(call, "cwd",
                                  {.distribution = dsp::Distribution::choi_williams,
                                   .fft_size = plane_size_of(call.params),
                                   .sigma = call.params.number("sigma", 1e-6, 1e6).value_or(1)});
}

Status call_fam(Call& call) {
  Fields& params = call.params;
  const auto given_rate = params.number("sample_rate", kLeastSampleRate, kMostSampleRate);
  dsp::FamOptions options{.channels = params.count("nfft", 8, dsp::kMostChannels).value_or(256),
                          .conjugate = params.truth("conjugate").value_or(false),
                          .coherence = params.truth("coherence").value_or(false),
                          .alpha_max = params.number("alpha_max", 1e-9, 1).value_or(0.5),
                          .max_rows = params.count("max_rows", 1, kMostRows).value_or(1025)};
  // A longer hop would alias cycle frequencies.
  const std::size_t hop = hop_of(options.channels, params.number("overlap", 0, kMostOverlap).value_or(0.5));
  options.hop = std::bit_floor(std::min(hop, options.channels / 4));
  const auto samples = call.samples();
  if (!samples) return samples.error();
  const auto rate = rate_of(call, given_rate);
  if (!rate && call.input.capture() != nullptr)
    return Error{"the capture does not say its sample rate", "give sample_rate, or 1 for cycles per sample"};
  options.sample_rate_hz = rate.value_or(1e6);
  if (Status room = call.reply.make_room(options.max_rows * options.channels); !room) return room;

  auto result = dsp::fam(*samples, options, call.execution);
  if (!result) return result.error();
  dsp::Matrix& surface = result->surface;
  std::vector<float> profile(surface.rows());
  for (std::size_t row = 0; row < surface.rows(); ++row) profile[row] = largest_of(surface.row(row));
  const float peak = largest_of(profile);
  for (const std::span<float> values : {surface.cells(), std::span{profile}}) divide(values, peak > 0 ? peak : 1);

  call.reply.vector("spectral_freqs", result->frequency_hz.values());
  call.reply.vector("cyclic_freqs", result->cycle_hz.values());
  call.reply.vector("cyclic_profile", profile);
  call.reply.json().field("peak", double{peak});
  write_shape(call.reply, surface);
  call.reply.matrix("scf_magnitude", surface);
  call.describe(result->ran);
  return {};
}

Status call_rf_dna(Call& call) {
  const dsp::DnaOptions options{call.params.count("regions", 1, dsp::kMostRegions).value_or(20),
                                call.params.truth("normalised").value_or(false)};
  const auto samples = call.samples();
  if (!samples) return samples.error();
  if (Status room = call.reply.make_room(9 * options.regions); !room) return room;
  const auto result = dsp::rf_dna(*samples, options, call.execution);
  if (!result) return result.error();
  call.reply.vector("features", result->features);
  call.reply.json().field("feature_count", result->features.size());
  call.reply.json().field("regions", options.regions);
  call.describe(result->ran);
  return {};
}

Status call_cumulants(Call& call) {
  const std::vector<std::size_t> orders = call.params.counts("orders").value_or(std::vector<std::size_t>{4, 6});
  const bool is_normalised = call.params.truth("normalised").value_or(false);
  const bool wants_all = call.params.truth("all").value_or(false);
  const double noise_power = call.params.number("noise_power", 0, 1e30).value_or(0);
  const auto samples = call.samples();
  if (!samples) return samples.error();
  const auto raw = dsp::cumulants(*samples, call.execution);
  const auto result = raw && is_normalised ? dsp::normalised(*raw, noise_power) : raw;
  if (!result) return result.error();

  JsonWriter& json = call.reply.json();
  if (std::count(orders.begin(), orders.end(), 4) > 0) json.field("cum4", result->c42.real());
  if (std::count(orders.begin(), orders.end(), 6) > 0) json.field("cum6", result->c63.real());
  const dsp::Cumulants& c = *result;
  for (const auto& each : {std::pair{"c20", c.c20},
                           {"c21", c.c21},
                           {"c40", c.c40},
                           {"c41", c.c41},
                           {"c42", c.c42},
                           {"c60", c.c60},
                           {"c61", c.c61},
                           {"c62", c.c62},
                           {"c63", c.c63}}) {
    if (!wants_all) break;
    json.array(each.first, [&] {
      json.value(each.second.real());
      json.value(each.second.imag());
    });
  }
  call.describe(raw->ran);
  return {};
}

Status call_scan(Call& call) {
  const auto given_rate = call.params.number("sample_rate", kLeastSampleRate, kMostSampleRate);
  const scan::Options options{.most_bursts = call.params.count("max_bursts", 1, 10'000).value_or(1000),
                              .progress = call.execution.progress};
  const auto samples = call.samples();
  if (!samples) return samples.error();
  const formats::Capture* capture = call.input.capture();
  const scan::Input input = capture ? scan_input_of(*capture, call.input.range()) : scan::input_of(*samples);
  const auto result = scan::scan(input, options);
  if (!result) return result.error();
  scan::Scale scale = capture ? scale_of(*capture) : scan::Scale{};
  scale.sample_rate_hz = rate_of(call, given_rate);
  scan::write_scan(call.reply.json(), *result, scale);
  call.describe({});
  return {};
}

}  // namespace warpglass::service
