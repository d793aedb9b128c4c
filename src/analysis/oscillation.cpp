#include "analysis/oscillation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "analysis/even_series.hpp"
#include "analysis/median.hpp"
#include "model/sensor_table.hpp"
#include "signal/spectrum.hpp"

namespace warpglass {
namespace {

constexpr Duration kLongestWatched = std::chrono::minutes{20};
constexpr std::size_t kMostPowerPoints = 1 << 16;
constexpr std::size_t kFewestPowerPoints = 32;
constexpr double kFewestCycles = 6;
constexpr double kHighestFrequency = 0.4;  // of the rate of the readings
constexpr double kLeastRepetition = 0.5;
constexpr double kMostBridgedShare = 0.2;

// How like itself the series is after a lag, from -1 to 1.
double likeness_after(const std::vector<float>& centred, std::size_t lag) {
  const auto shift = static_cast<std::ptrdiff_t>(lag);
  const double together = std::inner_product(centred.begin() + shift, centred.end(), centred.begin(), 0.0);
  const double power = std::inner_product(centred.begin(), centred.end(), centred.begin(), 0.0);
  return power > 0 ? together / power * static_cast<double>(centred.size()) / static_cast<double>(centred.size() - lag)
                   : 0;
}

// In cycles for each step. Short lulls make harmonics that are as high as the first, so it is the lowest high peak.
std::optional<double> main_frequency(const std::vector<float>& centred) {
  const auto spectrum =
      dsp::welch(std::span<const float>{centred},
                 {{.length = centred.size(), .fft_size = std::bit_ceil(8 * centred.size()), .one_sided = true}},
                 {.device = dsp::Device::cpu, .threads = 1});
  if (!spectrum) return std::nullopt;
  const auto bin_of = [&](double frequency) {
    return spectrum->power.begin() + std::lround(frequency / spectrum->frequency_hz.step);
  };
  const auto first = bin_of((kFewestCycles - 0.5) / static_cast<double>(centred.size()));
  const auto end = bin_of(kHighestFrequency);
  const float top = *std::max_element(first, end);
  const auto rise = std::find_if(first, end, [&](float power) { return power >= top / 2; });
  // Steps of uneven length split a peak, so the top is looked for well beyond its foot.
  const auto peak = std::max_element(rise, std::min(rise + (rise - spectrum->power.begin()) / 3 + 1, end));
  if (peak == first) return std::nullopt;
  return spectrum->frequency_hz[peak - spectrum->power.begin()];
}

std::optional<Oscillation> oscillation_of(const EvenSeries& series) {
  const std::vector<double>& values = series.values;
  if (values.size() < kFewestPowerPoints || series.bridged_share > kMostBridgedShare) return std::nullopt;
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  std::vector<float> centred(values.size());
  std::transform(values.begin(), values.end(), centred.begin(),
                 [&](double value) { return static_cast<float>(value - mean); });
  const auto frequency = main_frequency(centred);
  if (!frequency) return std::nullopt;

  // A drift is like itself at any lag. An oscillation is so after a period, and unlike itself after half of one.
  const auto period = static_cast<std::size_t>(std::lround(1 / *frequency));
  const double repetition = likeness_after(centred, period);
  if (repetition < kLeastRepetition || repetition - likeness_after(centred, period / 2) < kLeastRepetition)
    return std::nullopt;

  std::vector<double> lows;
  std::vector<double> highs;
  for (std::size_t first = 0; first + period <= values.size(); first += period) {
    std::vector<double> cycle{values.data() + first, values.data() + first + period};
    std::sort(cycle.begin(), cycle.end());
    // The very ends of many readings are their noise.
    lows.push_back(cycle[period / 32]);
    highs.push_back(cycle[period - 1 - period / 32]);
  }
  const Time middle = series.start + series.step * (std::ssize(values) / 2);
  const Duration reach = series.step * static_cast<std::int64_t>(2 * period);
  return Oscillation{.frequency_hz = *frequency / seconds(series.step),
                     .low = median_of(lows),
                     .high = median_of(highs),
                     .cycles = *frequency * static_cast<double>(values.size()),
                     .example = {middle - reach, middle + reach}};
}

}  // namespace

Result<std::optional<Oscillation>> find_power_oscillation(const Reader& reader, DeviceId device, TimeRange range) {
  const Catalog& catalog = reader.catalog();
  if (range.length() > kLongestWatched) range.start = range.end - kLongestWatched;
  for (const Series& series : catalog.series) {
    if (sensor_named(series.name) != Sensor::power || !is_set(series.source) ||
        catalog.sources[series.source].device != device)
      continue;
    const auto even = even_series(reader, catalog.series.id_of(series), range, kMostPowerPoints);
    if (!even) return even.error();
    if (!even->values.empty()) return oscillation_of(*even);
  }
  return std::optional<Oscillation>{};
}

}  // namespace warpglass
