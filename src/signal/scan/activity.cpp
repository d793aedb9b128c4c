#include "signal/scan/activity.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "signal/spectrum.hpp"

namespace warpglass::scan {
namespace {

constexpr std::size_t kLeastGroups = 12;
constexpr std::size_t kMostGroups = 128;
constexpr std::size_t kLeastFramesInGroup = 8;
constexpr double kQuietShare = 0.15;
constexpr double kQuietDeviations = -1.04;  // where that share of a normal distribution ends
constexpr double kBusyDeviations = 6.2;
constexpr double kLeastBusyRise = 1.4;
constexpr double kFloorRange = 1e-9;     // of the mean power
constexpr double kStopBandRange = 1e-4;  // of the pass band's floor

// Frames by bins. Each suits one shape of burst, from a wide click to a long weak carrier.
struct Tile {
  std::size_t frames;
  std::size_t bins;
};
constexpr std::array<Tile, 7> kTiles{{{1, 4}, {1, 32}, {1, 256}, {8, 2}, {8, 16}, {8, 128}, {64, 8}}};

struct Frames {
  dsp::Matrix power;
  std::size_t first_bin = 0;

  std::size_t count() const { return power.rows(); }
  std::size_t bins() const { return power.columns() - first_bin; }

  Wave mean_of(std::size_t first, std::size_t frames) const {
    Wave sums(bins());
    const float share = 1 / static_cast<float>(frames);
    for (std::size_t frame = first; frame < first + frames; ++frame) {
      const WaveView row = power.row(frame).subspan(first_bin);
      for (std::size_t bin = 0; bin < sums.size(); ++bin) sums[bin] += row[bin] * share;
    }
    return sums;
  }
};

// A low quantile over time finds the quiet level, and the mean of all that chance could put beside it measures it.
Density floor_of(const Frames& frames, bool is_real) {
  const std::size_t each = std::max(frames.count() / kMostGroups, kLeastFramesInGroup);
  std::vector<Wave> groups;
  for (std::size_t first = 0; first + each <= frames.count(); first += each)
    groups.push_back(frames.mean_of(first, each));
  const double averages = 0.95 * static_cast<double>(each);
  const double reach = chance_level(averages, 3);

  Density floor{Wave(frames.bins()), is_real};
  Wave counts(frames.bins());
  Wave history(groups.size());
  for (std::size_t bin = 0; bin < frames.bins(); ++bin) {
    for (std::size_t group = 0; group < groups.size(); ++group) history[group] = groups[group][bin];
    double level = quantile(history, kQuietShare) / chance_level(averages, kQuietDeviations);
    for (int round = 0; round < 3; ++round) {
      double sum = 0;
      counts[bin] = 0;
      for (const float value : history) {
        if (value > level * reach) continue;
        sum += value;
        ++counts[bin];
      }
      level = sum / counts[bin];
    }
    floor.bins[bin] = static_cast<float>(level);
  }
  floor.averages = 0.8 * averages * quantile(counts, 0.25);
  return floor;
}

void add_busy(const Frames& frames, const Tile& tile, Activity& activity) {
  const std::size_t width = std::min(tile.bins, frames.bins());
  const double across = std::max(static_cast<double>(width) / 2, 1.0);
  const double doubt = 1 + 2 / std::sqrt(activity.floor.averages * across);
  const double rise =
      std::max(chance_level(0.95 * static_cast<double>(tile.frames) * across, kBusyDeviations) * doubt, kLeastBusyRise);
  const auto threshold = static_cast<float>(rise * static_cast<double>(width));
  Wave inverse = activity.floor.bins;
  for (float& level : inverse) level = 1 / level;

  const std::size_t hop = activity.fft_size / 2;
  for (std::size_t first = 0; first + tile.frames <= frames.count(); first += tile.frames) {
    const Wave means = tile.frames > 1 ? frames.mean_of(first, tile.frames) : Wave{};
    const WaveView row = tile.frames > 1 ? WaveView{means} : frames.power.row(first).subspan(frames.first_bin);
    bool is_busy = false;
    for (std::size_t start = 0; start < row.size() && !is_busy; start += width) {
      float sum = 0;
      for (std::size_t bin = start; bin < start + width; ++bin) sum += row[bin] * inverse[bin];
      is_busy = sum > threshold;
    }
    if (is_busy) activity.busy.push_back({first * hop, (first + tile.frames + 1) * hop});
  }
}

}  // namespace

Activity find_activity(IqView samples, bool is_real) {
  // Time and frequency get about as many cells each.
  Activity activity{.fft_size = std::clamp<std::size_t>(std::bit_ceil(whole(std::sqrt(length_of(samples)))), 32, 1024)};
  const auto picture = dsp::spectrogram(samples, {.segments = {.length = activity.fft_size}},
                                        {.device = dsp::Device::cpu, .threads = 1});
  if (!picture || picture->power.rows() < kLeastGroups * kLeastFramesInGroup) {
    activity.floor = density_of(samples, is_real, activity.fft_size);
    return activity;
  }
  const Frames frames{picture->power, is_real ? activity.fft_size / 2 : 0};
  activity.floor = floor_of(frames, is_real);
  // In a stop band, what rises with a burst is the window's leakage.
  const auto lowest = static_cast<float>(
      std::max(mean_power(samples) * kFloorRange, quantile(activity.floor.bins, 0.9) * kStopBandRange));
  for (float& level : activity.floor.bins) level = std::max(level, lowest);

  for (const Tile& tile : kTiles) add_busy(frames, tile, activity);
  std::sort(activity.busy.begin(), activity.busy.end(),
            [](const Stretch& a, const Stretch& b) { return a.first < b.first; });
  return activity;
}

Complex receiver_offset(IqView samples) {
  constexpr std::size_t kFrame = 64;
  constexpr std::size_t kMostFrames = 2048;
  const std::size_t stride = std::max(kFrame, samples.size() / kMostFrames);
  Iq means;
  Wave spreads;
  for (std::size_t first = 0; first + kFrame <= samples.size(); first += stride) {
    const IqView frame = samples.subspan(first, kFrame);
    const Complex middle = std::accumulate(frame.begin(), frame.end(), Complex{}) / static_cast<float>(kFrame);
    means.push_back(middle);
    spreads.push_back(static_cast<float>(mean_power(frame)) - std::norm(middle));
  }
  if (means.size() < 16) return {};

  const double quiet = 2 * std::abs(quantile(spreads, 0.1));
  Wave reals;
  Wave imaginaries;
  for (std::size_t at = 0; at < means.size(); ++at) {
    if (spreads[at] > quiet) continue;
    reals.push_back(means[at].real());
    imaginaries.push_back(means[at].imag());
  }
  const Complex offset{static_cast<float>(quantile(reals, 0.5)), static_cast<float>(quantile(imaginaries, 0.5))};
  Wave distances;
  for (std::size_t at = 0; at < reals.size(); ++at)
    distances.push_back(std::norm(Complex{reals[at], imaginaries[at]} - offset));
  // A slow carrier's means go round in a circle, whose middle is poorly known.
  const double doubt = quantile(distances, 0.5) * std::max(50 / length_of(reals), 0.05);
  return std::norm(offset) > doubt ? offset : Complex{};
}

}  // namespace warpglass::scan
