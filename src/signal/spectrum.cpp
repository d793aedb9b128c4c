#include "signal/spectrum.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "signal/checks.hpp"
#include "signal/dispatch.hpp"

namespace warpglass::dsp {
namespace {

Result<std::vector<float>> scaled_window(const SegmentOptions& options) {
  const std::vector<double> window = window_values(options.window, options.length, options.symmetry);
  double sum = 0;
  double squares = 0;
  for (const double value : window) {
    sum += value;
    squares += value * value;
  }
  if (squares < 1e-6) {
    return Error{fmt::format("a {} window of {} points is all zeros", name_of(options.window), options.length),
                 "use longer segments"};
  }
  const double scale = 1 / (options.scaling == Scaling::density ? std::sqrt(options.sample_rate_hz * squares) : sum);
  std::vector<float> scaled(window.size());
  for (std::size_t index = 0; index < window.size(); ++index) scaled[index] = static_cast<float>(window[index] * scale);
  return scaled;
}

// With a row for each segment.
Result<SegmentJob> segment_job(const Samples& samples, const SegmentOptions& options) {
  const std::size_t length = options.length;
  const std::size_t overlap = options.overlap.value_or(length / 2);
  const std::size_t fft_size = options.fft_size.value_or(length);
  for (const Status& status :
       {check_sample_rate(options.sample_rate_hz), check_range("the segment length", length, 2, kLargestSpectrum),
        check_range("the overlap, in samples,", overlap, 0, length - 1),
        check_range("the FFT size", fft_size, length, kLargestSpectrum),
        check_count(samples, length, "one segment", "use shorter segments")}) {
    if (!status) return status.error();
  }
  if (options.one_sided && samples.format().is_complex) return Error{"a one-sided spectrum needs real samples"};
  auto window = scaled_window(options);
  if (!window) return window.error();
  const std::size_t hop = length - overlap;
  return SegmentJob{.window = std::move(*window),
                    .hop = hop,
                    .fft_size = fft_size,
                    .detrend = options.detrend == Detrend::constant,
                    .pooling = {.inputs = 1 + (samples.count() - length) / hop}};
}

// Every frequency but 0 and the highest of an even size also stands for its negative.
Matrix folded_to_one_side(const Matrix& power) {
  const std::size_t size = power.columns();
  Matrix folded{power.rows(), size / 2 + 1};
  for (std::size_t row = 0; row < power.rows(); ++row) {
    for (std::size_t bin = 0; bin < folded.columns(); ++bin) {
      const float sides = bin == 0 || 2 * bin == size ? 1 : 2;
      folded.row(row)[bin] = sides * power.row(row)[(size / 2 + bin) % size];
    }
  }
  return folded;
}

Result<Spectrogram> segment_rows(const Samples& samples, const SegmentOptions& options, const SegmentJob& job,
                                 const Execution& execution) {
  const Pooling& pooling = job.pooling;
  const double rate = options.sample_rate_hz;
  Spectrogram result{
      .time_s = pooling.axis(static_cast<double>(options.length) / 2 / rate, static_cast<double>(job.hop) / rate),
      .frequency_hz = frequency_axis(job.fft_size, rate),
      .segments = pooling.inputs,
      .segments_per_row = pooling.per_row};
  const Cost cost{.core_seconds = static_cast<double>(pooling.inputs) * fft_seconds(job.fft_size),
                  .result_bytes = static_cast<double>(pooling.rows() * job.fft_size * sizeof(float))};
  auto ran = run_on_device(samples, execution, cost,
                           [&](Backend& backend) { return keep(backend.segment_power(samples, job), result.power); });
  if (!ran) return ran.error();
  result.ran = std::move(*ran);

  const std::uint64_t used = (pooling.inputs - 1) * job.hop + options.length;
  if (auto status = check_samples(samples.slice(used, samples.count())); !status) return status.error();
  if (options.one_sided) {
    result.power = folded_to_one_side(result.power);
    result.frequency_hz = {.first = 0, .step = result.frequency_hz.step, .count = result.power.columns()};
  }
  return result;
}

// The median of exponentially distributed powers lies below their mean by this factor.
double median_bias(std::size_t segments) {
  double bias = 1;
  for (std::size_t even = 2; even < segments; even += 2) {
    bias += 1 / static_cast<double>(even + 1) - 1 / static_cast<double>(even);
  }
  return bias;
}

std::vector<float> median_of_rows(const Matrix& power) {
  const double bias = median_bias(power.rows());
  std::vector<float> medians(power.columns());
  std::vector<float> column(power.rows());
  for (std::size_t bin = 0; bin < medians.size(); ++bin) {
    for (std::size_t row = 0; row < column.size(); ++row) column[row] = power.row(row)[bin];
    const auto middle = column.begin() + static_cast<std::ptrdiff_t>(column.size() / 2);
    std::nth_element(column.begin(), middle, column.end());
    const double below = column.size() % 2 == 0 ? *std::max_element(column.begin(), middle) : *middle;
    medians[bin] = static_cast<float>((below + *middle) / 2 / bias);
  }
  return medians;
}

}  // namespace

Result<Spectrum> welch(const Samples& samples, const WelchOptions& options, const Execution& execution) {
  auto job = segment_job(samples, options.segments);
  if (!job) return job.error();
  const std::uint64_t segments = job->pooling.inputs;
  const bool median = options.average == Average::median;
  if (median && segments > kMostCells / job->fft_size) {
    return Error{fmt::format("the median holds every segment, and {} of {} frequencies are over the limit of {} cells",
                             segments, job->fft_size, kMostCells),
                 "average by the mean, or take fewer samples"};
  }
  if (!median) job->pooling.per_row = segments;

  auto rows = segment_rows(samples, options.segments, *job, execution);
  if (!rows) return rows.error();
  const std::span<const float> mean = rows->power.row(0);
  return Spectrum{.power = median ? median_of_rows(rows->power) : std::vector<float>(mean.begin(), mean.end()),
                  .frequency_hz = rows->frequency_hz,
                  .segments = segments,
                  .ran = std::move(rows->ran)};
}

Result<Spectrogram> spectrogram(const Samples& samples, const SpectrogramOptions& options, const Execution& execution) {
  auto job = segment_job(samples, options.segments);
  if (!job) return job.error();
  const auto pooling = Pooling::within(options.max_rows, job->pooling.inputs, job->fft_size, options.reduction);
  if (!pooling) return pooling.error();
  job->pooling = *pooling;
  // The host folds the two sides into one.
  job->may_stay_on_gpu = options.may_stay_on_gpu && !options.segments.one_sided;
  return segment_rows(samples, options.segments, *job, execution);
}

}  // namespace warpglass::dsp
