#include "capture/cycle_bridge.hpp"

#include <algorithm>

namespace warpglass {

void CycleBridge::observe(wire::CyclePair pair) {
  constexpr std::size_t kMostPairs = 4096;
  if (pair.cycles < 0 || pair.time < 0 || pair.time > kMaxNanoseconds) return;
  if (!pairs_.empty() && pair.time < pairs_.back().time) return;
  // The counter starts anew when the machine wakes from sleep.
  if (!pairs_.empty() && pair.cycles <= pairs_.back().cycles) pairs_.clear();
  // The first stays, for stamps that are older than all the rest.
  if (pairs_.size() == kMostPairs) pairs_.erase(pairs_.begin() + 1);
  pairs_.push_back(pair);
}

Time CycleBridge::to_time(std::int64_t cycles) const {
  if (pairs_.empty()) return {};
  const auto after = std::lower_bound(pairs_.begin(), pairs_.end(), cycles,
                                      [](const wire::CyclePair& pair, std::int64_t at) { return pair.cycles < at; });
  if (after == pairs_.begin()) return time_at(after->time);
  const wire::CyclePair& before = *(after - 1);
  if (after == pairs_.end()) return time_at(before.time);
  const double share = static_cast<double>(cycles - before.cycles) / static_cast<double>(after->cycles - before.cycles);
  return time_at(before.time + static_cast<std::int64_t>(share * static_cast<double>(after->time - before.time)));
}

}  // namespace warpglass
