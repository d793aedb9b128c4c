#include "signal/scan/linear.hpp"

#include <algorithm>
#include <cmath>

#include "signal/scan/channel.hpp"
#include "signal/scan/lines.hpp"

namespace warpglass::scan {
namespace {

constexpr double kMostSymbols = 6000;
constexpr std::size_t kLeastSymbols = 32;
constexpr double kTimingCycles = 1500;
// Over the width that holds nine tenths of the power. Faster symbols would be alike even in noise.
constexpr double kSlowestRate = 0.25;
constexpr double kFastestRate = 1.42;
constexpr double kRealnessOfBpsk = 0.6;       // FSK reaches one half
constexpr double kLeastLinearEvidence = 1.5;  // the constellation has to agree too
constexpr double kRollOff = 0.35;             // others from 0.2 to 0.5 lose little by it

// Gains at a frequency in symbol rates, for root-raised-cosine pulses, for square ones, and for those that are free of
// interference as they are sent.
double root_raised_cosine(double f) {
  return std::cos(kTurn / 4 * std::clamp((f - (1 - kRollOff) / 2) / kRollOff, 0.0, 1.0));
}
double integrate_and_dump(double f) { return f == 0 ? 1 : std::sin(kTurn * 0.45 * f) / (kTurn * 0.45 * f); }
double flat_low_pass(double f) { return std::clamp((0.8 - f) / 0.2, 0.0, 1.0); }

Iq squares_of(IqView samples) {
  Iq squares{samples.begin(), samples.end()};
  for (Complex& sample : squares) sample *= sample;
  return squares;
}

struct Matched {
  Iq filtered;
  Iq symbols;
};

// Interference between symbols and noise both make them more Gaussian, so the best filter leaves the lowest kurtosis.
Matched best_matched(IqView all, double rate) {
  const IqView samples = all.first(std::min(all.size(), whole(kMostSymbols / rate)));
  const Iq bins = padded_transform(samples, samples.size());
  Matched best;
  double lowest = HUGE_VAL;
  for (const auto gain : {root_raised_cosine, integrate_and_dump, flat_low_pass}) {
    Matched matched{bins};
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      const double f = std::abs(frequency_of_bin(bin, bins.size())) / rate;
      matched.filtered[bin] *= f < 4 ? static_cast<float>(gain(f) / length_of(bins)) : 0;
    }
    transform_back(matched.filtered);
    matched.filtered.resize(samples.size());
    for (const double tick : clock_ticks(powers(matched.filtered), rate, kTimingCycles))
      matched.symbols.push_back(value_at(matched.filtered, tick));
    const double spread = envelope_kurtosis(matched.symbols);
    if (spread < lowest) best = std::move(matched);
    lowest = std::min(lowest, spread);
  }
  return best;
}

// The envelope dips between symbols. The slope shows the same with more weight on the band's edges, where the line is
// made.
std::vector<Line> clock_candidates(IqView samples, double width) {
  Wave slopes(samples.size());
  for (std::size_t at = 1; at < samples.size(); ++at) slopes[at] = std::norm(samples[at] - samples[at - 1]);
  std::vector<Line> lines = find_lines(powers(samples), kSlowestRate * width, kFastestRate * width, 2);
  for (const Line& line : find_lines(slopes, kSlowestRate * width, kFastestRate * width, 2)) lines.push_back(line);
  std::sort(lines.begin(), lines.end(), [](const Line& a, const Line& b) { return a.evidence > b.evidence; });

  std::vector<Line> distinct;
  for (const Line& line : lines) {
    const auto is_same = [&](const Line& surer) { return std::abs(surer.frequency / line.frequency - 1) < 0.005; };
    if (line.evidence >= kLeastLinearEvidence && std::none_of(distinct.begin(), distinct.end(), is_same))
      distinct.push_back(line);
  }
  return distinct;
}

}  // namespace

double realness_of(IqView samples, std::size_t window) {
  double aligned = 0;
  double power = 0;
  for (std::size_t first = 0; first < samples.size(); first += window) {
    const Iq squares = squares_of(samples.subspan(first, std::min(window, samples.size() - first)));
    aligned += std::sqrt(highest_line(squares).power) * length_of(squares);
    for (const Complex square : squares) power += std::abs(square);
  }
  return power > 0 ? aligned / power : 0;
}

std::optional<LinearFit> fit_linear(IqView given, double width) {
  // A tilted pass band moves the middle of the power off the carrier, which BPSK's square shows.
  const IqView part = middle_of(given, whole(1024 / width));
  const bool has_carrier = realness_of(part, whole(128 / width)) > kRealnessOfBpsk;
  const double carrier = has_carrier ? highest_line(squares_of(part)).frequency / 2 : 0;
  const Iq samples = mixed_down(given, carrier);

  std::optional<LinearFit> best;
  for (const Line& line : clock_candidates(samples, width)) {
    const Matched matched = best_matched(samples, line.frequency);
    if (matched.symbols.size() < kLeastSymbols) continue;
    LinearFit fit{line.frequency, line.evidence, fit_constellation(matched.symbols)};
    fit.carrier = carrier + fit.constellation.offset * fit.rate;
    const double to_beat = best ? std::max(best->constellation.evidence, 0.0) : -HUGE_VAL;
    if (fit.constellation.evidence <= to_beat) continue;
    if (fit.constellation.symmetry == 2) {
      // Against the symbols' own, so that noise lowers both alike.
      constexpr std::size_t kWindowSymbols = 128;
      fit.realness = realness_of(matched.filtered, whole(kWindowSymbols / line.frequency)) /
                     realness_of(matched.symbols, kWindowSymbols);
    }
    best = std::move(fit);
    if (best->constellation.evidence > kSureEvidence) break;
  }
  return best;
}

ConstellationFit demodulate(IqView samples, double rate) {
  const Iq symbols = best_matched(samples, rate).symbols;
  return symbols.size() < kLeastSymbols ? ConstellationFit{.symbols = levelled(symbols, 2 * kLeastSymbols)}
                                        : fit_constellation(symbols);
}

}  // namespace warpglass::scan
