#pragma once

// Small operations on series of samples. Frequencies are in cycles per sample throughout the scan.

#include <cmath>
#include <complex>
#include <numbers>
#include <span>
#include <vector>

namespace warpglass::scan {

using Complex = std::complex<float>;
using Iq = std::vector<Complex>;
using IqView = std::span<const Complex>;
using Wave = std::vector<float>;
using WaveView = std::span<const float>;

inline constexpr double kTurn = 2 * std::numbers::pi;

// For arithmetic on counts.
template <class Items>
double length_of(const Items& items) {
  return static_cast<double>(items.size());
}
inline std::size_t whole(double count) { return count > 0 ? static_cast<std::size_t>(std::round(count)) : 0; }

double mean(WaveView values);
double variance(WaveView values);
// 1 for two levels, 1.5 for a sine and 3 for Gaussian noise.
double kurtosis(WaveView values);
double mean_power(IqView samples);
// E|z|^4 / (E|z|^2)^2: 1 for a constant envelope, and 2 for Gaussian noise.
double envelope_kurtosis(IqView samples);
// `share` is from 0 to 1. The values must not be empty.
double quantile(Wave values, double share);
// What the mean of so many exponential variables of mean 1 stays under, at so many standard deviations.
double chance_level(double count, double deviations);
// Rises from 0 to 1, and passes one half at 0.
double logistic(double margin);

Wave powers(IqView samples);
Wave real_parts(IqView samples);
Iq as_complex(WaveView values);
// Over a centred window, which is shorter at the ends.
Wave moving_mean(WaveView values, std::size_t window);
Iq moving_mean(IqView samples, std::size_t window);
// With a mean power of 1 over any such window, so that fading is not taken for modulation.
Iq levelled(IqView samples, std::size_t window);
// Moves `frequency` to 0.
Iq mixed_down(IqView samples, double frequency);
// Cubic. The series must not be empty, and is taken as constant past its ends.
Complex value_at(IqView samples, double time);
float value_at(WaveView values, double time);

// In place, and unscaled. The size is a power of two.
void transform(Iq& samples);
void transform_back(Iq& bins);
// The transform of the samples followed by zeros, up to a power of two that is at least `least_size`.
Iq padded_transform(IqView samples, std::size_t least_size);
// From -0.5 to 0.5.
inline double frequency_of_bin(std::size_t bin, std::size_t size) {
  return static_cast<double>(bin) / static_cast<double>(size) - (2 * bin >= size ? 1 : 0);
}

}  // namespace warpglass::scan
