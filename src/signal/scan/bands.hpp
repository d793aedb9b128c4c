#pragma once

// Power spectra, and the bands in them that stand above the noise.

#include <algorithm>

#include "signal/scan/series.hpp"

namespace warpglass::scan {

// A band of I/Q may pass 0.5, where it wraps round.
struct Band {
  double low = 0;
  double high = 0;

  double center() const { return (low + high) / 2; }
  double width() const { return high - low; }
  Band widened(double factor) const { return {center() - factor * width() / 2, center() + factor * width() / 2}; }
  // The same frequencies, a whole number of turns away, as near as can be to the other.
  Band nearest_to(const Band& other) const;
  double overlap(const Band& other) const;
  Band joined(const Band& other) const;
};

// Power for each unit of frequency: white noise shows its variance in every bin.
struct Density {
  Wave bins;  // from -0.5 for I/Q, and from 0 for real samples, up to 0.5
  bool is_real = false;
  double averages = 1;  // how many independent spectra each bin is the mean of

  double step() const { return (is_real ? 0.5 : 1) / length_of(bins); }
  double frequency(std::ptrdiff_t bin) const { return (is_real ? 0 : -0.5) + static_cast<double>(bin) * step(); }
  std::ptrdiff_t bin_at(double at) const;
  // Past the ends, I/Q wraps round and real samples repeat the last bin.
  float operator[](std::ptrdiff_t bin) const;
  double power_in(const Band& band) const;
  double mean_in(const Band& band) const;
  Band everything() const { return {is_real ? 0 : -0.5, 0.5}; }
  Density flat(double level) const { return {Wave(bins.size(), static_cast<float>(level)), is_real, averages}; }
};

// Welch's estimate, with at most `fft_size` bins and fewer when the samples are few. There must be 16 or more.
Density density_of(IqView samples, bool is_real, std::size_t fft_size);

struct FoundBand {
  Band band;
  double power = 0;  // above the noise
};

// Where `signal` is above `noise` by more than chance, the strongest first. The two need not have the same bins.
std::vector<FoundBand> find_bands(const Density& signal, const Density& noise);

enum class Carrier : bool { counted, left_out };

// The part of a band that holds a share of its power above the noise. A carrier can hold nearly all the power and none
// of the message; left out of the count, it still lies within the result.
Band occupied_band(const Density& signal, const Density& noise, const Band& band, double share, Carrier carrier);

// The levels at which a spectrum may be noise, lowest first: its low end, and each level that much of it lies at. A
// receiver's stop band and the noise in its pass band are two.
std::vector<double> noise_shelves(const Density& density);

}  // namespace warpglass::scan
