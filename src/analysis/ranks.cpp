#include "analysis/ranks.hpp"

#include <cmath>

#include "analysis/kernels/distribution.hpp"
#include "analysis/median.hpp"
#include "base/numbers.hpp"

namespace warpglass {
namespace {

constexpr std::ptrdiff_t kMostShift = 32;  // in collectives, either way from where the clocks or the order say
constexpr std::ptrdiff_t kGuides = 6;      // the collectives that offsets are tried from
constexpr std::ptrdiff_t kCollectivesToCompare = 256;
constexpr double kTogetherNs = 20e3;
constexpr double kApartNs = 200e3;
constexpr double kApartOfLength = 0.1;
// Steps repeat, so an offset of a whole step fits nearly as well as the true one. The clocks then decide.
constexpr double kNearlyAsGood = 0.8;

// Times are doubles from the start of the steady part, so that no file's claims can overflow them.
struct Collective {
  double start = 0;
  double end = 0;

  double length() const { return end - start; }
};
using Collectives = std::vector<Collective>;  // in order of their end

Collectives in_order_of_end(const std::vector<TimeRange>& ranges, Time origin) {
  Collectives collectives;
  collectives.reserve(ranges.size());
  for (const TimeRange range : ranges) {
    collectives.push_back(
        {static_cast<double>((range.start - origin).count()), static_cast<double>((range.end - origin).count())});
  }
  std::sort(collectives.begin(), collectives.end(), [](Collective a, Collective b) { return a.end < b.end; });
  return collectives;
}

std::ptrdiff_t nearest_to(const Collectives& collectives, double end) {
  const auto after =
      std::partition_point(collectives.begin(), collectives.end() - 1, [&](Collective c) { return c.end < end; });
  const bool earlier_is_nearer = after != collectives.begin() && end - (after - 1)->end < after->end - end;
  return after - collectives.begin() - (earlier_is_nearer ? 1 : 0);
}

// What to add to the other rank's times for most of its collectives to end with the first rank's.
double best_offset(const Collectives& first, const Collectives& other) {
  const std::ptrdiff_t compared = std::min(std::ssize(first), kCollectivesToCompare);
  std::vector<std::pair<double, double>> fits;  // how well, and the offset
  for (std::ptrdiff_t guide = 0; guide < compared; guide += divided_up(compared, kGuides)) {
    for (const std::ptrdiff_t centre : {nearest_to(other, first[guide].end), guide}) {
      const std::ptrdiff_t last = std::min(centre + kMostShift, std::ssize(other) - 1);
      for (std::ptrdiff_t partner = std::max<std::ptrdiff_t>(centre - kMostShift, 0); partner <= last; ++partner) {
        auto& [fit, offset] = fits.emplace_back(0, first[guide].end - other[partner].end);
        for (const Collective own : std::span{first}.first(compared)) {
          fit += 1 / (1 + std::abs(other[nearest_to(other, own.end - offset)].end + offset - own.end) / kTogetherNs);
        }
      }
    }
  }
  const double best = std::max_element(fits.begin(), fits.end())->first;
  std::erase_if(fits, [&](const auto& fit) { return fit.first < kNearlyAsGood * best; });
  return std::min_element(fits.begin(), fits.end(),
                          [](const auto& a, const auto& b) { return std::abs(a.second) < std::abs(b.second); })
      ->second;
}

struct Member {
  RankFacts* facts = nullptr;
  Collectives collectives;
  double offset = 0;

  // Its part in one of the first rank's collectives, on that rank's clock.
  std::optional<Collective> part_in(Collective whole) const {
    const Collective own = collectives[nearest_to(collectives, whole.end - offset)];
    const double most_apart = std::max(kApartNs, kApartOfLength * std::max(own.length(), whole.length()));
    if (std::abs(own.end + offset - whole.end) > most_apart) return std::nullopt;
    return Collective{own.start + offset, own.end + offset};
  }
};

// Gives false for a rank that shares too few collectives with the first.
bool align(Member& member, const Collectives& first, bool is_other_host) {
  if (is_other_host) member.offset = best_offset(first, member.collectives);
  std::vector<double> differences;
  for (const Collective whole : first) {
    if (const auto part = member.part_in(whole)) differences.push_back(whole.end - part->end);
  }
  if (differences.size() < std::max<std::size_t>(2, std::min(first.size(), member.collectives.size()) / 4))
    return false;
  if (!is_other_host) return true;
  const double rest = median_of(differences);
  member.offset += rest;
  Distribution errors;
  for (const double difference : differences) errors.add(rounded_duration(std::abs(difference - rest)));
  member.facts->clock_offset = rounded_duration(member.offset);
  member.facts->clock_error = errors.quantile(0.9);
  return true;
}

// Gives false unless every rank took part.
bool judge_collective(const std::vector<Member>& members, Collective whole, Time origin) {
  std::vector<double> arrivals;
  for (const Member& member : members) {
    const auto part = member.part_in(whole);
    if (!part) return false;
    arrivals.push_back(part->start);
  }
  const auto last = std::max_element(arrivals.begin(), arrivals.end());
  for (std::size_t rank = 0; rank < members.size(); ++rank) {
    add_saturating(members[rank].facts->waited, rounded_duration(*last - arrivals[rank]));
  }
  const Member& late = members[last - arrivals.begin()];
  const Duration delay = rounded_duration(*last - median_of(arrivals));
  RankFacts& facts = *late.facts;
  ++facts.arrived_last;
  add_saturating(facts.held_up, delay);
  const Time arrived = origin + rounded_duration(*last - late.offset);
  if (!facts.worst_delay || delay > facts.worst_delay->length()) facts.worst_delay = {arrived - delay, arrived};
  return true;
}

void judge_collectives(const std::vector<Member>& members, Time origin, Ranks& ranks) {
  std::optional<double> start;
  for (const Collective whole : members[0].collectives) {
    if (!judge_collective(members, whole, origin)) continue;
    ++ranks.collectives;
    start = std::min(start.value_or(whole.start), whole.start);
    ranks.matched_span = rounded_duration(whole.end - *start);
  }
  for (const Member& member : members) member.facts->is_matched = ranks.collectives > 0;
}

}  // namespace

double hidden_share(const RankFacts& rank, const DeviceTotals& device) {
  return fraction(rank.communication - device.time.exposed_communication, rank.communication);
}

const RankFacts* Ranks::on(DeviceId device) const {
  const auto found = std::find_if(ranks.begin(), ranks.end(), [&](const RankFacts& r) { return r.device == device; });
  return found == ranks.end() ? nullptr : &*found;
}

void CollectiveFold::add(DeviceId device, const Span& kernel) {
  Tally& tally = tallies_[device];
  const Time from = std::max(kernel.start, tally.covered_until);
  tally.covered_until = std::max(from, kernel.end());
  tally.covered += tally.covered_until - from;
  if (kernel.start < from_ || tally.collectives.size() == kMostCollectives) return;
  tally.collectives.push_back({kernel.start, kernel.end()});
}

Ranks CollectiveFold::finish(const std::vector<DeviceTotals>& devices) const {
  Ranks result;
  result.ranks.reserve(devices.size());  // members point into it
  std::vector<Member> members;
  HostId first_host{};
  for (const DeviceTotals& device : devices) {
    const auto tally = tallies_.find(device.id);
    if (tally == tallies_.end()) continue;
    RankFacts& facts =
        result.ranks.emplace_back(RankFacts{.device = device.id, .communication = tally->second.covered});
    if (tally->second.collectives.empty()) continue;
    if (members.empty()) first_host = device.device.host;
    Member member{&facts, in_order_of_end(tally->second.collectives, from_)};
    if (members.empty() || align(member, members[0].collectives, device.device.host != first_host))
      members.push_back(std::move(member));
  }
  if (members.size() > 1) judge_collectives(members, from_, result);
  return result;
}

}  // namespace warpglass
