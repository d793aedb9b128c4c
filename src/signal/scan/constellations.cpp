#include "signal/scan/constellations.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/function_ref.hpp"
#include "signal/scan/lines.hpp"

namespace warpglass::scan {
namespace {

constexpr std::size_t kDriftBlock = 128;
// Searching for the carrier gains this much on any symbols.
constexpr double kSearchEvidence = 8;
// Following the highest line from block to block lines up noise too, but only to about half of this.
constexpr double kLeastDriftingAlignment = 0.4;
constexpr double kMostInTones = 0.65;

// A grid of so many levels on I and on Q, or for 8PSK a circle.
struct Shape {
  Modulation modulation;
  int symmetry;
  int i_levels;
  int q_levels;
};
constexpr std::array<Shape, 6> kShapes{{{Modulation::bpsk, 2, 2, 1},
                                        {Modulation::ask, 2, 4, 1},
                                        {Modulation::qpsk, 4, 2, 2},
                                        {Modulation::qam16, 4, 4, 4},
                                        {Modulation::qam64, 4, 8, 8},
                                        {Modulation::psk8, 8, 0, 0}}};

// A likelihood depends on each symbol through one or two numbers, so histograms of those stand in for the symbols.
class Histogram {
 public:
  void add(float value) {
    const std::size_t bin = std::min(static_cast<std::size_t>(std::abs(value) * kBinsPerUnit), counts_.size() - 1);
    counts_[bin] += 1;
  }

  double sum(FunctionRef<double(double)> term) const {
    double total = 0;
    for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
      if (counts_[bin] > 0) total += counts_[bin] * term((static_cast<double>(bin) + 0.5) / kBinsPerUnit);
    }
    return total;
  }

 private:
  static constexpr float kBinsPerUnit = 64;
  std::array<float, 256> counts_{};
};

// Of one axis, with evenly spaced levels and the noise power of both axes. A trace of outliers is allowed for.
double axis_likelihood(const Histogram& values, int levels, double half_step, double noise) {
  return values.sum([&](double value) {
    double density = 0;
    for (int level = 1 - levels; level < levels; level += 2)
      density += std::exp(-std::pow(value - level * half_step, 2) / noise);
    return std::log(density / (levels * std::sqrt(std::numbers::pi * noise)) + 1e-4) - 8e-4;
  });
}

// The symbols' power is 1, so the share of it that is noise is the one unknown.
double best_over_noise(FunctionRef<double(double)> likelihood) {
  double best_noise = 1;
  double best = -HUGE_VAL;
  const auto consider = [&](double noise) {
    const double value = noise < 0.95 ? likelihood(noise) : -HUGE_VAL;
    if (value > best) best_noise = noise;
    best = std::max(best, value);
  };
  for (int step = 0; step < 10; ++step) consider(0.7 / std::exp2(step));
  for (const double factor : {1.41, 1.19, 1.09, 1.04}) {
    const double around = best_noise;
    consider(around * factor);
    consider(around / factor);
  }
  return best;
}

double grid_likelihood(IqView symbols, const Shape& shape) {
  Histogram in_phase;
  Histogram quadrature;
  for (const Complex symbol : symbols) {
    in_phase.add(symbol.real());
    quadrature.add(symbol.imag());
  }
  const double spread = (shape.i_levels * shape.i_levels + shape.q_levels * shape.q_levels - 2) / 3.0;
  return best_over_noise([&](double noise) {
    const double half_step = std::sqrt((1 - noise) / spread);
    return axis_likelihood(in_phase, shape.i_levels, half_step, noise) +
           axis_likelihood(quadrature, shape.q_levels, half_step, noise);
  });
}

double psk8_likelihood(IqView symbols) {
  // Folded onto the point at angle 0, whose two neighbours are the only others that count.
  Iq folded;
  for (const Complex symbol : symbols)
    folded.push_back(std::polar(std::abs(symbol), std::remainder(std::arg(symbol), static_cast<float>(kTurn / 8))));
  return best_over_noise([&](double noise) {
    const auto radius = static_cast<float>(std::sqrt(1 - noise));
    const auto sharpness = static_cast<float>(1 / noise);
    const Complex neighbour = std::polar(radius, static_cast<float>(kTurn / 8));
    double total = 0;
    for (const Complex symbol : folded) {
      float density = 0;
      for (const Complex point : {Complex{radius}, neighbour, std::conj(neighbour)})
        density += std::exp(std::max(-std::norm(symbol - point) * sharpness, -30.0F));
      total += std::log(density * sharpness / static_cast<float>(4 * kTurn) + 1e-5F);
    }
    return total;
  });
}

// Rice's distribution, which is Gaussian when all is noise.
double ring_likelihood(IqView symbols) {
  Histogram radii;
  for (const Complex symbol : symbols) radii.add(std::abs(symbol));
  return best_over_noise([&](double noise) {
    const double ring = std::sqrt(1 - noise);
    return radii.sum([&](double radius) {
      const double x = 2 * radius * ring / noise;
      const double scaled_bessel =
          x < 8 ? std::cyl_bessel_i(0.0, x) * std::exp(-x) : (1 + 1 / (8 * x)) / std::sqrt(kTurn * x);
      return std::log(scaled_bessel * std::exp(-std::pow(radius - ring, 2) / noise) / (std::numbers::pi * noise) +
                      1e-5);
    });
  });
}

// A power that takes out the data and leaves the carrier. The outer points of QAM say the most, and noise the least.
Iq raised(IqView symbols, int symmetry) {
  Iq result;
  for (const Complex symbol : symbols) {
    const float size = std::min(std::abs(symbol), 1.6F);
    result.push_back(std::polar(symmetry == 4 ? size * size * size * size : size * size,
                                static_cast<float>(symmetry) * std::arg(symbol)));
  }
  return result;
}

struct Carried {
  Iq symbols;
  double offset = 0;
};

Carried without_steady_carrier(IqView symbols, int symmetry) {
  const double offset = highest_line(raised(symbols, symmetry)).frequency / symmetry;
  return {mixed_down(symbols, offset), offset};
}

// For Doppler and warming oscillators: the carrier is found in each block, and a median takes out the misses.
Carried without_drifting_carrier(IqView symbols, int symmetry) {
  const Iq tone = raised(symbols, symmetry);
  Wave found;
  for (std::size_t first = 0; first + kDriftBlock <= tone.size(); first += kDriftBlock / 2)
    found.push_back(static_cast<float>(highest_line(IqView{tone}.subspan(first, kDriftBlock)).frequency / symmetry));
  Wave track;
  for (std::ptrdiff_t at = 0; at < std::ssize(found); ++at) {
    const Wave near{found.begin() + std::max<std::ptrdiff_t>(at - 2, 0),
                    found.begin() + std::min(at + 3, std::ssize(found))};
    track.push_back(static_cast<float>(quantile(near, 0.5)));
  }
  Carried carried{.offset = quantile(track, 0.5)};
  double phase = 0;
  for (std::size_t at = 0; at < symbols.size(); ++at) {
    carried.symbols.push_back(symbols[at] * Complex{std::polar(1.0, -kTurn * phase)});
    phase += value_at(track, static_cast<double>(at) * 2 / kDriftBlock - 1);
  }
  return carried;
}

// Each symbol is turned by what the others in its window say, never by itself, so a short window cannot fake a fit.
Iq upright(IqView symbols, int symmetry, std::size_t window) {
  const Iq tone = raised(symbols, symmetry);
  const Iq means = moving_mean(tone, window);
  Iq result(symbols.size());
  for (std::size_t at = 0; at < symbols.size(); ++at) {
    const std::size_t count = std::min(at, window / 2) + std::min(symbols.size() - 1 - at, window / 2) + 1;
    const Complex others = means[at] * static_cast<float>(count) - tone[at];
    // The fourth power of a square grid is negative.
    result[at] =
        symbols[at] * std::polar(1.0F, -std::arg(symmetry == 4 ? -others : others) / static_cast<float>(symmetry));
  }
  return result;
}

// How well the data have been taken out, which chooses among the ways to follow the carrier.
double alignment(IqView symbols, int symmetry) {
  return mean(real_parts(raised(symbols, symmetry))) * (symmetry == 4 ? -1 : 1);
}

// A likelihood also rewards a shape for suiting the symbols' sizes. This is the evidence of their phases alone. Data
// that never change, or only alternate, are tones, which fit any constellation.
double phase_evidence(IqView symbols, int symmetry) {
  Wave bins = powers(padded_transform(symbols, 0));
  std::sort(bins.rbegin(), bins.rend());
  const WaveView highest = WaveView{bins}.first(std::min<std::size_t>(bins.size() / 16, 24));
  if (mean(highest) * length_of(highest) > kMostInTones * mean(bins) * length_of(bins)) return 0;
  const Wave aligned = real_parts(raised(symbols, symmetry));
  const double spread = variance(aligned) + 0.1;
  return length_of(aligned) * std::pow(mean(aligned), 2) / spread / 4 - std::log(length_of(aligned));
}

Carried best_carried(IqView symbols, int symmetry) {
  const Carried steady = without_steady_carrier(symbols, symmetry);
  Carried best{upright(steady.symbols, symmetry, 2 * symbols.size()), steady.offset};
  double best_alignment = alignment(best.symbols, symmetry);
  const auto consider = [&](const Carried& carried, std::size_t window, double least) {
    Iq turned = upright(carried.symbols, symmetry, window);
    const double aligned = alignment(turned, symmetry);
    if (aligned <= std::max(1.03 * best_alignment, least)) return;
    best = {std::move(turned), carried.offset};
    best_alignment = aligned;
  };
  consider(steady, 256, 0);
  consider(steady, 32, 0);
  if (symbols.size() >= 4 * kDriftBlock)
    consider(without_drifting_carrier(symbols, symmetry), 32, kLeastDriftingAlignment);
  return best;
}

}  // namespace

ConstellationFit fit_constellation(IqView symbols) {
  const Iq level = levelled(symbols, 1024);
  const double without_phase = std::max(ring_likelihood(level), -length_of(level) * (1 + std::log(std::numbers::pi)));
  ConstellationFit best{.evidence = -HUGE_VAL};
  std::vector<double> evidences{0};
  Carried carried;
  int symmetry = 0;
  for (const Shape& shape : kShapes) {
    if (shape.symmetry != symmetry) carried = best_carried(level, shape.symmetry);
    symmetry = shape.symmetry;
    const double likelihood =
        shape.i_levels > 0 ? grid_likelihood(carried.symbols, shape) : psk8_likelihood(carried.symbols);
    evidences.push_back(likelihood - without_phase - kSearchEvidence);
    if (evidences.back() > best.evidence)
      best = {shape.modulation, 0, evidences.back(), carried.offset, symmetry, carried.symbols};
  }
  // Real symbols are never quite the model's, so the odds are taken at a third of their face value.
  double odds = 0;
  for (const double evidence : evidences) odds += std::exp((evidence - best.evidence) / 3);
  best.evidence = std::min(best.evidence, phase_evidence(best.symbols, best.symmetry));
  best.confidence = logistic(best.evidence / 4) / odds;
  return best;
}

}  // namespace warpglass::scan
