#include "market/trade_gaps.hpp"

#include "base/numbers.hpp"

namespace warpglass::market {
namespace {

constexpr std::size_t kMostGaps = 1000;

}  // namespace

bool TradeGaps::admit(TradeId id, WallTime time, Time arrival) {
  if (!oldest_) {
    oldest_ = newest_ = {id, time};
  } else if (id > newest_.id) {
    add({newest_.id + 1, id - 1, newest_.time, time, arrival});
    newest_ = {id, time};
  } else if (id < oldest_->id) {
    add({id + 1, oldest_->id - 1, time, oldest_->time, arrival});
    oldest_ = {id, time};
  } else {
    auto found = gaps_.upper_bound(id);
    if (found == gaps_.begin() || (--found)->second.last < id) return false;
    TradeGap below = found->second;
    TradeGap above = below;
    gaps_.erase(found);
    below.last = id - 1;
    above.first = id + 1;
    below.before = above.after = time;
    below.failed_fetches = 0;
    add(below);
    add(above);
  }
  return true;
}

void TradeGaps::expect(TradeId id, WallTime time, Time arrival) {
  if (!oldest_ || id <= newest_.id) return;
  add({newest_.id + 1, id, newest_.time, time, arrival});
  // The time stays, since the trades that follow may be from before the word of these.
  newest_.id = id;
}

void TradeGaps::add(const TradeGap& gap) {
  if (gap.size() <= 0) return;
  gaps_.emplace(gap.first, gap);
  if (gaps_.size() <= kMostGaps) return;
  add_saturating(forgotten_, gaps_.begin()->second.size());
  gaps_.erase(gaps_.begin());
}

std::int64_t TradeGaps::missing() const {
  std::int64_t count = forgotten_;
  for (const auto& [first, gap] : gaps_) add_saturating(count, gap.size());
  return count;
}

}  // namespace warpglass::market
