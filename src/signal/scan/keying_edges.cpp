#include <algorithm>
#include <cmath>

#include "signal/scan/keying.hpp"

namespace warpglass::scan {
namespace {

constexpr double kLeastLevelFit = 0.74;
constexpr double kSquareLevelFit = 0.87;  // which no sine reaches
constexpr double kLeastGridFit = 0.7;
constexpr double kGoodGridFit = 0.85;
constexpr double kLongestCountedRun = 12.5;  // in symbols; longer ones are pauses, which keep no time
constexpr double kLargestBias = 0.36;        // of a symbol
constexpr std::size_t kLeastRuns = 7;

struct KeyedRun {
  double length;
  bool is_high;
};

// An edge counts once the waveform is well past the middle, and is timed where it crossed it.
std::vector<KeyedRun> runs_of(WaveView wave, const TwoLevels& levels) {
  const double middle = (levels.low + levels.high) / 2;
  const double margin = 0.15 * (levels.high - levels.low);
  std::vector<KeyedRun> runs;
  std::optional<double> last_edge;
  double crossing = 0;
  bool is_high = wave[0] > middle;
  for (std::size_t at = 1; at < wave.size(); ++at) {
    if ((wave[at] > middle) != (wave[at - 1] > middle))
      crossing = static_cast<double>(at) - (wave[at] - middle) / (wave[at] - wave[at - 1]);
    if (is_high ? wave[at] > middle - margin : wave[at] < middle + margin) continue;
    if (last_edge) runs.push_back({crossing - *last_edge, is_high});
    last_edge = crossing;
    is_high = !is_high;
  }
  return runs;
}

// The usual length of the shortest kind of run at one level.
double shortest_run(const std::vector<KeyedRun>& runs, bool is_high) {
  Wave lengths;
  for (const KeyedRun& run : runs) {
    if (run.is_high == is_high) lengths.push_back(static_cast<float>(run.length));
  }
  const double short_one = quantile(lengths, 0.08);
  std::erase_if(lengths, [&](float length) { return length > 1.5 * short_one; });
  return quantile(lengths, 0.5);
}

// Runs last a whole number of periods, but that transmitters and thresholds lengthen one level at the other's cost.
struct Grid {
  double period = 0;
  double bias = 0;
  double fit = -1;  // the mean cosine of the runs' errors
  double runs = 0;
  double longer_runs = 0;

  Grid refitted(const std::vector<KeyedRun>& all) const {
    Grid next{.fit = 0};
    double time = 0;
    double symbols = 0;
    double lean = 0;
    for (const KeyedRun& run : all) {
      const double sign = run.is_high ? 1 : -1;
      const double periods = (run.length - sign * bias) / period;
      if (periods > kLongestCountedRun) continue;
      const double count = std::round(periods);
      next.fit += count < 1 ? -1 : std::cos(kTurn * periods);
      next.runs += 1;
      if (count < 1 || std::abs(periods - count) > 0.35) continue;
      next.longer_runs += count > 1 ? 1 : 0;
      time += periods * period;
      symbols += count;
      lean += sign * (periods - count) * period;
    }
    if (symbols == 0 || next.runs < 0.75 * length_of(all)) return {.period = period};
    next.period = time / symbols;
    next.bias = bias + lean / next.runs;
    next.fit /= next.runs;
    return next;
  }

  double score() const { return fit - 1.5 * (bias / period) * (bias / period); }
};

// The shortest run of one level is a symbol, and that of the other is one or more.
Grid best_grid(const std::vector<KeyedRun>& runs) {
  const double high = shortest_run(runs, true);
  const double low = shortest_run(runs, false);
  Grid best{.period = std::min(high, low)};
  for (int symbols = 2; symbols <= 10; ++symbols) {
    const double period = (high + low) / symbols;
    Grid grid{period, high < low ? high - period : period - low};
    if (std::abs(grid.bias) > kLargestBias * period) continue;
    for (int round = 0; round < 3; ++round) grid = grid.refitted(runs);
    if (grid.score() > best.score()) best = grid;
  }
  return best;
}

// Pulse-width and pulse-position codes have a few lengths of run, which need share no period.
bool has_few_lengths(const std::vector<KeyedRun>& runs) {
  std::size_t explained = 0;
  for (const bool is_high : {false, true}) {
    std::vector<KeyedRun> left = runs;
    std::erase_if(left, [&](const KeyedRun& run) { return run.is_high != is_high; });
    for (int kind = 0; kind < 3 && !left.empty(); ++kind) {
      const double length = shortest_run(left, is_high);
      explained += std::erase_if(left, [&](const KeyedRun& run) { return std::abs(run.length / length - 1) < 0.12; });
    }
  }
  return static_cast<double>(explained) >= 0.88 * length_of(runs);
}

}  // namespace

TwoLevels two_levels(WaveView wave) {
  TwoLevels levels;
  const double spread = variance(wave);
  double threshold = mean(wave);
  for (int round = 0; round < 6 && spread > 0; ++round) {
    double high_sum = 0;
    double low_sum = 0;
    double highs = 0;
    for (const float value : wave) {
      const bool is_high = value > threshold;
      high_sum += is_high ? value : 0;
      low_sum += is_high ? 0 : value;
      highs += is_high ? 1 : 0;
    }
    if (highs == 0 || highs == length_of(wave)) break;
    levels = {
        .low = low_sum / (length_of(wave) - highs), .high = high_sum / highs, .high_share = highs / length_of(wave)};
    levels.fit = levels.high_share * (1 - levels.high_share) * std::pow(levels.high - levels.low, 2) / spread;
    threshold = (levels.low + levels.high) / 2;
  }
  return levels;
}

Wave halved(WaveView wave) {
  Wave half(wave.size() / 2);
  for (std::size_t at = 0; at < half.size(); ++at) {
    const float outer = wave[std::max<std::size_t>(2 * at, 1) - 1] + wave[std::min(2 * at + 2, wave.size() - 1)];
    half[at] = (3 * (wave[2 * at] + wave[2 * at + 1]) + outer) / 8;
  }
  return half;
}

// How much smoothing suits the symbols is unknown, so each is tried, the least first.
std::optional<Keying> keying_by_edges(WaveView wave) {
  std::optional<Keying> best;
  std::optional<Keying> unclocked;
  double best_fit = kLeastGridFit;
  double scale = 1;
  for (Wave smooth{wave.begin(), wave.end()}; smooth.size() >= 32; smooth = halved(smooth), scale *= 2) {
    const TwoLevels levels = two_levels(smooth);
    if (levels.fit < kLeastLevelFit) continue;
    const auto runs = runs_of(smooth, levels);
    const bool is_square = levels.fit >= kSquareLevelFit;
    if (runs.size() < (is_square ? kLeastRuns : 5 * kLeastRuns)) continue;
    const Grid grid = best_grid(runs);
    if (grid.period < 2.4) continue;
    const bool is_tone = !is_square && grid.longer_runs < 0.08 * grid.runs;
    if (grid.fit > best_fit && !is_tone) {
      best_fit = grid.fit;
      best = {1 / (grid.period * scale), 1 - 0.6 * std::exp(-grid.runs * grid.fit * grid.fit / 16)};
    }
    if (!unclocked && is_square && runs.size() >= 2 * kLeastRuns && has_few_lengths(runs))
      unclocked = {1 / (std::min(shortest_run(runs, true), shortest_run(runs, false)) * scale), 0.7};
    // More smoothing could only lose the shortest runs.
    if (best_fit >= kGoodGridFit || unclocked) break;
  }
  return best ? best : unclocked;
}

}  // namespace warpglass::scan
