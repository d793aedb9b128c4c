#include "signal/testing/reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

namespace warpglass::dsp::reference {
namespace {

using Index = std::int64_t;
using Reals = std::vector<double>;
constexpr double kPi = std::numbers::pi;

template <class Number>
double real_of(Number number) {
  return static_cast<double>(number);
}

Exact turned(double turns) { return std::polar(1.0, 2 * kPi * turns); }

template <class Stored>
double stored_at(const std::vector<std::byte>& bytes, std::size_t index) {
  Stored value{};
  std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
  return value;
}

std::vector<Exact> values_of(const Samples& samples) {
  const SampleFormat format = samples.format();
  std::vector<std::byte> bytes(samples.count() * format.sample_bytes());
  if (!samples.read_stored(0, bytes)) return {};
  const auto part = [&](std::size_t index) {
    if (format.component == Component::f32) return stored_at<float>(bytes, index);
    const double stored = format.component == Component::i16  ? stored_at<std::int16_t>(bytes, index)
                          : format.component == Component::i8 ? stored_at<std::int8_t>(bytes, index)
                                                              : stored_at<std::uint8_t>(bytes, index);
    return (stored - format.zero) * format.scale;
  };
  std::vector<Exact> values(samples.count());
  for (std::size_t n = 0; n < values.size(); ++n) {
    values[n] = format.is_complex ? Exact{part(2 * n), part(2 * n + 1)} : Exact{part(n)};
  }
  return values;
}

template <class T>
T mean_of(std::span<const T> values) {
  return std::accumulate(values.begin(), values.end(), T{}) / real_of(values.size());
}

double squares_of(const Reals& values) { return std::inner_product(values.begin(), values.end(), values.begin(), 0.0); }

Matrix pooled(const std::vector<Reals>& rows, std::optional<std::size_t> max_rows, Reduction reduction) {
  const std::size_t most = max_rows.value_or(rows.size());
  const std::size_t group = (rows.size() + most - 1) / most;
  Matrix matrix{(rows.size() + group - 1) / group, rows[0].size()};
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t column = 0; column < matrix.columns(); ++column) {
      Reals cells;
      for (std::size_t i = row * group; i < std::min(rows.size(), (row + 1) * group); ++i) {
        cells.push_back(rows[i][column]);
      }
      matrix.row(row)[column] = static_cast<float>(
          reduction == Reduction::mean ? mean_of<double>(cells) : *std::max_element(cells.begin(), cells.end()));
    }
  }
  return matrix;
}

std::vector<Reals> periodograms(const Samples& samples, const SegmentOptions& options) {
  const std::vector<Exact> x = values_of(samples);
  const std::size_t length = options.length;
  const auto size = static_cast<Index>(options.fft_size.value_or(length));
  const Reals w = window_values(options.window, length, options.symmetry);
  const double divisor = options.scaling == Scaling::density ? options.sample_rate_hz * squares_of(w)
                                                             : std::pow(std::accumulate(w.begin(), w.end(), 0.0), 2);
  std::vector<Reals> rows;
  for (std::size_t start = 0; start + length <= x.size(); start += length - options.overlap.value_or(length / 2)) {
    std::vector<Exact> segment(&x[start], &x[start] + length);
    const Exact trend = options.detrend == Detrend::constant ? mean_of<Exact>(segment) : 0;
    for (std::size_t n = 0; n < length; ++n) segment[n] = w[n] * (segment[n] - trend);
    Reals& row = rows.emplace_back();
    for (Index k = options.one_sided ? 0 : -(size / 2); k <= (options.one_sided ? size : size - 1) / 2; ++k) {
      const double sides = options.one_sided && k != 0 && 2 * k != size ? 2 : 1;
      row.push_back(sides * std::norm(dft_bin(segment, size, k)) / divisor);
    }
  }
  return rows;
}

std::vector<Exact> half_sample_sequence(const std::vector<Exact>& x) {
  Reals taps;
  for (int i = -15; i <= 16; ++i) {
    const double t = i - 0.5;
    taps.push_back(std::sin(kPi * t) / (kPi * t) * std::cyl_bessel_i(0.0, 8 * std::sqrt(1 - std::pow(t / 16, 2))));
  }
  const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
  std::vector<Exact> u(2 * x.size());
  for (Index n = 0; n < std::ssize(x); ++n) {
    u[2 * n] = x[n];
    for (Index i = -15; i <= 16; ++i) {
      if (n + i >= 0 && n + i < std::ssize(x)) u[2 * n + 1] += taps[i + 15] / sum * x[n + i];
    }
  }
  return u;
}

// g_m[p], centred.
Reals time_kernel(const WignerOptions& options, Index m) {
  const bool choi_williams = options.distribution == Distribution::choi_williams;
  if (options.distribution == Distribution::pseudo_wigner_ville || (choi_williams && m == 0)) return {1};
  const auto q = static_cast<Index>(options.smoothing.value_or(choi_williams ? 64 : 16));
  Reals g = window_values(options.time_window, 2 * q + 1, Symmetry::symmetric);
  for (Index p = -q; choi_williams && p <= q; ++p)
    g[p + q] = std::exp(-options.sigma * real_of(p * p) / real_of(4 * m * m));
  const double sum = std::accumulate(g.begin(), g.end(), 0.0);
  for (double& weight : g) weight /= sum;
  return g;
}

void append_moments(std::span<const double> values, Reals& features) {
  const double mean = mean_of(values);
  const auto moment = [&](int order) {
    double sum = 0;
    for (const double value : values) sum += std::pow(value - mean, order);
    return sum / real_of(values.size());
  };
  const double s = std::sqrt(moment(2) + 1e-10);
  features.insert(features.end(), {moment(2), moment(3) / std::pow(s, 3), moment(4) / std::pow(s, 4) - 3});
}

void unwrap_and_detrend(Reals& phase) {
  const Reals wrapped = phase;
  for (std::size_t n = 1; n < phase.size(); ++n) {
    const double step = wrapped[n] - wrapped[n - 1];
    phase[n] = phase[n - 1] + (std::abs(step) > kPi + 2e-6 ? step - std::copysign(2 * kPi, step) : step);
  }
  const double middle = real_of(phase.size() - 1) / 2;
  const double mean = mean_of<double>(phase);
  double covariance = 0;
  double variance = 0;
  for (std::size_t n = 0; n < phase.size(); ++n) {
    covariance += (real_of(n) - middle) * (phase[n] - mean);
    variance += std::pow(real_of(n) - middle, 2);
  }
  for (std::size_t n = 0; n < phase.size(); ++n) phase[n] -= mean + covariance / variance * (real_of(n) - middle);
}

// A joint cumulant, as the sum over the partitions of its factors: so the written-out formulas are not copied here.
// `blocks` counts the plain and the conjugated factors of each part so far.
template <class Moment>
Exact sum_partitions(const Moment& moment, int plain, int conjugated,
                     const std::vector<std::pair<int, int>>& blocks = {}) {
  if (plain + conjugated == 0) {
    Exact term = std::tgamma(real_of(blocks.size())) * (blocks.size() % 2 == 0 ? -1 : 1);
    for (const auto& block : blocks) term *= moment(block.first, block.second);
    return term;
  }
  Exact sum;
  for (std::size_t chosen = 0; chosen <= blocks.size(); ++chosen) {
    auto grown = blocks;
    if (chosen == blocks.size()) grown.emplace_back();
    ++(plain > 0 ? grown[chosen].first : grown[chosen].second);
    sum += sum_partitions(moment, std::max(plain - 1, 0), plain > 0 ? conjugated : conjugated - 1, grown);
  }
  return sum;
}

}  // namespace

Exact dft_bin(std::span<const Exact> values, std::size_t size, std::int64_t bin) {
  const Exact step = turned(-real_of(bin) / real_of(size));
  Exact sum;
  for (std::size_t left = values.size(); left > 0; --left) sum = sum * step + values[left - 1];
  return sum;
}

std::vector<Exact> analytic(std::span<const Exact> real) {
  const std::size_t size = real.size();
  std::vector<Exact> positive(size / 2 + 1);
  for (Index k = 0; k < std::ssize(positive); ++k) {
    positive[k] = dft_bin(real, size, k) * (k == 0 || 2 * k == std::ssize(real) ? 1.0 : 2.0);
  }
  std::vector<Exact> signal(size);
  for (Index n = 0; n < std::ssize(signal); ++n) signal[n] = dft_bin(positive, size, -n) / real_of(size);
  return signal;
}

Spectrum welch(const Samples& samples, const WelchOptions& options) {
  const std::vector<Reals> rows = periodograms(samples, options.segments);
  double bias = 1;
  for (std::size_t r = 1; r <= (rows.size() - 1) / 2; ++r) bias += 1 / real_of(2 * r + 1) - 1 / real_of(2 * r);
  Spectrum spectrum;
  for (std::size_t k = 0; k < rows[0].size(); ++k) {
    Reals column;
    for (const Reals& row : rows) column.push_back(row[k]);
    std::sort(column.begin(), column.end());
    const double median = (column[(column.size() - 1) / 2] + column[column.size() / 2]) / 2;
    spectrum.power.push_back(
        static_cast<float>(options.average == Average::mean ? mean_of<double>(column) : median / bias));
  }
  return spectrum;
}

Spectrogram spectrogram(const Samples& samples, const SpectrogramOptions& options) {
  return {.power = pooled(periodograms(samples, options.segments), options.max_rows, options.reduction)};
}

TimeFrequency wigner(const Samples& samples, const WignerOptions& options) {
  const std::vector<Exact> x = samples.format().is_complex ? values_of(samples) : analytic(values_of(samples));
  const std::vector<Exact> sequence = half_sample_sequence(x);
  const auto u = [&](Index index) { return index >= 0 && index < std::ssize(sequence) ? sequence[index] : 0; };
  const auto size = static_cast<Index>(options.fft_size);
  const auto max_lag = static_cast<Index>(options.max_lag.value_or((size - 1) / 2));
  const Reals h = window_values(options.lag_window, 2 * max_lag + 1, Symmetry::symmetric);
  std::vector<Reals> kernels;
  for (Index m = -max_lag; m <= max_lag; ++m) kernels.push_back(time_kernel(options, m));

  std::vector<Reals> rows;
  for (std::uint64_t time = options.first_time; time < x.size() && rows.size() != options.times;
       time += options.time_step) {
    const auto n = static_cast<Index>(time);
    std::vector<Exact> lags(size);
    for (Index m = -max_lag; m <= max_lag; ++m) {
      const Reals& g = kernels[m + max_lag];
      const Index q = std::ssize(g) / 2;
      for (Index p = -q; p <= q; ++p) {
        lags[(m + size) % size] += h[m + max_lag] * g[p + q] * u(2 * (n + p) + m) * std::conj(u(2 * (n + p) - m));
      }
    }
    Reals& row = rows.emplace_back();
    for (Index k = -(size / 2); k <= (size - 1) / 2; ++k)
      row.push_back(dft_bin(lags, size, k).real() / options.sample_rate_hz);
  }
  return {.density = pooled(rows, options.max_rows, options.reduction)};
}

SpectralCorrelation fam(const Samples& samples, const FamOptions& options) {
  const std::vector<Exact> x = values_of(samples);
  const Reals a = window_values(Window::hamming, options.channels, Symmetry::symmetric);
  const auto size = static_cast<Index>(std::bit_ceil(options.channels));
  const auto hop = static_cast<Index>(options.hop.value_or(std::bit_floor(options.channels / 4)));
  const Index blocks = 1 + (std::ssize(x) - std::ssize(a)) / hop;
  const auto padded = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(blocks)));
  const Index band = padded * hop / size;
  const double divisor = real_of(blocks) * options.sample_rate_hz * squares_of(a);

  std::vector<std::vector<Exact>> channels(size);
  Reals powers(size);
  for (Index p = 0; p < blocks; ++p) {
    std::vector<Exact> block(a.size());
    for (Index n = 0; n < std::ssize(a); ++n) block[n] = a[n] * x[p * hop + n];
    for (Index k = -size / 2; k < size / 2; ++k) {
      const Exact value = turned(-real_of(k * p * hop % size) / real_of(size)) * dft_bin(block, size, k);
      channels[k + size / 2].push_back(value);
      powers[k + size / 2] += std::norm(value) / divisor;
    }
  }
  const double empty = 1e-10 * *std::max_element(powers.begin(), powers.end());

  const auto max_cycle = static_cast<Index>(options.alpha_max * real_of(padded * hop));
  Index group = 1;
  const auto row_of = [&](Index cycle) { return std::lround(real_of(cycle) / real_of(group)); };
  while (2 * row_of(max_cycle) + 1 > static_cast<Index>(options.max_rows)) group += 2;
  SpectralCorrelation result{.surface = Matrix(2 * row_of(max_cycle) + 1, a.size()),
                             .profile = std::vector<float>(2 * max_cycle + 1)};
  std::fill(result.surface.cells().begin(), result.surface.cells().end(), 0.0F);

  std::vector<Exact> products(blocks);
  for (Index k = -size / 2; k < size / 2; ++k) {
    for (Index l = -size / 2; l < size / 2; ++l) {
      for (Index p = 0; p < blocks; ++p) {
        const Exact other = channels[l + size / 2][p];
        products[p] = channels[k + size / 2][p] * (options.conjugate ? other : std::conj(other));
      }
      const double frequency = std::floor(real_of(options.conjugate ? k - l : k + l) / 2) / real_of(size);
      const auto nearest = static_cast<Index>(std::floor(frequency * real_of(a.size()) + 0.5)) + std::ssize(a) / 2;
      const Index column = std::clamp<Index>(nearest, 0, std::ssize(a) - 1);
      const double first = powers[k + size / 2], second = powers[l + size / 2];
      for (Index q = -band / 2; q < band / 2; ++q) {
        const Index cycle = (options.conjugate ? k + l : k - l) * band + q;
        if (std::abs(cycle) > max_cycle) continue;
        double value = std::abs(dft_bin(products, padded, q)) / divisor;
        if (options.coherence) value = std::min(first, second) <= empty ? 0 : value / std::sqrt(first * second);
        for (float* cell :
             {&result.profile[max_cycle + cycle], &result.surface.row(row_of(max_cycle) + row_of(cycle))[column]}) {
          *cell = std::max(*cell, static_cast<float>(value));
        }
      }
    }
  }
  return result;
}

Fingerprint rf_dna(const Samples& samples, const DnaOptions& options) {
  const std::vector<Exact> x = values_of(samples);
  const auto angle = [](Exact z) { return z == 0.0 ? 0 : std::arg(z); };
  Reals amplitude, phase, frequency;
  for (const Exact value : x) {
    amplitude.push_back(std::abs(value));
    phase.push_back(angle(value));
  }
  if (options.normalised) {
    const double mean = mean_of<double>(amplitude);
    for (double& value : amplitude) value /= mean;
    unwrap_and_detrend(phase);
  }
  for (std::size_t n = 0; n + 1 < x.size(); ++n) {
    // Adding 0 turns -0 into +0.
    frequency.push_back(options.normalised ? phase[n + 1] - phase[n] : angle(x[n + 1] * std::conj(x[n]) + Exact{}));
  }
  frequency.push_back(frequency.back());

  Fingerprint fingerprint{.region_length = x.size() / options.regions};
  for (const Reals* sequence : {&amplitude, &phase, &frequency}) {
    for (std::size_t region = 0; region < options.regions; ++region) {
      append_moments({&(*sequence)[region * fingerprint.region_length], fingerprint.region_length},
                     fingerprint.features);
    }
  }
  return fingerprint;
}

Cumulants cumulants(const Samples& samples) {
  const std::vector<Exact> x = values_of(samples);
  const Exact mean = mean_of<Exact>(x);
  Exact moments[7][4];
  for (const Exact value : x) {
    Exact plain_power = 1 / real_of(x.size());
    for (auto& row : moments) {
      Exact term = plain_power;
      for (Exact& moment : row) {
        moment += term;
        term *= std::conj(value - mean);
      }
      plain_power *= value - mean;
    }
  }
  const auto c = [&](int p, int q) { return sum_partitions([&](int a, int b) { return moments[a][b]; }, p - q, q); };
  return {mean, c(2, 0), c(2, 1), c(4, 0), c(4, 1), c(4, 2), c(6, 0), c(6, 1), c(6, 2), c(6, 3)};
}

}  // namespace warpglass::dsp::reference
