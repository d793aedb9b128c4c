#include "signal/scan/search.hpp"

#include <cmath>

#include "signal/scan/activity.hpp"
#include "signal/scan/flicker.hpp"

namespace warpglass::scan {
namespace {

constexpr std::size_t kShortestBlock = 64;
constexpr std::size_t kMostBands = 48;
constexpr double kFaintestPart = 1e-3;  // of the strongest band's power, for a band to be part of the same signal
// A steady line with less than this share of all the noise's power is taken for one of the receiver's own.
constexpr double kFaintestSteadyLine = 0.1;
constexpr double kLongestClick = 48;  // in independent samples
constexpr int kSearchRounds = 3;

using Finds = std::vector<Find>;

void append(Finds& finds, const Finds& more) { finds.insert(finds.end(), more.begin(), more.end()); }

const Find* main_of(const Finds& finds) {
  const auto main = std::max_element(finds.begin(), finds.end(),
                                     [](const Find& a, const Find& b) { return a.energy() < b.energy(); });
  return main == finds.end() ? nullptr : &*main;
}

// The tones of wide FSK and the lines of AM or FM are bands apart. Together they have a steady envelope or mirror each
// other, which signals that only share the air do not.
bool is_one_signal(const Find* together, const Find* alone) {
  if (!together || together->verdict.confidence < 0.3) return false;
  if (together->is(Modulation::am))
    return !alone || !alone->is(Modulation::am) || together->band.width() < 20 * alone->band.width();
  if (together->is(Modulation::ask)) return !alone || !alone->is(Modulation::ask);
  if (!together->is(Modulation::fsk) && !together->is(Modulation::fm)) return false;
  const bool is_whole_alone = alone && (alone->is(Modulation::fsk) || alone->is(Modulation::fm));
  return !is_whole_alone || together->verdict.unevenness < alone->verdict.unevenness - 0.02;
}

Finds search_bands(const Block& block, const Stretch& stretch, std::vector<FoundBand> bands, const Density& noise) {
  if (bands.empty()) return {};
  Band all = bands[0].band;
  for (const FoundBand& found : bands) {
    if (found.power >= kFaintestPart * bands[0].power) all = all.joined(found.band);
  }
  bands.resize(std::min(bands.size(), kMostBands));

  Finds finds = search_band(block, stretch, bands[0].band, noise);
  Band done = bands[0].band;
  const Find* alone = main_of(finds);
  const bool is_complete = alone && (is_psk_or_qam(alone->verdict.modulation) || alone->is(Modulation::ofdm));
  if (all.width() > done.width() && !is_complete) {
    if (Finds together = search_band(block, stretch, all, noise); is_one_signal(main_of(together), alone)) {
      finds = std::move(together);
      done = all;
    }
  }
  for (const FoundBand& found : bands) {
    if (found.band.overlap(done) <= 0) append(finds, search_band(block, stretch, found.band, noise));
  }
  return finds;
}

// Busy stretches, joined across gaps as long as those within a message can be, with some quiet on either side.
std::vector<Stretch> scenes_of(const std::vector<Stretch>& busy, const Block& block) {
  std::vector<Stretch> scenes = busy;
  for (const std::size_t bridged : {0, 4}) {
    std::vector<Stretch> joined;
    std::size_t last_size = 0;
    for (const Stretch& next : scenes) {
      if (joined.empty() || next.first > joined.back().end + bridged * std::max(last_size, next.size()))
        joined.push_back(next);
      joined.back().end = std::max(joined.back().end, next.end);
      last_size = next.size();
    }
    scenes = std::move(joined);
  }
  for (Stretch& scene : scenes) {
    scene.first -= std::min(scene.first, block.fft_size);
    scene.end = std::min(scene.end + block.fft_size, block.samples.size());
  }
  return scenes;
}

// A strong wide burst hides weak narrow ones in its scene, so what the finds leave unexplained is searched again.
Finds transient_finds(const Block& block, const Activity& activity) {
  Finds all;
  std::vector<Stretch> busy = activity.busy;
  for (int round = 0; round < kSearchRounds; ++round) {
    std::vector<Stretch> explained;
    for (const Stretch& scene : scenes_of(busy, block)) {
      const Density density = density_of(scene.of(block.samples), block.is_real, block.fft_size);
      const Finds finds = search_bands(block, scene, find_bands(density, activity.floor), activity.floor);
      if (finds.empty()) explained.push_back(scene);
      for (const Find& find : finds) explained.push_back(find.stretch);
      append(all, finds);
    }
    std::erase_if(busy, [&](const Stretch& tile) {
      const Stretch near{tile.first - std::min(tile.first, block.fft_size), tile.end + block.fft_size};
      return std::any_of(explained.begin(), explained.end(),
                         [&](const Stretch& known) { return known.overlap(near) > 0; });
    });
  }
  for (Find& find : all) find.origin = Origin::transient;
  // Noise that rises for good, or in audio at all, is the receiver's gain or its squelch.
  std::erase_if(all, [&](const Find& find) {
    const bool is_open_ended =
        find.stretch.first < block.fft_size || find.stretch.end + block.fft_size > block.samples.size();
    const double rise = 1 + find.power / (find.noise * find.band.width());
    const double independent = std::max(static_cast<double>(find.stretch.size()) * find.band.width() / 2, 1.0);
    const bool is_crackle = find.verdict.is_noise_like && independent < 20 * kLongestClick && rise < 5;
    const bool is_click = find.is(Modulation::unknown) && (independent < kLongestClick || is_crackle);
    return is_click || (find.verdict.is_noise_like && (block.is_real || is_open_ended)) ||
           rise < chance_level(independent, 7);
  });
  return all;
}

// Without a quiet time to compare with, only structure tells a signal from a hump in the noise.
Finds finds_above(const Block& block, const Density& floor, double shelf) {
  Density noise = floor.flat(shelf);
  noise.averages = HUGE_VAL;
  const double faintest = kFaintestSteadyLine * quantile(floor.bins, 0.5) * floor.everything().width();
  std::vector<FoundBand> bands = find_bands(floor, noise);
  const auto is_spur = [&](const FoundBand& found) {
    return found.power < faintest && found.band.width() < 8 * floor.step();
  };
  // Beside something stronger, faint lines may be its sidebands.
  if (std::all_of(bands.begin(), bands.end(), is_spur)) return {};

  Finds finds = search_bands(block, {0, block.samples.size()}, std::move(bands), noise);
  std::erase_if(finds, [&](const Find& find) {
    const bool is_offset =
        std::abs(find.verdict.carrier.value_or(1)) * length_of(block.samples) < 1 && find.is(Modulation::cw);
    const bool is_faint = find.power < faintest && find.band.width() < 8 * floor.step() && !find.verdict.symbol_rate;
    const bool is_brief = 2 * find.stretch.size() < block.samples.size() && !find.verdict.symbol_rate &&
                          static_cast<double>(find.stretch.size()) * find.band.width() < 4 * kLongestClick;
    return find.verdict.is_noise_like || is_offset || is_faint || is_brief;
  });
  return finds;
}

// A hump may be a signal, or a pass band's noise with signals on it. The higher account stands if it has a clock.
Finds steady_finds(const Block& block, const Density& floor) {
  Finds finds;
  for (const double shelf : noise_shelves(floor)) {
    const Finds higher = finds_above(block, floor, shelf);
    const auto is_on_a_pedestal = [&](const Find& low) {
      return std::any_of(higher.begin(), higher.end(), [&](const Find& high) {
        const bool is_surer = low.is(Modulation::unknown) || low.is(Modulation::cw) ||
                              (high.verdict.symbol_rate && high.verdict.confidence >= low.verdict.confidence - 0.05 &&
                               high.power > 3 * high.noise * high.band.width());
        return is_surer && high.band.overlap(low.band) > 0 && high.stretch.overlap(low.stretch) > 0;
      });
    };
    std::erase_if(finds, is_on_a_pedestal);
    const Finds lower = finds;
    for (const Find& high : higher) {
      const auto covers = [&](const Find& low) {
        return high.band.overlap(low.band) > 0 && high.stretch.overlap(low.stretch) > 0;
      };
      if (std::none_of(lower.begin(), lower.end(), covers)) finds.push_back(high);
    }
  }
  return finds;
}

// An FM receiver hisses until a carrier comes, so in its audio a packet is quieter than the noise around it. That shows
// best in the treble, above the data.
Finds quieting_finds(const Block& block) {
  const Density density = density_of(block.samples, true, block.fft_size);
  const Density silence = density.flat(0);
  const Band heard = occupied_band(density, silence, density.everything(), 0.998, Carrier::counted);
  const Band treble{std::min(occupied_band(density, silence, heard, 0.8, Carrier::counted).high, 0.75 * heard.high),
                    heard.high};
  Finds finds;
  for (const Level& level : joined_within(find_levels(block.samples, {0, block.samples.size()}, treble), 2)) {
    if (static_cast<double>(level.stretch.size()) * heard.width() < 64) continue;
    const IqView samples = level.stretch.of(block.samples);
    const Density own = density_of(samples, true, block.fft_size);
    // The hiss under the data cannot be seen, and is put at what is left in the treble.
    const Density noise = density.flat(std::min(own.mean_in(treble), own.mean_in(heard) / 4));
    auto find = measure(block, level.stretch, heard, noise);
    if (!find || !find->is(Modulation::fsk)) continue;
    find->origin = Origin::quieting;
    finds.push_back(*find);
  }
  return finds;
}

}  // namespace

std::vector<Find> search_block(std::span<Complex> samples, bool is_real) {
  if (samples.size() < kShortestBlock) return {};
  float largest = 0;
  for (const Complex sample : samples)
    largest = std::max(largest, std::max(std::abs(sample.real()), std::abs(sample.imag())));
  if (largest < std::numeric_limits<float>::min()) return {};
  // Eighth powers must stay within a float, whatever the file's unit is.
  const float gain = 1 / largest;
  for (Complex& sample : samples) sample *= gain;
  const Complex offset = receiver_offset(samples);
  for (Complex& sample : samples) sample -= offset;
  if (mean_power(samples) < 1e-12) return {};

  const Activity activity = find_activity(samples, is_real);
  const Block block{samples, is_real, offset, activity.fft_size};
  Finds finds = transient_finds(block, activity);
  append(finds, steady_finds(block, activity.floor));
  if (is_real) append(finds, quieting_finds(block));
  // An FM receiver's hiss is not Gaussian, so in audio only a class or a clock shows a signal.
  std::erase_if(finds,
                [&](const Find& find) { return is_real && find.is(Modulation::unknown) && !find.verdict.symbol_rate; });
  std::erase_if(finds, [&](const Find& find) { return is_flicker(find, block.samples); });
  return reconciled(std::move(finds));
}

}  // namespace warpglass::scan
