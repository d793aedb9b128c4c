#include <cmath>
#include <tuple>

#include "signal/scan/search.hpp"

namespace warpglass::scan {
namespace {

double duration_of(const Find& find) { return static_cast<double>(find.stretch.size()); }

bool share_a_rate(const Find& a, const Find& b, double tolerance) {
  return a.verdict.symbol_rate && b.verdict.symbol_rate &&
         std::abs(*a.verdict.symbol_rate / *b.verdict.symbol_rate - 1) < tolerance;
}

// A named class beats none. Then the account that explains more, where one from a quiet background counts for more.
auto rank_of(const Find& find) {
  const bool is_named = !find.is(Modulation::unknown);

  const double weight = (find.origin == Origin::steady ? 1 : 1.5) * (find.verdict.symbol_rate ? 1.5 : 1) *
                        (0.1 + find.verdict.confidence);
  return std::tuple{is_named, find.origin == Origin::quieting, weight * find.energy()};
}

bool is_same_burst(const Find& a, const Find& b) {
  const auto together = static_cast<double>(a.stretch.overlap(b.stretch));
  if (together < 0.5 * std::min(duration_of(a), duration_of(b))) return false;
  const Find& narrow = a.band.width() < b.band.width() ? a : b;
  const Find& wide = &narrow == &a ? b : a;
  if (wide.band.overlap(narrow.band) < 0.5 * narrow.band.width()) return false;
  // A carrier that goes on through a short wide burst is a signal of its own.
  return wide.band.width() < 8 * narrow.band.width() || duration_of(narrow) < 2 * duration_of(wide) ||
         narrow.verdict.symbol_rate.has_value();
}

// Sidelobes, harmonics, a mixer's image and the clicks of keying come and go with what makes them.
bool is_shadow_of(const Find& weak, const Find& strong) {
  if (share_a_rate(weak, strong, 0.002) && weak.power < 0.01 * strong.power && weak.stretch.overlap(strong.stretch) > 0)
    return true;
  if (static_cast<double>(weak.stretch.overlap(strong.stretch)) < 0.5 * duration_of(weak)) return false;
  if (weak.energy() > 0.15 * strong.energy()) return false;
  if (weak.is(Modulation::unknown) || share_a_rate(weak, strong, 0.01)) return true;
  const bool is_simultaneous = duration_of(weak) > 0.8 * duration_of(strong);
  const bool is_near = strong.band.widened(4).overlap(weak.band) > 0;
  const bool is_sure = weak.verdict.symbol_rate && weak.verdict.confidence > 0.9 && !weak.is(Modulation::ask);
  return !is_sure && weak.power < 0.02 * strong.power &&
         (is_near || (is_simultaneous && strong.origin != Origin::steady));
}

// A fade, or the step from a preamble to the data, cuts a burst where it does not stop.
bool goes_on_in(const Find& first, const Find& next) {
  const double gap = static_cast<double>(next.stretch.first) - static_cast<double>(first.stretch.end);
  if (gap * std::min(first.band.width(), next.band.width()) > 4 || first.band.overlap(next.band) <= 0) return false;
  if (first.verdict.modulation == next.verdict.modulation && share_a_rate(first, next, 0.005)) return true;
  const Find& minor = first.energy() < next.energy() ? first : next;
  const Find& major = &minor == &first ? next : first;
  return !minor.verdict.symbol_rate && !major.is(Modulation::unknown) && duration_of(minor) < duration_of(major);
}

// Audio that holds PSK is not an FM receiver's, and its quiet stretches are no packets.
bool is_within_psk(const Find& find, const Find& other) {
  if (find.origin != Origin::quieting || !is_psk_or_qam(other.verdict.modulation) || other.verdict.confidence < 0.9)
    return false;
  const auto together = static_cast<double>(find.stretch.overlap(other.stretch));
  return together >
         0.7 * (other.is(Modulation::bpsk) ? std::min(duration_of(find), duration_of(other)) : duration_of(other));
}

// An acknowledgement is too short to show its class, but fills the very band of the packets around it.
void name_by_likeness(Find& find, const std::vector<Find>& all) {
  if (!find.is(Modulation::unknown) || duration_of(find) * find.band.width() > 1000) return;
  const auto like = std::find_if(all.begin(), all.end(), [&](const Find& other) {
    return other.verdict.confidence > 0.9 &&
           find.band.overlap(other.band) > 0.9 * std::max(find.band.width(), other.band.width());
  });
  if (like == all.end()) return;
  find.verdict = like->verdict;
  find.verdict.confidence = 0.5;
}

}  // namespace

std::vector<Find> reconciled(std::vector<Find> finds) {
  const std::vector<Find> all = finds;
  std::erase_if(finds, [&](const Find& find) {
    return std::any_of(all.begin(), all.end(), [&](const Find& other) { return is_within_psk(find, other); });
  });
  std::stable_sort(finds.begin(), finds.end(), [](const Find& a, const Find& b) { return rank_of(a) > rank_of(b); });
  std::vector<Find> distinct;
  for (const Find& find : finds) {
    if (std::none_of(distinct.begin(), distinct.end(), [&](const Find& kept) { return is_same_burst(find, kept); }))
      distinct.push_back(find);
  }
  std::stable_sort(distinct.begin(), distinct.end(),
                   [](const Find& a, const Find& b) { return a.stretch.first < b.stretch.first; });

  std::vector<Find> bursts;
  for (const Find& find : distinct) {
    if (std::any_of(distinct.begin(), distinct.end(), [&](const Find& other) { return is_shadow_of(find, other); }))
      continue;
    const auto begun =
        std::find_if(bursts.rbegin(), bursts.rend(), [&](const Find& earlier) { return goes_on_in(earlier, find); });
    if (begun == bursts.rend()) {
      bursts.push_back(find);
      continue;
    }
    const Stretch both{begun->stretch.first, std::max(begun->stretch.end, find.stretch.end)};
    if (find.energy() > begun->energy()) *begun = find;
    begun->stretch = both;
  }
  for (Find& burst : bursts) name_by_likeness(burst, distinct);
  return bursts;
}

}  // namespace warpglass::scan
