#include "chart/candle_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"

namespace warpglass::chart {

Status CandleList::set(std::vector<Candle> candles) {
  const auto fall = std::ranges::is_sorted_until(candles, {}, &Candle::time_ns);
  if (fall != candles.end()) {
    return Error{fmt::format("candle {} is older than the one before it", fall - candles.begin()),
                 "give the candles oldest first"};
  }
  candles_ = std::move(candles);
  changed_from_ = 0;
  drop_excess();
  dropped_ = 0;
  return {};
}

void CandleList::put(const Candle& candle) {
  const std::size_t at = std::ranges::lower_bound(candles_, candle.time_ns, {}, &Candle::time_ns) - candles_.begin();
  if (at == candles_.size() || candles_[at].time_ns != candle.time_ns) return insert(at, candle);
  candles_[at] = candle;
  changed_from_ = std::min(changed_from_, at);
}

Result<Candle> CandleList::add_trade(double price, std::optional<WallTime> time, double volume) {
  if (!std::isfinite(price)) return Error{fmt::format("{} is not a price", price)};
  if (volume < 0 || std::isinf(volume)) return Error{fmt::format("{} is not a volume", volume)};
  if (time && (*time < wall_time_at(-kMaxNanoseconds) || *time > wall_time_at(2 * kMaxNanoseconds))) {
    return Error{"a trade's time must lie between the years 1875 and 2160"};
  }
  const std::int64_t at = time               ? nanoseconds(*time)
                          : candles_.empty() ? nanoseconds(wall_now())
                                             : candles_.back().time_ns;
  const std::size_t after = std::ranges::upper_bound(candles_, at, {}, &Candle::time_ns) - candles_.begin();
  // New candles keep in step with their neighbour, which need not start on a round time.
  const std::int64_t neighbour = candles_.empty() ? 0 : candles_[std::max<std::size_t>(after, 1) - 1].time_ns;
  const std::int64_t length = interval();
  const std::int64_t into = wrapping_difference(at, neighbour) % length;
  const std::int64_t start = at - (into < 0 ? into + length : into);
  if (after == 0 || start != neighbour) {
    const Candle begun{start, price, price, price, price, volume};
    insert(after, begun);
    return begun;
  }

  Candle& candle = candles_[after - 1];
  candle.high = std::fmax(candle.high, price);
  candle.low = std::fmin(candle.low, price);
  // A late trade is not its candle's last.
  if (after == candles_.size()) candle.close = price;
  if (!std::isnan(volume)) candle.volume = std::isnan(candle.volume) ? volume : candle.volume + volume;
  changed_from_ = std::min(changed_from_, after - 1);
  return candle;
}

void CandleList::refresh(std::vector<Candle>& copy) {
  copy.resize(changed_from_);
  copy.insert(copy.end(), candles_.begin() + static_cast<std::ptrdiff_t>(changed_from_), candles_.end());
  changed_from_ = candles_.size();
}

std::int64_t CandleList::interval() const {
  if (fixed_interval_ > 0) return fixed_interval_;
  constexpr std::size_t kLookedAt = 32;
  std::int64_t shortest = kMaxNanoseconds;
  for (std::size_t at = std::max(candles_.size(), kLookedAt + 1) - kLookedAt; at < candles_.size(); ++at) {
    const std::int64_t step = wrapping_difference(candles_[at].time_ns, candles_[at - 1].time_ns);
    if (step > 0) shortest = std::min(shortest, step);
  }
  return shortest == kMaxNanoseconds ? Duration{std::chrono::minutes{1}}.count() : shortest;
}

void CandleList::insert(std::size_t at, const Candle& candle) {
  candles_.insert(candles_.begin() + static_cast<std::ptrdiff_t>(at), candle);
  changed_from_ = std::min(changed_from_, at);
  drop_excess();
}

void CandleList::drop_excess() {
  if (candles_.size() <= most_) return;
  dropped_ += candles_.size() - most_;
  candles_.erase(candles_.begin(), candles_.end() - static_cast<std::ptrdiff_t>(most_));
  changed_from_ = 0;
}

}  // namespace warpglass::chart
