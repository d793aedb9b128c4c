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

}  // namespace

bool is_flicker(IqView samples, const Band& band, double noise) {
  if (std::abs(band.center()) > band.width() || length_of(samples) < 2 * kMiddleCycles) return false;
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

}  // namespace warpglass::scan
