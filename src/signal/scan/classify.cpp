#include "signal/scan/classify.hpp"

#include <cmath>

#include "signal/scan/keying.hpp"
#include "signal/scan/linear.hpp"
#include "signal/scan/lines.hpp"
#include "signal/scan/ofdm.hpp"

namespace warpglass::scan {
namespace {

constexpr double kSureDeviations = 5;
constexpr double kLeastCarrierShare = 0.2;
constexpr double kFaintestModulation = 0.003;  // of the carrier's power; real oscillators have as much
constexpr double kLeastConstellationEvidence = 4;
// A receiver that clips leaves four fifths of a carrier in its line, and harmonics that can pass for keying.
constexpr double kClippedCarrierShare = 0.72;
constexpr double kLeastRealness = 0.8;
constexpr double kLeastFskIndex = 0.2;
// Envelope kurtosis. Filtered PSK starts near 1.15, and the tones of real FSK are not equally strong.
constexpr double kMostForFm = 1.16;
constexpr double kMostForFsk = 1.45;
constexpr double kLeastForOfdm = 1.4;
constexpr double kMostForSymbols = 2.3;
// With less of the power than this in the signal, a small error in the noise hides what its envelope is like.
constexpr double kLeastShareForEnvelope = 0.72;
constexpr double kLeastConfidence = 0.25;

// The tests, each of which gives a verdict or passes. They run from the most particular to the least.
class Classifier {
 public:
  explicit Classifier(const Views& views)
      : views_(views),
        core_(views.core),
        power_(mean_power(core_.samples)),
        noise_(std::min(views.noise * core_.width * core_.rate, 0.9 * power_)),
        level_(levelled(core_.samples, whole(512 / core_.width))),
        raw_kurtosis_(envelope_kurtosis(level_)) {}

  Verdict verdict() {
    Verdict result;
    for (const auto test :
         {&Classifier::on_off_keyed, &Classifier::on_a_carrier, &Classifier::linear, &Classifier::frequency_keyed,
          &Classifier::multicarrier, &Classifier::analogue, &Classifier::unknown}) {
      if (const auto found = (this->*test)()) {
        result = *found;
        break;
      }
    }
    result.unevenness = unevenness();
    return result;
  }

 private:
  double signal_share() const { return 1 - noise_ / power_; }
  double unevenness() const { return 2 + (raw_kurtosis_ - 2) / (signal_share() * signal_share()); }
  // How far the envelope is steadier than that of Gaussian noise, in standard deviations.
  double steadiness() const { return (2 - raw_kurtosis_) * std::sqrt(core_.independent()) / 2.5; }
  // For a class that is named by finding no clock: noise, or a short look, can hide one.
  double analogue_confidence() const {
    const double snr_db = 10 * std::log10(signal_share() / std::max(1 - signal_share(), 1e-6));
    return 0.95 * logistic((snr_db - 2) / 2) * logistic(std::log2(core_.independent() / 100) * 1.5);
  }

  // The sidebands of a weak carrier may lie under the noise.
  double bare_carrier_trust(double carrier_power) const {
    constexpr double kShowsSidebands = 120;
    const double strength = carrier_power / views_.noise * std::sqrt(length_of(core_.samples) / core_.rate);
    return 0.5 + 0.5 * logistic(2 * std::log2(strength / kShowsSidebands));
  }

  // Noise moves the crossings of a tone enough to pass for symbols that mostly alternate.
  static bool is_one_tone(WaveView wave, double rate) {
    const Wave slow = moving_mean(wave, whole(0.5 / rate));
    const std::vector<Line> lines = find_lines(slow, 0.48 * rate, 0.52 * rate, 1);
    return !lines.empty() && 2 * lines[0].power > 0.6 * variance(slow);
  }

  static Verdict keyed(Modulation modulation, const Keying& keying, const Channel& channel) {
    return {modulation, keying.certainty, keying.rate * channel.rate};
  }

  // By the envelope alone, since cheap transmitters chirp, and start each pulse at any phase.
  std::optional<Verdict> on_off_keyed() {
    for (const Channel* channel : {&views_.wide, &core_}) {
      Wave envelope = powers(channel->samples);
      for (float& value : envelope) value = std::sqrt(value);
      const TwoLevels levels = two_levels(moving_mean(envelope, whole(1 / channel->width)));
      if (levels.fit < 0.78 || levels.low > 0.45 * levels.high || levels.high_share > 0.85) continue;
      if (keying_by_edges(envelope)) return keyed(Modulation::ask, *find_keying(envelope), *channel);
    }
    return std::nullopt;
  }

  // Noise is as strong along a carrier as across it, so what is more along it is amplitude modulation.
  std::optional<Verdict> on_a_carrier() {
    const Line line = highest_line(core_.samples);
    const double frequency = line.frequency;
    Iq turned = mixed_down(core_.samples, frequency);
    const Iq carrier = moving_mean(turned, whole(96 / core_.width));
    Wave along(turned.size());
    Wave across(turned.size());
    for (std::size_t at = 0; at < turned.size(); ++at) {
      const float size = std::abs(carrier[at]);
      const Complex sample = size > 0 ? turned[at] * std::conj(carrier[at]) / size : 0;
      along[at] = sample.real();
      across[at] = sample.imag();
    }
    carrier_share_ = mean_power(moving_mean(turned, whole(10 / core_.width))) / power_;
    const double carrier_power = mean(along) * mean(along);
    const bool stands_out = carrier_power * std::min(core_.independent(), 96.0) > 12 * (power_ - carrier_power);
    if (carrier_power < kLeastCarrierShare * (power_ - noise_) || !stands_out) return std::nullopt;

    // Flicker noise wanders about 0 Hz much as a carrier would, but holds no one line.
    const double cycles = std::abs(core_.source_frequency(frequency)) * length_of(turned) / core_.rate;
    if (cycles < 32 && line.power < 0.8 * carrier_power) return std::nullopt;

    const double more_along = variance(along) - variance(across);
    const double rest = variance(along) + variance(across);
    const double chance = kSureDeviations * rest / std::sqrt(0.7 * core_.independent());
    const double faint = kFaintestModulation * carrier_power;
    std::optional<Verdict> verdict;
    if (std::abs(more_along) < std::max(chance, faint) &&
        rest < std::min(2 * noise_ + 0.1 * carrier_power, 2 * carrier_power)) {
      verdict = {Modulation::cw, 0.95 * logistic(std::log2(carrier_power / std::max(rest, faint)))};
      verdict->trust = bare_carrier_trust(carrier_power);
    } else if (more_along > std::max(chance, faint) && variance(across) - noise_ / 2 < 0.35 * more_along) {
      const auto keying = find_keying(along);
      verdict = keying && !is_one_tone(along, keying->rate) ? keyed(Modulation::ask, *keying, core_)
                                                            : Verdict{Modulation::am, analogue_confidence()};
    }
    if (verdict) verdict->carrier = core_.source_frequency(frequency);
    return verdict;
  }

  Verdict linear_verdict() const {
    const ConstellationFit& fit = linear_->constellation;
    return {fit.modulation, fit.confidence, linear_->rate * core_.rate};
  }
  bool has_constellation() const {
    if (!linear_ || raw_kurtosis_ > kMostForSymbols) return false;
    const Modulation modulation = linear_->constellation.modulation;
    // Four levels on one axis also suit BPSK that fades, though far less well than they suit themselves.
    if (modulation == Modulation::ask &&
        linear_->constellation.evidence < 0.3 * length_of(linear_->constellation.symbols))
      return false;
    const bool has_levels =
        modulation == Modulation::ask || modulation == Modulation::qam16 || modulation == Modulation::qam64;
    return (!has_levels || unevenness() > kMostForFm) &&
           linear_->constellation.evidence > kLeastConstellationEvidence &&
           linear_->constellation.evidence + 3 * linear_->clock_evidence > 3 * kSureEvidence;
  }

  // FSK's phase can fall on a constellation too: one that turns with each symbol, or that the signal leaves in between.
  std::optional<Verdict> linear() {
    if (carrier_share_ > kClippedCarrierShare) return std::nullopt;
    linear_ = fit_linear(level_, views_.main_width);
    if (!has_constellation()) return std::nullopt;
    const ConstellationFit& fit = linear_->constellation;
    const bool turns = fit.symmetry == 4 && std::abs(fit.offset * fit.symmetry) > 0.35;
    if (fit.symmetry == 2 ? linear_->realness < kLeastRealness : turns && unevenness() < kMostForFm)
      return std::nullopt;
    // FSK of an index near 1 wanders about two points, which a doubtful fit takes for four or eight.
    constexpr double kSureFit = 0.98;
    constexpr double kSteadierThanPsk = 1.06;  // even square pulses dip once they are filtered
    const bool is_clean = signal_share() > kLeastShareForEnvelope;
    const bool is_doubtful =
        (is_clean ? unevenness() < kSteadierThanPsk || fit.confidence < kSureFit : fit.evidence < kSureEvidence) ||
        realness_of(fit.symbols, 128) > 0.5;
    if (fit.symmetry > 2 && is_doubtful && unevenness() < kMostForFsk && steadiness() >= 2) return std::nullopt;
    // With a code that keeps its tones in balance, such FSK also passes for BPSK at half its rate.
    if (fit.symmetry == 2 && fit.confidence < kSureFit) {
      const auto fsk = frequency_keyed();
      if (fsk && fsk->symbol_rate > 1.5 * linear_->rate * core_.rate) return fsk;
    }
    Verdict verdict = linear_verdict();
    if (!turns && fit.symmetry < 8) verdict.carrier = core_.source_frequency(linear_->carrier);
    return verdict;
  }

  std::optional<Verdict> frequency_keyed() {
    if (unevenness() > kMostForFsk || steadiness() < 2) return std::nullopt;
    // Weighted by the envelope, which keeps out the clicks of a plain discriminator.
    Wave frequency(level_.size());
    for (std::size_t at = 1; at < level_.size(); ++at) {
      const Complex step = level_[at] * std::conj(level_[at - 1]);
      frequency[at] = step.imag() / (std::abs(step) + 0.5F);
    }
    const auto keying = find_keying(frequency);
    // The waveform is near two thirds of the phase step, and a symbol moves the phase by pi times the index.
    if (keying && 1.5 * std::sqrt(variance(frequency)) / keying->rate > kLeastFskIndex * std::numbers::pi) {
      Verdict verdict = keyed(Modulation::fsk, *keying, core_);
      verdict.confidence *=
          logistic((kMostForFsk - unevenness()) * 12) * (carrier_share_ > kClippedCarrierShare ? 0.45 : 1);
      // The steps of PSK make a clock in the frequency too, and only the envelope tells the two apart.
      verdict.trust = 0.15 + 0.85 * logistic((signal_share() - kLeastShareForEnvelope) * 14);
      return verdict;
    }
    if (!has_constellation()) return std::nullopt;
    Verdict verdict = linear_verdict();
    if (linear_->constellation.symmetry == 2) verdict.modulation = Modulation::fsk;
    verdict.confidence *= 0.8;
    return verdict;
  }

  std::optional<Verdict> multicarrier() {
    const auto prefix =
        unevenness() > kLeastForOfdm && core_.independent() > 200 ? find_cyclic_prefix(core_) : std::nullopt;
    if (!prefix) return std::nullopt;
    const double evidence = prefix->clock_evidence + std::min(prefix->echo_evidence, kSureEvidence / 2);
    // Pulses that repeat have an echo too, and an envelope that is less even than any sum of carriers has.
    if (evidence < kSureEvidence || raw_kurtosis_ > 2.6) return std::nullopt;
    return Verdict{Modulation::ofdm, logistic((evidence - kSureEvidence) / 4 + 0.5), prefix->rate * core_.rate};
  }

  std::optional<Verdict> analogue() {
    const bool has_clock = linear_ && linear_->clock_evidence > kSureEvidence;
    if (unevenness() < kMostForFm && steadiness() > kSureDeviations)
      return Verdict{Modulation::fm, analogue_confidence() * (has_clock ? 0.8 : 1)};
    // Two sidebands that mirror each other, with no carrier between them.
    const bool is_real = core_.independent() > 256 &&
                         realness_of(level_, whole(256 / core_.width)) > std::max(0.8 * signal_share(), 0.45);
    if (is_real && !has_clock) return Verdict{Modulation::am, 0.7 * analogue_confidence()};
    return std::nullopt;
  }

  std::optional<Verdict> unknown() {
    Verdict verdict;
    // In a short burst, a preamble makes stronger lines than the clock does.
    if (linear_ && linear_->clock_evidence > kSureEvidence && core_.independent() > 1000)
      verdict.symbol_rate = linear_->rate * core_.rate;
    verdict.is_noise_like = !verdict.symbol_rate && steadiness() < kSureDeviations + 1;
    return verdict;
  }

  const Views& views_;
  const Channel& core_;
  double power_;
  double noise_;
  Iq level_;
  double raw_kurtosis_;
  double carrier_share_ = 0;  // of the power, close to the highest line
  std::optional<LinearFit> linear_;
};

}  // namespace

Verdict classify(const Views& views) {
  if (views.core.samples.size() < 32 || mean_power(views.core.samples) <= 0) return {.is_noise_like = true};
  Verdict verdict = Classifier{views}.verdict();
  if (verdict.confidence > 0 && verdict.confidence < kLeastConfidence && !verdict.symbol_rate)
    return {.is_noise_like = true};
  // No test here knows every signal that there is.
  verdict.confidence = std::min(verdict.confidence, 0.99);
  return verdict;
}

}  // namespace warpglass::scan
