#include <cmath>

#include "signal/scan/search.hpp"

namespace warpglass::scan {
namespace {

constexpr double kSameBurstRatio = 3;   // of the power of two stretches that touch
constexpr double kDeepestBurst = 1e-3;  // of the strongest in the stretch
constexpr double kLongestPause = 20;    // in symbols, within one message
constexpr std::size_t kMostPieces = 4000;
constexpr double kFastKeying = 0.4;  // symbols for each sample
constexpr double kLongestPauseInPacket = 6;
constexpr std::size_t kShortestFastPacket = 100;
constexpr std::size_t kLongestFastPacket = 2000;
constexpr std::size_t kPacketsTried = 8;

using Pulses = std::span<const Level>;

Stretch extent_of(Pulses pulses) { return {pulses.front().stretch.first, pulses.back().stretch.end}; }

// Cuts at each gap that is longer than so many samples.
std::vector<Pulses> split_at_gaps(Pulses pulses, double longest) {
  std::vector<Pulses> parts;
  std::size_t first = 0;
  for (std::size_t next = 1; next <= pulses.size(); ++next) {
    if (next < pulses.size() &&
        static_cast<double>(pulses[next].stretch.first - pulses[next - 1].stretch.end) <= longest)
      continue;
    parts.push_back(pulses.subspan(first, next - first));
    first = next;
  }
  return parts;
}

class BandSearch {
 public:
  BandSearch(const Block& block, const Band& band, Density noise)
      : block_(block), band_(band), noise_(std::move(noise)) {}

  std::vector<Find> run(const Stretch& stretch) {
    const std::vector<Level> pulses = pulses_in(stretch);
    if (pulses.empty()) return {};
    // Weighted by energy, since ramps and clicks are many and short.
    double energy = 0;
    double length = 0;
    for (const Level& pulse : pulses) {
      energy += pulse.energy();
      length += pulse.energy() * static_cast<double>(pulse.stretch.size());
    }
    for (const Pulses train : split_at_gaps(pulses, kLongestPause * length / energy)) add_train(train);
    return std::move(finds_);
  }

 private:
  std::vector<Level> pulses_in(const Stretch& stretch) {
    std::vector<Level> levels = find_levels(block_.samples, stretch, band_);
    const double expected = noise_.mean_in(band_);
    double top = 0;
    double quietest = expected;
    for (const Level& level : levels) {
      top = std::max(top, level.density);
      if (static_cast<double>(level.stretch.size()) * band_.width() >= 48) quietest = std::min(quietest, level.density);
    }
    // Signals that fill the band and nearly all the time hide the noise from everything but their gaps.
    if (quietest < expected / 3) noise_ = noise_.flat(std::max(quietest, 1e-9 * top));
    const double floor = noise_.mean_in(band_);
    const double threshold = std::max(std::min(2.5 * floor, (floor + top) / 2), kDeepestBurst * top);
    if (levels.size() > 1) std::erase_if(levels, [&](const Level& level) { return level.density < threshold; });
    return joined_within(levels, kSameBurstRatio);
  }

  std::optional<Find> measured(const Stretch& stretch) const { return measure(block_, stretch, band_, noise_); }

  // Marks of a sample or two, as a transponder's are, blur into packets, which together can pass for slower marks.
  std::optional<Find> fast_packet_in(Pulses train) const {
    if (band_.width() < kFastKeying) return std::nullopt;
    std::vector<Pulses> packets = split_at_gaps(train, kLongestPauseInPacket / kFastKeying);
    std::erase_if(packets, [](Pulses packet) { return extent_of(packet).size() < kShortestFastPacket; });
    if (packets.size() < 2) return std::nullopt;
    const std::size_t stride = packets.size() / kPacketsTried + 1;
    for (std::size_t at = 0; at < packets.size(); at += stride) {
      if (extent_of(packets[at]).size() > kLongestFastPacket) continue;
      const auto find = measured(extent_of(packets[at]));
      if (find && find->is(Modulation::ask) && find->verdict.confidence > 0.9 &&
          find->verdict.symbol_rate > kFastKeying)
        return find;
    }
    return std::nullopt;
  }

  // Pulses that are modulated within are packets. Those that are not may be the marks of one message.
  void add_train(Pulses train) {
    if (const auto packet = fast_packet_in(train)) return add_messages(train, *packet, kLongestPauseInPacket);
    const Level& main = *std::max_element(train.begin(), train.end(),
                                          [](const Level& a, const Level& b) { return a.energy() < b.energy(); });
    const auto sample = measured(main.stretch);
    const bool are_packets =
        sample && sample->verdict.symbol_rate && !sample->is(Modulation::ask) && sample->verdict.confidence > 0.5;
    if (train.size() > 1 && !are_packets) {
      const auto whole_train = measured(extent_of(train));
      if (whole_train && whole_train->is(Modulation::ask)) return add_messages(train, *whole_train, kLongestPause);
      const bool is_unbroken = split_at_gaps(train, 0.02 * static_cast<double>(extent_of(train).size())).size() == 1;
      if (whole_train && is_unbroken && whole_train->verdict.confidence > 0.5) return finds_.push_back(*whole_train);
      if (split_at_longest_gaps(train)) return;
    }
    for (const Level& pulse : train.first(std::min(train.size(), kMostPieces))) {
      if (const auto find = &pulse == &main ? sample : measured(pulse.stretch)) finds_.push_back(*find);
    }
  }

  // The messages of different transmitters share no clock, and can only be read apart.
  bool split_at_longest_gaps(Pulses train) {
    std::size_t longest = 0;
    for (std::size_t at = 1; at < train.size(); ++at)
      longest = std::max(longest, train[at].stretch.first - train[at - 1].stretch.end);
    const auto parts = split_at_gaps(train, 0.5 * static_cast<double>(longest));
    if (parts.size() == 1 || 6 * parts.size() > train.size()) return false;
    for (const Pulses part : parts) add_train(part);
    return true;
  }

  void add_messages(Pulses train, const Find& all, double pause) {
    const auto messages = split_at_gaps(train, pause / *all.verdict.symbol_rate);
    if (messages.size() == 1 && all.stretch.size() == extent_of(train).size()) return finds_.push_back(all);
    for (const Pulses message : messages) {
      auto find = measured(extent_of(message));
      if (!find) continue;
      // One that is too short to tell is taken to be like the rest.
      if (!find->verdict.symbol_rate || find->verdict.confidence < 0.7) {
        find->verdict = all.verdict;
        find->verdict.confidence *= 0.7;
      }
      finds_.push_back(*find);
    }
  }

  const Block& block_;
  Band band_;
  Density noise_;
  std::vector<Find> finds_;
};

}  // namespace

std::vector<Find> search_band(const Block& block, const Stretch& stretch, const Band& band, const Density& noise) {
  return BandSearch{block, band, noise}.run(stretch);
}

}  // namespace warpglass::scan
