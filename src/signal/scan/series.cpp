#include "signal/scan/series.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "signal/fft.hpp"

namespace warpglass::scan {
namespace {

template <class Sum, class Value>
std::vector<Value> sliding_mean(std::span<const Value> values, std::size_t window) {
  const std::size_t reach = window / 2;
  std::vector<Value> means(values.size());
  Sum sum{};
  std::size_t first = 0;
  std::size_t end = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    for (; end < values.size() && end <= at + reach; ++end) sum += Sum{values[end]};
    for (; first + reach < at; ++first) sum -= Sum{values[first]};
    means[at] = static_cast<Value>(sum / static_cast<double>(end - first));
  }
  return means;
}

template <class Value>
Value cubic_at(std::span<const Value> values, double time) {
  const double below = std::floor(time);
  const auto t = static_cast<float>(time - below);
  const auto point = [&](std::ptrdiff_t step) {
    return values[std::clamp<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(below) + step, 0, std::ssize(values) - 1)];
  };
  return point(-1) * (-t * (t - 1) * (t - 2) / 6) + point(0) * ((t + 1) * (t - 1) * (t - 2) / 2) +
         point(1) * (-(t + 1) * t * (t - 2) / 2) + point(2) * ((t + 1) * t * (t - 1) / 6);
}

double central_moment(WaveView values, bool is_fourth) {
  const double middle = mean(values);
  double sum = 0;
  for (const float value : values) {
    const double square = (value - middle) * (value - middle);
    sum += is_fourth ? square * square : square;
  }
  return sum / std::max(length_of(values), 1.0);
}

}  // namespace

double mean(WaveView values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / std::max(length_of(values), 1.0);
}

double variance(WaveView values) { return central_moment(values, false); }

double kurtosis(WaveView values) {
  const double spread = variance(values);
  return spread > 0 ? central_moment(values, true) / (spread * spread) : 3;
}

double mean_power(IqView samples) {
  double sum = 0;
  for (const Complex sample : samples) sum += std::norm(sample);
  return sum / std::max(length_of(samples), 1.0);
}

double envelope_kurtosis(IqView samples) {
  const Wave power = powers(samples);
  const double level = mean(power);
  return level > 0 ? 1 + variance(power) / (level * level) : 2;
}

double quantile(Wave values, double share) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(whole(share * (length_of(values) - 1)));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// Wilson and Hilferty's cube.
double chance_level(double count, double deviations) {
  return std::pow(1 - 1 / (9 * count) + deviations / (3 * std::sqrt(count)), 3);
}

double logistic(double margin) { return 1 / (1 + std::exp(-margin)); }

Wave powers(IqView samples) {
  Wave result(samples.size());
  std::transform(samples.begin(), samples.end(), result.begin(), [](Complex sample) { return std::norm(sample); });
  return result;
}

Wave real_parts(IqView samples) {
  Wave result(samples.size());
  std::transform(samples.begin(), samples.end(), result.begin(), [](Complex sample) { return sample.real(); });
  return result;
}

Iq as_complex(WaveView values) { return {values.begin(), values.end()}; }

Wave moving_mean(WaveView values, std::size_t window) { return sliding_mean<double>(values, window); }

Iq moving_mean(IqView samples, std::size_t window) { return sliding_mean<std::complex<double>>(samples, window); }

Iq levelled(IqView samples, std::size_t window) {
  const Wave level = moving_mean(powers(samples), window);
  Iq result(samples.size());
  for (std::size_t at = 0; at < samples.size(); ++at)
    result[at] = level[at] > 0 ? samples[at] / std::sqrt(level[at]) : 0;
  return result;
}

Iq mixed_down(IqView samples, double frequency) {
  const std::complex<double> step = std::polar(1.0, -kTurn * frequency);
  std::complex<double> turn = 1;
  Iq result(samples.size());
  for (std::size_t at = 0; at < samples.size(); ++at, turn *= step) result[at] = samples[at] * Complex{turn};
  return result;
}

Complex value_at(IqView samples, double time) { return cubic_at(samples, time); }

float value_at(WaveView values, double time) { return cubic_at(values, time); }

void transform(Iq& samples) { dsp::Fft::of_size(samples.size())->forward(samples, samples); }

void transform_back(Iq& bins) { dsp::Fft::of_size(bins.size())->inverse(bins, bins); }

Iq padded_transform(IqView samples, std::size_t least_size) {
  Iq bins(std::bit_ceil(std::max({least_size, samples.size(), std::size_t{16}})));
  std::copy(samples.begin(), samples.end(), bins.begin());
  transform(bins);
  return bins;
}

}  // namespace warpglass::scan
