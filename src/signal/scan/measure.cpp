#include "signal/scan/measure.hpp"

#include <cmath>

#include "signal/scan/keying.hpp"

namespace warpglass::scan {
namespace {

constexpr double kOversampling = 2.6;
constexpr double kMostWideSamples = 1 << 17;
constexpr double kMostCoreSamples = 1 << 16;
constexpr double kLeastIndependent = 48;
constexpr std::size_t kShortestBurst = 16;

// No band is narrower than its time can tell, nor, for real samples, reaches its own mirror image.
Band usable(const Band& band, IqView samples, bool is_real) {
  const double width = std::min(std::max(band.width(), kLeastIndependent / length_of(samples)), 1.0);
  const Band wide = band.widened(width / band.width());
  return is_real ? Band{std::clamp(wide.low, 0.0, 0.49), std::clamp(wide.high, 0.01 * width, 0.5)} : wide;
}

Channel limited_channel(IqView samples, const Band& band, double most) {
  return channel_of(middle_of(samples, whole(most / channel_rate(band, kOversampling))), band, kOversampling);
}

// What of `band` this stretch fills, which may be less than it or more.
std::optional<Band> own_band(const Density& density, const Density& noise, const Band& band) {
  std::optional<Band> own;
  double strongest = 0;
  for (const FoundBand& found : find_bands(density, noise)) {
    if (found.band.overlap(band) <= 0 || found.power < 1e-3 * strongest) continue;
    const Band near = found.band.nearest_to(band);
    own = own ? Band{std::min(own->low, near.low), std::max(own->high, near.high)} : near;
    strongest = std::max(strongest, found.power);
  }
  if (!own) return std::nullopt;
  // A neighbour that touches it is not part of it.
  const Band limit = band.widened(3);
  return Band{std::max(own->low, limit.low), std::min({own->high, limit.high, std::max(own->low, limit.low) + 1})};
}

// The spectrum of a narrow burst at a finer resolution than the block's.
struct Zoom {
  Channel channel;
  Density signal;
  Density noise;
  Band band;

  Zoom(IqView samples, const Band& source_band, const Density& source_noise)
      : channel(channel_of(samples, source_band, 1.3)),
        signal(density_of(channel.samples.size() >= kShortestBurst ? channel.samples : Iq(kShortestBurst), false, 512)),
        noise(signal),
        band{(source_band.low - channel.center) / channel.rate, (source_band.high - channel.center) / channel.rate} {
    for (std::ptrdiff_t bin = 0; bin < std::ssize(noise.bins); ++bin) {
      const float level = source_noise[source_noise.bin_at(channel.source_frequency(noise.frequency(bin)))];
      noise.bins[bin] = level * static_cast<float>(channel.rate);
    }
  }

  Band occupied(double share, Carrier carrier) const {
    const Band part = occupied_band(signal, noise, band, share, carrier);
    return {channel.source_frequency(part.low), channel.source_frequency(part.high)};
  }
};

// An FM receiver's audio: the data are the waveform itself. Hiss lies mostly above them, and hum and tuning error
// below.
std::optional<Verdict> as_demodulated(IqView samples, const Band& band) {
  const Channel channel = limited_channel(samples, {-band.high, band.high}, kMostWideSamples);
  Wave wave = real_parts(channel.samples);
  const Wave slow = moving_mean(wave, whole(400 / channel.width));
  for (std::size_t at = 0; at < wave.size(); ++at) wave[at] -= slow[at];
  const auto keying = find_keying(wave);
  if (!keying) return std::nullopt;
  // That they were sent as FSK is only the likeliest story.
  return Verdict{Modulation::fsk, 0.7 * keying->certainty, keying->rate * channel.rate};
}

bool is_sure_of_audio_carrier(const Verdict& verdict) {
  if (verdict.modulation == Modulation::fsk) return verdict.unevenness < 1.25;
  return verdict.modulation == Modulation::bpsk || verdict.modulation == Modulation::cw;
}

}  // namespace

std::optional<Find> measure(const Block& block, const Stretch& stretch, const Band& band, const Density& noise) {
  if (stretch.size() < kShortestBurst) return std::nullopt;
  IqView samples = stretch.of(block.samples);
  const Density density = density_of(samples, block.is_real, block.fft_size);
  const auto own = own_band(density, noise, band);
  if (!own || own->width() <= 0) return std::nullopt;
  const Band above_noise = usable(*own, samples, block.is_real);

  // What was taken for the receiver's offset may be the carrier of a signal that never stops, tuned exactly.
  Iq restored;
  const bool is_tuned = !block.is_real && std::abs(above_noise.center()) < 0.1 * above_noise.width();
  if (is_tuned && 10 * stretch.size() > 9 * block.samples.size() &&
      std::norm(block.offset) > 0.3 * density.power_in(above_noise)) {
    for (const Complex sample : middle_of(samples, whole(2 * kMostWideSamples)))
      restored.push_back(sample + block.offset);
    samples = restored;
  }

  const Zoom zoom{middle_of(samples, whole(kMostWideSamples / above_noise.width())), above_noise, noise};
  Find find{.stretch = stretch, .band = zoom.occupied(0.99, Carrier::counted)};
  find.noise = noise.mean_in(find.band);
  find.power = std::max(zoom.signal.power_in(zoom.band) - zoom.noise.power_in(zoom.band), 0.0);

  const Band main = zoom.occupied(0.9, Carrier::left_out);
  const Band wide = usable(zoom.occupied(0.995, Carrier::left_out).widened(1.1), samples, block.is_real);
  // Centred on the main part, since a matched filter will be.
  const double reach = std::min(0.8 * main.width(), std::max(wide.high - main.center(), main.center() - wide.low));
  const Band core = usable({main.center() - reach, main.center() + reach}, samples, block.is_real);
  // The ends ramp, and may hold a little of the quiet around them.
  samples = middle_of(samples, samples.size() - samples.size() / 50);
  Views views{.wide = limited_channel(samples, wide, kMostWideSamples),
              .core = limited_channel(samples, core, kMostCoreSamples),
              .noise = noise.mean_in(core)};
  views.main_width = std::min(main.width() / views.core.rate, views.core.width);
  find.verdict = classify(views);

  if (block.is_real && main.low < 0.3 * main.high && !is_sure_of_audio_carrier(find.verdict)) {
    if (find.is(Modulation::fm) || find.is(Modulation::am)) find.verdict = {.is_noise_like = true};
    if (const auto verdict = as_demodulated(samples, wide)) find.verdict = *verdict;
  }
  return find;
}

}  // namespace warpglass::scan
