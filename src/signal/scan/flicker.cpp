#include "signal/scan/flicker.hpp"

#include <algorithm>
#include <cmath>

#include "signal/scan/channel.hpp"

namespace warpglass::scan {
namespace {

constexpr std::size_t kMostFlickerSamples = 1 << 18;
// In cycles over all the samples. Each group has the median of its bins, which a carrier's line does not move.
constexpr double kSlowCycles = 16;
constexpr double kMiddleCycles = 128;
constexpr double kFastCycles = 1024;
// From each group to the next, 1/f falls by 8.
constexpr double kLeastFall = 2;
constexpr double kMostOctaveGain = 6;
// Of the power at 0 Hz: that around a find over white noise's, and that within it over that around it.
constexpr double kLeastWander = 8;
constexpr double kMostSwell = 30;

// Under Hann's window and less the mean, with each frequency and its negative together.
class FoldedSpectrum {
 public:
  explicit FoldedSpectrum(IqView samples) : count_(length_of(samples)) {
    std::complex<double> sum;
    for (const Complex sample : samples) sum += sample;
    const Complex middle{sum / count_};
    Iq windowed(samples.size());
    for (std::size_t at = 0; at < samples.size(); ++at) {
      const double sine = std::sin(kTurn / 2 * static_cast<double>(at) / count_);
      windowed[at] = (samples[at] - middle) * static_cast<float>(sine * sine / std::sqrt(0.375 * count_));
    }
    const Wave power = powers(padded_transform(windowed, 0));
    for (std::size_t bin = 1; 2 * bin < power.size(); ++bin)
      bins_.push_back((power[bin] + power[power.size() - bin]) / 2);
  }

  // Cut to the spectrum, but never empty.
  WaveView between(double cycles, double more_cycles) const {
    const auto bin = [&](double at) { return std::min(whole(2 * at / count_ * length_of(bins_)), bins_.size() - 1); };
    return WaveView{bins_}.subspan(bin(cycles), bin(more_cycles) - bin(cycles) + 1);
  }

  double median(double cycles, double more_cycles) const {
    const WaveView part = between(cycles, more_cycles);
    return quantile({part.begin(), part.end()}, 0.5);
  }

 private:
  double count_;
  Wave bins_;
};

// Flicker's power only falls with frequency, and no octave of it has much more than the lowest.
bool falls_like_flicker(IqView samples, const Band& band, double noise) {
  if (length_of(samples) < 2 * kMiddleCycles) return false;
  samples = middle_of(samples, kMostFlickerSamples);
  const FoldedSpectrum spectrum{samples};
  const double slow = spectrum.median(0, kSlowCycles);
  const double middle = spectrum.median(kSlowCycles, kMiddleCycles);
  const bool has_fast = length_of(samples) > kFastCycles;
  if (slow < kLeastFall * middle || (has_fast && middle < kLeastFall * spectrum.median(kMiddleCycles, kFastCycles)))
    return false;

  // Under 1/f, density times frequency is the same everywhere.
  const double level = std::max(slow * kSlowCycles, middle * (kSlowCycles + kMiddleCycles)) / 2;
  const double highest = std::min(std::max(-band.low, band.high), 0.5) * length_of(samples);
  for (std::size_t octave = whole(kSlowCycles); static_cast<double>(octave) < highest; octave *= 2) {
    const auto cycles = static_cast<double>(octave);
    if ((mean(spectrum.between(cycles, 2 * cycles)) - noise) * 1.5 * cycles > kMostOctaveGain * level) return false;
  }
  return true;
}

// A short piece of a slow wander is steady, but the wander goes on around it.
bool is_swell_of_wander(const Find& find, IqView block) {
  const std::size_t window = std::max<std::size_t>(find.stretch.size() / 4, 1);
  if (block.size() < find.stretch.size() + 4 * window) return false;
  Wave slow = powers(moving_mean(block, window));
  const double within = mean(WaveView{slow}.subspan(find.stretch.first, find.stretch.size()));
  slow.erase(slow.begin() + static_cast<std::ptrdiff_t>(find.stretch.first),
             slow.begin() + static_cast<std::ptrdiff_t>(find.stretch.end));
  const double around = quantile(std::move(slow), 0.5);
  return around * static_cast<double>(window) > kLeastWander * find.noise && within < kMostSwell * around &&
         2 * within > find.power;
}

}  // namespace

bool is_flicker(const Find& find, IqView block) {
  const Band band = find.band.nearest_to({});
  if (std::abs(band.center()) > band.width()) return false;
  const IqView samples = find.stretch.of(block);
  if (!find.verdict.symbol_rate)
    return falls_like_flicker(samples, band, find.noise) ||
           (find.is(Modulation::cw) && is_swell_of_wander(find, block));
  // The spectrum of a few symbols falls too, but that of many is flat over the lowest cycles.
  const bool has_many_symbols = *find.verdict.symbol_rate * length_of(samples) > 4 * kMiddleCycles;
  return is_psk_or_qam(find.verdict.modulation) && has_many_symbols && falls_like_flicker(samples, band, find.noise);
}

}  // namespace warpglass::scan
