#include "signal/wigner.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "signal/analytic.hpp"
#include "signal/checks.hpp"
#include "signal/dispatch.hpp"

namespace warpglass::dsp {
namespace {

// A longer record is checked for bad samples only where the chosen times reach.
constexpr std::uint64_t kLongestCheckedWhole = std::uint64_t{1} << 20;

std::vector<float> lag_weights(const WignerOptions& options, std::size_t max_lag) {
  const std::vector<double> window = window_values(options.lag_window, 2 * max_lag + 1, Symmetry::symmetric);
  std::vector<float> weights(max_lag + 1);
  for (std::size_t lag = 0; lag <= max_lag; ++lag) {
    weights[lag] = static_cast<float>(window[max_lag + lag] / options.sample_rate_hz);
  }
  return weights;
}

std::vector<float> window_weights(Window shape, std::size_t smoothing, std::size_t lags) {
  const std::vector<double> window = window_values(shape, 2 * smoothing + 1, Symmetry::symmetric);
  const double sum = std::accumulate(window.begin(), window.end(), 0.0);
  std::vector<float> weights;
  for (std::size_t distance = 0; distance <= smoothing; ++distance) {
    weights.insert(weights.end(), lags, static_cast<float>(window[smoothing + distance] / sum));
  }
  return weights;
}

// exp(-sigma * distance^2 / (4 * lag^2)), by a recurrence: the calls of exp would take as long as a GPU's whole work.
std::vector<float> choi_williams_weights(double sigma, std::size_t smoothing, std::size_t lags) {
  constexpr double kNegligible = 1e-12;
  std::vector<float> weights((smoothing + 1) * lags);
  weights[0] = 1;
  std::vector<double> bell;
  for (std::size_t lag = 1; lag < lags; ++lag) {
    double ratio = std::exp(-sigma / static_cast<double>(4 * lag * lag));
    const double ratio_step = ratio * ratio;
    double sum = -1;
    bell.clear();
    for (double value = 1; bell.size() <= smoothing && value > kNegligible; value *= ratio, ratio *= ratio_step) {
      bell.push_back(value);
      sum += 2 * value;
    }
    const double scale = 1 / sum;
    for (std::size_t distance = 0; distance < bell.size(); ++distance) {
      weights[distance * lags + lag] = static_cast<float>(bell[distance] * scale);
    }
  }
  return weights;
}

std::size_t smoothing_of(const WignerOptions& options) {
  if (options.distribution == Distribution::pseudo_wigner_ville) return 0;
  return options.smoothing.value_or(options.distribution == Distribution::choi_williams ? 64 : 16);
}

Result<std::uint64_t> count_times(const Samples& samples, const WignerOptions& options) {
  if (options.time_step == 0) return Error{"the step between times must be at least 1 sample"};
  if (auto status = check_range("the first time", options.first_time, 0, samples.count() - 1); !status) {
    return status.error();
  }
  const std::uint64_t fitting = 1 + (samples.count() - 1 - options.first_time) / options.time_step;
  const std::uint64_t times = options.times.value_or(fitting);
  if (auto status = check_range("the number of times", times, 1, fitting); !status) return status.error();
  return times;
}

Result<WignerJob> wigner_job(const Samples& samples, const WignerOptions& options) {
  const std::size_t size = options.fft_size;
  const std::size_t max_lag = options.max_lag.value_or((size - 1) / 2);
  const std::size_t smoothing = smoothing_of(options);
  for (const Status& status :
       {check_sample_rate(options.sample_rate_hz), check_range("the FFT size", size, 4, kLargestWignerFft),
        check_range("the largest lag", max_lag, 0, (size - 1) / 2),
        check_range("the smoothing, in samples to either side,", smoothing, 0, kWidestSmoothing),
        check_count(samples, max_lag + 1, "the largest lag", "use a smaller FFT size")}) {
    if (!status) return status.error();
  }
  const bool choi_williams = options.distribution == Distribution::choi_williams;
  if (choi_williams && !(options.sigma > 0 && std::isfinite(options.sigma))) {
    return Error{fmt::format("sigma must be a number over 0, not {:g}", options.sigma)};
  }
  const auto times = count_times(samples, options);
  if (!times) return times.error();
  const auto pooling = Pooling::within(options.max_rows, *times, size, options.reduction);
  if (!pooling) return pooling.error();

  WignerJob job{.fft_size = size,
                .lag_weights = lag_weights(options, max_lag),
                .smoothing = smoothing,
                .first_time = options.first_time,
                .time_step = std::min(options.time_step, samples.count()),
                .pooling = *pooling};
  if (smoothing > 0) {
    job.time_weights = choi_williams ? choi_williams_weights(options.sigma, smoothing, job.lags())
                                     : window_weights(options.time_window, smoothing, job.lags());
  }
  return job;
}

Result<TimeFrequency> distribution_of(const Samples& samples, const WignerOptions& options, const WignerJob& job,
                                      const Execution& execution) {
  constexpr double kSecondsPerSmoothingTap = 0.06e-9;
  const double rate = options.sample_rate_hz;
  TimeFrequency result{.time_s = job.pooling.axis(static_cast<double>(options.first_time) / rate,
                                                  static_cast<double>(options.time_step) / rate),
                       .frequency_hz = frequency_axis(job.fft_size, rate),
                       .times_per_row = job.pooling.per_row};
  const double time_seconds =
      0.7 * fft_seconds(job.fft_size) + kSecondsPerSmoothingTap * static_cast<double>(2 * job.time_weights.size());
  const Cost cost{.core_seconds = static_cast<double>(job.pooling.inputs) * time_seconds,
                  .result_bytes = static_cast<double>(job.pooling.rows() * job.fft_size * sizeof(float))};
  auto ran = run_on_device(samples, execution, cost,
                           [&](Backend& backend) { return keep(backend.wigner_rows(samples, job), result.density); });
  if (!ran) return ran.error();
  result.ran = std::move(*ran);
  return result;
}

}  // namespace

std::span<const float, kHalfSampleTaps> half_sample_taps() {
  static const auto taps = [] {
    constexpr double kBeta = 8;
    std::array<double, kHalfSampleTaps> exact{};
    for (std::size_t tap = 0; tap < kHalfSampleTaps; ++tap) {
      const double distance = static_cast<double>(tap) + 0.5;
      exact[tap] = std::sin(std::numbers::pi * distance) / distance * kaiser(distance / kHalfSampleTaps, kBeta);
    }
    const double sum = 2 * std::accumulate(exact.begin(), exact.end(), 0.0);
    std::array<float, kHalfSampleTaps> scaled{};
    for (std::size_t tap = 0; tap < kHalfSampleTaps; ++tap) scaled[tap] = static_cast<float>(exact[tap] / sum);
    return scaled;
  }();
  return taps;
}

Result<TimeFrequency> wigner(const Samples& samples, const WignerOptions& options, const Execution& execution) {
  auto job = wigner_job(samples, options);
  if (!job) return job.error();
  job->may_stay_on_gpu = options.may_stay_on_gpu;
  if (!samples.format().is_complex) {
    const auto analytic = AnalyticSignal::of(samples);
    if (!analytic) return analytic.error();
    return distribution_of(analytic->samples(), options, *job, execution);
  }
  if (samples.count() <= kLongestCheckedWhole && !samples.gpu()) {
    if (auto status = check_samples(samples); !status) return status.error();
  }
  return distribution_of(samples, options, *job, execution);
}

}  // namespace warpglass::dsp
