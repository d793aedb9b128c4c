#pragma once

#include <map>
#include <optional>

#include "market/trade.hpp"

namespace warpglass::market {

// Trades that happened and have not been seen.
struct TradeGap {
  TradeId first = 0;
  TradeId last = 0;
  WallTime after;  // they happened between these
  WallTime before;
  Time noticed;
  int failed_fetches = 0;
  bool is_given_up = false;

  std::int64_t size() const { return last - first + 1; }
};

// Tells new trades from repeated ones by their ids, whatever order they come in, and knows which are missing.
class TradeGaps {
 public:
  // False for one that has been seen.
  bool admit(TradeId id, WallTime time, Time arrival);
  // The exchange says that trades up to this one had happened by that time.
  void expect(TradeId id, WallTime time, Time arrival);

  bool is_empty() const { return !oldest_; }
  // These two need a trade to have been seen.
  TradeId oldest_id() const { return oldest_->id; }
  WallTime oldest_time() const { return oldest_->time; }
  // By their first ids.
  std::map<TradeId, TradeGap>& gaps() { return gaps_; }
  const std::map<TradeId, TradeGap>& gaps() const { return gaps_; }
  std::int64_t missing() const;

 private:
  void add(const TradeGap& gap);

  std::optional<Trade> oldest_;
  Trade newest_;
  std::map<TradeId, TradeGap> gaps_;
  std::int64_t forgotten_ = 0;
};

}  // namespace warpglass::market
