#include "analysis/ranks.hpp"

#include "analysis/kernels/distribution.hpp"
#include "analysis/median.hpp"
#include "base/numbers.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;
using Collectives = std::vector<TimeRange>;

constexpr std::ptrdiff_t kMostShift = 32;  // in collectives, either way from where the clocks say
constexpr std::ptrdiff_t kCollectivesToCompare = 512;
constexpr Duration kSurelyTogether = 50us;
// A shift that the clocks speak against must fit this much better.
constexpr int kBetterFit = 3;

// Collective `i` of the first rank is collective `i + shift` of another.
struct Match {
  std::ptrdiff_t shift = 0;
  Duration offset{};
  Duration error{};
};

Duration distance(Duration a, Duration b) {
  return rounded_duration(std::abs(static_cast<double>(a.count()) - static_cast<double>(b.count())));
}

std::optional<Match> match_at(const Collectives& first, const Collectives& other, std::ptrdiff_t shift) {
  const std::ptrdiff_t from = std::max<std::ptrdiff_t>(0, -shift);
  const std::ptrdiff_t to = std::min({std::ssize(first), std::ssize(other) - shift, from + kCollectivesToCompare});
  const std::ptrdiff_t most = std::min({std::ssize(first), std::ssize(other), kCollectivesToCompare});
  if (to - from < std::max<std::ptrdiff_t>(2, most / 2)) return std::nullopt;
  std::vector<Duration> offsets;
  for (std::ptrdiff_t index = from; index < to; ++index) offsets.push_back(first[index].end - other[index + shift].end);
  const Duration offset = median_of(offsets);
  Distribution errors;
  for (const Duration each : offsets) errors.add(distance(each, offset));
  return Match{shift, offset, errors.quantile(0.75)};
}

std::ptrdiff_t nearest_to(const Collectives& collectives, Time end) {
  return std::min_element(collectives.begin(), collectives.end(),
                          [&](TimeRange a, TimeRange b) { return abs(a.end - end) < abs(b.end - end); }) -
         collectives.begin();
}

std::optional<Match> best_match(const Collectives& first, const Collectives& other) {
  const std::ptrdiff_t middle = std::min(std::ssize(first), kCollectivesToCompare) / 2;
  const std::ptrdiff_t likely = nearest_to(other, first[middle].end) - middle;
  std::vector<Match> matches;
  // Clocks that are far apart point to no collective at all, but the ranks may still have started together.
  for (const std::ptrdiff_t centre : {likely, std::ptrdiff_t{0}}) {
    for (std::ptrdiff_t shift = centre - kMostShift; shift <= centre + kMostShift; ++shift) {
      if (const auto match = match_at(first, other, shift)) matches.push_back(*match);
    }
  }
  if (matches.empty()) return std::nullopt;
  Duration least = Duration::max();
  for (const Match& match : matches) least = std::min(least, match.error);
  std::erase_if(matches,
                [&](const Match& match) { return match.error / kBetterFit > least && match.error > kSurelyTogether; });
  return *std::min_element(matches.begin(), matches.end(),
                           [](const Match& a, const Match& b) { return abs(a.offset) < abs(b.offset); });
}

struct Member {
  RankFacts* facts = nullptr;
  const Collectives* collectives = nullptr;
  std::ptrdiff_t shift = 0;

  TimeRange own(std::ptrdiff_t index) const { return (*collectives)[index + shift]; }
  // In nanoseconds from an origin on the first rank's clock.
  double arrival(std::ptrdiff_t index, Time origin) const {
    return static_cast<double>((own(index).start - origin).count()) +
           static_cast<double>(facts->clock_offset.value_or(Duration{}).count());
  }
};

void judge_collective(const std::vector<Member>& members, std::ptrdiff_t index) {
  std::vector<double> arrivals;
  arrivals.reserve(members.size());
  for (const Member& member : members) arrivals.push_back(member.arrival(index, members[0].own(index).start));
  const auto last = std::max_element(arrivals.begin(), arrivals.end());
  Duration longest_wait{};
  for (std::size_t rank = 0; rank < members.size(); ++rank) {
    // No rank waits for longer than its kernel ran.
    const Duration wait = std::min(rounded_duration(*last - arrivals[rank]), members[rank].own(index).length());
    add_saturating(members[rank].facts->waited, wait);
    longest_wait = std::max(longest_wait, wait);
  }
  const Member& late = members[last - arrivals.begin()];
  const Duration delay = std::min(rounded_duration(*last - median_of(arrivals)), longest_wait);
  RankFacts& facts = *late.facts;
  ++facts.arrived_last;
  add_saturating(facts.held_up, delay);
  const Time arrived = late.own(index).start;
  if (!facts.worst_delay || delay > facts.worst_delay->length()) facts.worst_delay = {arrived - delay, arrived};
}

void judge_collectives(const std::vector<Member>& members, Ranks& ranks) {
  std::ptrdiff_t from = 0;
  std::ptrdiff_t to = std::ssize(*members[0].collectives);
  for (const Member& member : members) {
    from = std::max(from, -member.shift);
    to = std::min(to, std::ssize(*member.collectives) - member.shift);
  }
  if (to <= from) return;
  for (std::ptrdiff_t index = from; index < to; ++index) judge_collective(members, index);
  ranks.collectives = to - from;
  for (const Member& member : members) member.facts->is_matched = true;
  Time start = Time::max();
  Time end = Time::min();
  for (std::ptrdiff_t index = from; index < to; ++index) {
    start = std::min(start, members[0].own(index).start);
    end = std::max(end, members[0].own(index).end);
  }
  ranks.matched_span = end - start;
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
    const Collectives& collectives = tally->second.collectives;
    if (collectives.empty()) continue;
    if (members.empty()) {
      first_host = device.device.host;
      members.push_back({&facts, &collectives});
    } else if (const auto match = best_match(*members[0].collectives, collectives)) {
      if (device.device.host != first_host)
        std::tie(facts.clock_offset, facts.clock_error) = std::pair{match->offset, match->error};
      members.push_back({&facts, &collectives, match->shift});
    }
  }
  if (members.size() > 1) judge_collectives(members, result);
  return result;
}

}  // namespace warpglass
