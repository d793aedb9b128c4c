#include <algorithm>
#include <cmath>

#include "signal/scan/keying.hpp"
#include "signal/scan/lines.hpp"

namespace warpglass::scan {
namespace {

constexpr double kLeastClockEvidence = 8;  // the eye has to agree too
// Two levels give 1, four 1.64, and a Gaussian message 3.
constexpr double kMostSymbolKurtosis = 2.45;
constexpr double kMostTonalShare = 0.7;
constexpr double kClockCycles = 400;

Wave edge_strength(WaveView wave) {
  Wave edges(wave.size());
  for (std::size_t at = 1; at + 1 < wave.size(); ++at)
    edges[at] = (wave[at + 1] - wave[at - 1]) * (wave[at + 1] - wave[at - 1]);
  return edges;
}

// Sharp edges give lines at each multiple of the rate, and framing gives weaker ones at its fractions.
std::optional<Line> fundamental(const std::vector<Line>& lines, double samples) {
  const Line* highest = nullptr;
  for (const Line& line : lines) {
    if (line.evidence >= std::max(kLeastClockEvidence, 0.2 * lines[0].evidence) &&
        (!highest || line.power > highest->power))
      highest = &line;
  }
  if (!highest) return std::nullopt;
  const Line* lowest = highest;
  for (const Line& line : lines) {
    const double multiple = std::round(highest->frequency / line.frequency);
    const bool divides = std::abs(highest->frequency - multiple * line.frequency) * samples < multiple;
    if (divides && line.frequency < lowest->frequency && line.power > 0.55 * highest->power) lowest = &line;
  }
  return *lowest;
}

// A few tones have edges at regular times too, but unlike data they are nothing but lines.
bool is_tonal(WaveView wave, double rate) {
  const Wave slow = moving_mean(wave, whole(0.5 / rate));
  double in_lines = 0;
  for (const Line& line : find_lines(slow, 0, 0.5, 8)) in_lines += 2 * line.power;
  return in_lines > kMostTonalShare * variance(slow);
}

// The beat of faster tones is a line too. Symbols, unlike those tones, outlast a smoothing over half their length.
bool outlasts_smoothing(WaveView wave, double rate) {
  return variance(moving_mean(wave, whole(0.5 / rate))) > 0.27 * variance(moving_mean(wave, whole(0.06 / rate)));
}

bool has_open_eye(WaveView wave, WaveView edges, double rate) {
  const Wave smooth = moving_mean(wave, whole(0.5 / rate));
  Wave at_edges;
  Wave at_middles;
  for (const double tick : clock_ticks(edges, rate, kClockCycles)) {
    at_edges.push_back(value_at(smooth, tick));
    at_middles.push_back(value_at(smooth, tick + 0.5 / rate));
  }
  // Rare ones among many zeros have a high kurtosis, and are two levels all the same.
  const bool has_levels = kurtosis(at_middles) < kMostSymbolKurtosis || two_levels(at_middles).fit > 0.8;
  return at_middles.size() >= 24 && has_levels && variance(at_middles) > variance(at_edges);
}

}  // namespace

std::optional<Keying> keying_by_clock(WaveView wave) {
  std::optional<Keying> best;
  double best_evidence = 0;
  double scale = 1;
  for (Wave smooth{wave.begin(), wave.end()}; smooth.size() >= 128; smooth = halved(smooth), scale *= 2) {
    const Wave edges = edge_strength(smooth);
    const auto line = fundamental(find_lines(edges, 0.01, 0.42, 12), length_of(edges));
    if (!line || line->evidence <= best_evidence) continue;
    if (!has_open_eye(smooth, edges, line->frequency) || is_tonal(smooth, line->frequency)) continue;
    if (!outlasts_smoothing(wave, line->frequency / scale)) continue;
    best_evidence = line->evidence;
    best = {line->frequency / scale, logistic((line->evidence - kLeastClockEvidence) / 4)};
  }
  return best;
}

std::optional<Keying> find_keying(WaveView wave) {
  const auto by_edges = keying_by_edges(wave);
  const auto by_clock = keying_by_clock(wave);
  if (!by_edges || !by_clock) return by_edges ? by_edges : by_clock;
  // The line is the more exact, and the edges are surer of which line it is.
  if (std::abs(by_clock->rate / by_edges->rate - 1) > 0.03) return by_edges;
  return Keying{by_clock->rate, std::max(by_clock->certainty, by_edges->certainty)};
}

}  // namespace warpglass::scan
