#include "signal/scan/bands.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "signal/spectrum.hpp"

namespace warpglass::scan {
namespace {

constexpr double kBandDeviations = 5.5;
constexpr double kLeastRise = 1.25;  // noise is never quite flat, however long it is averaged
// Below this share of the highest bin lie the window's leakage and rounding.
constexpr float kDynamicRange = 1e-7F;
constexpr std::ptrdiff_t kLineReach = 2;  // bins to either side that Hann's window spreads a line over

Wave noise_under(const Density& signal, const Density& noise) {
  const float lowest = *std::max_element(signal.bins.begin(), signal.bins.end()) * kDynamicRange;
  Wave levels(signal.bins.size());
  for (std::ptrdiff_t bin = 0; bin < std::ssize(levels); ++bin) {
    // A coarser spectrum spreads each of the noise's own lines over its wider bins.
    const double reach = signal.step() > noise.step() ? signal.step() : 0;
    const double level = noise.mean_in({signal.frequency(bin) - reach, signal.frequency(bin) + reach});
    levels[bin] = std::max({static_cast<float>(level), lowest, std::numeric_limits<float>::min()});
  }
  return levels;
}

// A bin is in a band when it stands out alone, or with its neighbours at one of several widths.
std::vector<bool> bins_above(const Density& signal, const Density& noise, WaveView levels) {
  const double averages = 1 / (1 / signal.averages + 1 / std::max(noise.averages, signal.averages));
  std::vector<bool> is_above(levels.size());
  for (std::size_t width = 1; width == 1 || width <= levels.size() / 8; width = width == 1 ? 5 : 3 * width) {
    const double cells = averages * std::max(static_cast<double>(width) / 2, 1.0);
    const double threshold = std::max(chance_level(cells, kBandDeviations), kLeastRise);
    // Capped, so that a strong line does not spread by the width of the mean.
    Wave ratios(levels.size());
    for (std::size_t bin = 0; bin < levels.size(); ++bin)
      ratios[bin] = std::min(signal.bins[bin] / levels[bin], static_cast<float>(2 * threshold - 0.5));
    ratios = moving_mean(ratios, width);
    for (std::size_t bin = 0; bin < levels.size(); ++bin) is_above[bin] = is_above[bin] || ratios[bin] > threshold;
  }
  return is_above;
}

}  // namespace

Band Band::nearest_to(const Band& other) const {
  const double turns = std::round(other.center() - center());
  return {low + turns, high + turns};
}

double Band::overlap(const Band& other) const {
  const Band near = other.nearest_to(*this);
  return std::max(std::min(high, near.high) - std::max(low, near.low), 0.0);
}

Band Band::joined(const Band& other) const {
  const Band near = other.nearest_to(*this);
  const double lowest = std::min(low, near.low);
  return {lowest, std::min(std::max(high, near.high), lowest + 1)};
}

std::ptrdiff_t Density::bin_at(double at) const { return std::lround((at - frequency(0)) / step()); }

float Density::operator[](std::ptrdiff_t bin) const {
  const std::ptrdiff_t size = std::ssize(bins);
  return bins[is_real ? std::clamp<std::ptrdiff_t>(bin, 0, size - 1) : (bin % size + size) % size];
}

double Density::mean_in(const Band& band) const {
  const std::ptrdiff_t first = bin_at(band.low + std::min(step(), band.width()) / 4);
  const std::ptrdiff_t last = bin_at(band.high - std::min(step(), band.width()) / 4);
  double sum = 0;
  for (std::ptrdiff_t bin = first; bin <= last; ++bin) sum += (*this)[bin];
  return sum / static_cast<double>(std::max<std::ptrdiff_t>(last - first + 1, 1));
}

double Density::power_in(const Band& band) const { return mean_in(band) * band.width(); }

Density density_of(IqView samples, bool is_real, std::size_t fft_size) {
  const std::size_t size = std::min(fft_size, std::max<std::size_t>(std::bit_floor(samples.size() / 8), 16));
  auto spectrum = dsp::welch(samples, {.segments = {.length = size}}, {.device = dsp::Device::cpu, .threads = 1});
  Density density{spectrum ? std::move(spectrum->power) : Wave(size), is_real};
  if (spectrum) density.averages = std::max(0.95 * static_cast<double>(spectrum->segments), 1.0);
  if (is_real) density.bins.erase(density.bins.begin(), density.bins.begin() + std::ssize(density.bins) / 2);
  return density;
}

std::vector<FoundBand> find_bands(const Density& signal, const Density& noise) {
  const Wave levels = noise_under(signal, noise);
  std::vector<bool> is_above = bins_above(signal, noise, levels);
  const std::ptrdiff_t size = std::ssize(levels);
  // The walk starts in a gap, so that a band across the ends is one. Without a gap it starts opposite the power's
  // centre.
  std::ptrdiff_t start = signal.is_real ? 0 : std::find(is_above.begin(), is_above.end(), false) - is_above.begin();
  if (start == size) {
    std::complex<double> centre;
    for (std::ptrdiff_t bin = 0; bin < size; ++bin)
      centre += std::polar<double>(signal[bin], kTurn * signal.frequency(bin));
    start = signal.bin_at(std::arg(centre) / kTurn + 0.5);
  }

  std::vector<FoundBand> bands;
  bool is_open = false;
  for (std::ptrdiff_t bin = start; bin < start + size; ++bin) {
    const bool was_open = std::exchange(is_open, is_above[bin % size]);
    if (!is_open) continue;
    if (!was_open) bands.push_back({{signal.frequency(bin) - signal.step() / 2}});
    bands.back().band.high = signal.frequency(bin) + signal.step() / 2;
    bands.back().power += (signal[bin] - levels[bin % size]) * signal.step();
  }
  std::erase_if(bands, [](const FoundBand& found) { return found.power <= 0; });
  for (FoundBand& found : bands) found.band = found.band.nearest_to({});
  std::sort(bands.begin(), bands.end(), [](const FoundBand& a, const FoundBand& b) { return a.power > b.power; });
  return bands;
}

Band occupied_band(const Density& signal, const Density& noise, const Band& band, double share, Carrier carrier) {
  const std::ptrdiff_t first = signal.bin_at(band.low + signal.step() / 4);
  const std::ptrdiff_t count = std::max<std::ptrdiff_t>(signal.bin_at(band.high - signal.step() / 4) - first + 1, 1);
  std::vector<double> excess(count);
  for (std::ptrdiff_t at = 0; at < count; ++at)
    excess[at] = signal[first + at] - noise[noise.bin_at(signal.frequency(first + at))];
  const std::ptrdiff_t peak = std::max_element(excess.begin(), excess.end()) - excess.begin();
  const auto edge = [&](double at) { return signal.frequency(first) + (at - 0.5) * signal.step(); };
  if (carrier == Carrier::left_out) {
    const double beside = std::max(signal[first + peak - kLineReach - 1], signal[first + peak + kLineReach + 1]);
    for (std::ptrdiff_t at = std::max<std::ptrdiff_t>(peak - kLineReach, 0);
         at <= std::min(peak + kLineReach, count - 1); ++at)
      excess[at] = std::min(excess[at], beside);
  }
  const double tail = std::accumulate(excess.begin(), excess.end(), 0.0) * (1 - share) / 2;
  if (tail <= 0) return band;

  // Noise makes the sum wander, so each tail ends where it has last been within its share.
  const auto tail_bins = [tail](auto begin, auto end) {
    double sum = 0;
    double bins = 0;
    for (auto at = begin; at != end; sum += *at++) {
      if (sum <= tail && sum + *at > tail) bins = static_cast<double>(at - begin) + (tail - sum) / *at;
    }
    return bins;
  };
  Band occupied{edge(tail_bins(excess.begin(), excess.end())),
                edge(static_cast<double>(count) - tail_bins(excess.rbegin(), excess.rend()))};
  if (carrier == Carrier::left_out) {
    occupied.low = std::min(occupied.low, edge(static_cast<double>(peak - 1)));
    occupied.high = std::max(occupied.high, edge(static_cast<double>(peak + 2)));
  }
  return occupied.width() > 0 ? occupied : band;
}

std::vector<double> noise_shelves(const Density& density) {
  constexpr double kLowEnd = 0.06;
  constexpr double kLeastShelfShare = 0.11;
  constexpr double kShelfSpread = 2.5;
  constexpr double kShelfGap = 3;
  const std::size_t width = std::clamp<std::size_t>(whole(400 / density.averages), 1, density.bins.size() / 16 + 1);
  Wave sorted = moving_mean(density.bins, width);
  std::sort(sorted.begin(), sorted.end());
  const auto end_of = [&](double level) { return std::upper_bound(sorted.begin(), sorted.end(), level); };
  // The median of the bins that scatter about a level, found from below.
  const double scatter = chance_level(density.averages * std::max(static_cast<double>(width) / 2, 1.0), 3);
  const auto settled = [&](Wave::iterator from, double level) {
    for (int round = 0; round < 4; ++round) level = *(from + (end_of(level * scatter) - from) / 2);
    return level;
  };

  const double low_end = sorted[whole(kLowEnd * length_of(sorted))];
  std::vector<double> shelves{std::max(low_end, settled(sorted.begin(), low_end))};
  for (auto at = end_of(shelves.back() * kShelfGap); at != sorted.end();) {
    const auto end = end_of(*at * kShelfSpread);
    if (static_cast<double>(end - at) < kLeastShelfShare * length_of(sorted)) {
      ++at;
      continue;
    }
    const auto top = end_of(*at * kShelfSpread * 1.6);
    shelves.push_back(*(at + (top - at) / 2));
    at = end_of(shelves.back() * kShelfGap);
  }
  return shelves;
}

}  // namespace warpglass::scan
