#include "market/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.hpp"
#include "formats/prices/timestamps.hpp"
#include "market/intervals.hpp"

namespace warpglass::market {
namespace {

using namespace std::chrono_literals;

constexpr Duration kReorderGrace = 250ms;
// The exchange's candle may lack its last trades for a while.
constexpr Duration kCandleSettling = 10s;
constexpr Duration kRetryOfCandles = 1min;
constexpr Duration kLongestHistory = std::chrono::years{30};
constexpr int kMostFailedFetches = 3;
constexpr int kMostPagesOfTrades = 10;
constexpr std::int64_t kNewestTradesFetched = 100;

}  // namespace

Ledger::Ledger(Duration interval, std::int64_t history, MarketListener listener)
    : interval_(interval),
      granularity_(granularity_for(interval)),
      history_(std::min(history, kLongestHistory / interval)),
      listener_(std::move(listener)),
      book_(interval) {}

void Ledger::warn(const Error& warning) const {
  if (listener_.on_warning) listener_.on_warning(warning);
}

void Ledger::begin(WallTime first_trade) {
  if (history_ == 0) return;
  const WallTime first_candle = interval_start(first_trade, interval_);
  history_start_ = first_candle - history_ * interval_;
  if (granularity_) doubts_.push_back({history_start_, first_candle + interval_, first_trade});
  if (!granularity_) history_pages_left_ = kMostPagesOfTrades;
}

bool Ledger::count(const Trade& trade, Time arrival) {
  if (!seen_.admit(trade.id, trade.time, arrival)) return false;
  ++counts_.counted;
  const PriceCandle candle = book_.add(trade);
  if (listener_.on_candle) listener_.on_candle(candle);
  return true;
}

void Ledger::take(const FeedNews& news, Time arrival) {
  counts_.malformed += news.malformed_trades;
  if (news.time) exchange_time_ = std::max(exchange_time_, *news.time);
  for (const Trade& trade : news.trades) {
    exchange_time_ = std::max(exchange_time_, trade.time);
    const bool is_first = seen_.is_empty();
    if (is_first) begin(trade.time);
    // The first last match only marks where we came in. A later one happened while we were away.
    if (is_first && news.is_last_match && history_pages_left_ == 0) {
      seen_.admit(trade.id, trade.time, arrival);
    } else if (!count(trade, arrival)) {
      ++counts_.repeated;
    }
  }
  if (news.last_id) seen_.expect(*news.last_id, exchange_time_, arrival);
  if (!news.sequence) return;
  // The message that was lost may have held the newest trades, which no later id would show until the next trade.
  if (*news.sequence > next_sequence_ && !seen_.is_empty()) wants_newest_ = true;
  next_sequence_ = std::max(next_sequence_, *news.sequence + 1);
}

void Ledger::give_up(TradeGap& gap, std::string_view why) {
  gap.is_given_up = true;
  const WallTime start = interval_start(std::min(gap.after, gap.before), interval_);
  const WallTime end = interval_start(gap.before, interval_) + interval_;
  const bool is_doubted = std::any_of(doubts_.begin(), doubts_.end(),
                                      [&](const Doubt& doubt) { return doubt.start <= start && end <= doubt.end; });
  if (granularity_ && !is_doubted) doubts_.push_back({start, end, exchange_time_});
  warn({fmt::format("{} missing after {}: {}; {}", count_of(gap.size(), "trade is", "trades are"),
                    formats::iso_8601(gap.after), why,
                    granularity_ ? "the exchange's own candles will stand in" : "the candles there lack them")});
}

// The newest page first, and of whole candles.
Errand Ledger::candles_errand(const Doubt& doubt) const {
  const Duration page = kMostCandlesInPage * *granularity_ / interval_ * interval_;
  return {Errand::Purpose::candles, CandlesWanted{std::max(doubt.start, doubt.end - page), doubt.end, *granularity_}};
}

std::optional<Errand> Ledger::next_errand(Time time) {
  for (fetched_doubt_ = 0; fetched_doubt_ < doubts_.size(); ++fetched_doubt_) {
    if (doubts_[fetched_doubt_].due <= exchange_time_) return candles_errand(doubts_[fetched_doubt_]);
  }
  for (auto each = seen_.gaps().rbegin(); each != seen_.gaps().rend(); ++each) {
    TradeGap& gap = each->second;
    if (gap.is_given_up || time < gap.noticed + kReorderGrace) continue;
    if (gap.size() > kMostPagesOfTrades * kMostTradesInPage) {
      give_up(gap, "they are too many to fetch");
      continue;
    }
    // A whole page mends the gaps below this one too.
    return Errand{Errand::Purpose::gap,
                  TradesWanted{gap.last + 1 - seen_.gaps().begin()->first, Trade{gap.last + 1, gap.before},
                               seen_.gaps().begin()->second.after}};
  }
  if (std::exchange(wants_newest_, false))
    return Errand{Errand::Purpose::newest_trades, TradesWanted{kNewestTradesFetched}};
  if (history_pages_left_ == 0) return std::nullopt;
  return Errand{Errand::Purpose::older_trades,
                TradesWanted{kMostTradesInPage, Trade{seen_.oldest_id(), seen_.oldest_time()}, history_start_}};
}

// Does nothing when the gap's newest trade has come meanwhile.
void Ledger::fail_gap(TradeId last, std::string_view why) {
  for (auto& [first, gap] : seen_.gaps()) {
    if (gap.last == last && ++gap.failed_fetches == kMostFailedFetches) give_up(gap, why);
  }
}

void Ledger::finish(const Errand& errand, const std::vector<Trade>& trades, Time time) {
  const TradeId oldest = seen_.oldest_id();
  if (errand.purpose != Errand::Purpose::older_trades) {
    for (const Trade& trade : trades) counts_.recovered += trade.id > oldest && count(trade, time) ? 1 : 0;
    const auto& below = std::get<TradesWanted>(errand.wanted).below;
    if (below) fail_gap(below->id - 1, "the exchange does not list them");
    return;
  }
  bool has_reached_start = false;
  for (auto trade = trades.rbegin(); trade != trades.rend() && !has_reached_start; ++trade) {
    has_reached_start = trade->time < history_start_;
    if (!has_reached_start && seen_.admit(trade->id, trade->time, time)) book_.add(*trade);
  }
  history_pages_left_ = has_reached_start || seen_.oldest_id() == oldest ? 0 : history_pages_left_ - 1;
  if (listener_.on_candles) listener_.on_candles(book_.candles());
}

void Ledger::finish(const Errand& errand, const std::vector<PriceCandle>& candles) {
  const auto& wanted = std::get<CandlesWanted>(errand.wanted);
  const WallTime first_open = interval_start(exchange_time_ - kCandleSettling, interval_);
  for (const PriceCandle& candle : merged_candles(candles, interval_))
    book_.set_official(candle, wall_time_at(candle.time_ns) < first_open);

  const auto doubt = doubts_.begin() + static_cast<std::ptrdiff_t>(fetched_doubt_);
  doubt->end = wanted.start;
  doubt->failed_fetches = 0;
  if (doubt->end <= doubt->start) doubts_.erase(doubt);
  if (wanted.end > first_open)
    doubts_.push_back({std::max(wanted.start, first_open), wanted.end, wanted.end + kCandleSettling});
  if (listener_.on_candles) listener_.on_candles(book_.candles());
}

void Ledger::fail(const Errand& errand, const Error& error) {
  if (errand.purpose == Errand::Purpose::gap)
    fail_gap(std::get<TradesWanted>(errand.wanted).below->id - 1, error.message);
  if (errand.purpose == Errand::Purpose::older_trades && (history_pages_left_ /= 2) == 0)
    warn(error.while_doing("fetching the history"));
  if (errand.purpose != Errand::Purpose::candles) return;
  Doubt& doubt = doubts_[fetched_doubt_];
  if (++doubt.failed_fetches >= kMostFailedFetches) doubt.due = exchange_time_ + kRetryOfCandles;
  if (doubt.failed_fetches == kMostFailedFetches) warn(error.while_doing("fetching the history"));
}

bool Ledger::is_settled() const {
  const auto& gaps = seen_.gaps();
  return !seen_.is_empty() && history_pages_left_ == 0 && !wants_newest_ &&
         std::none_of(doubts_.begin(), doubts_.end(),
                      [&](const Doubt& doubt) { return doubt.due <= exchange_time_; }) &&
         std::all_of(gaps.begin(), gaps.end(), [](const auto& gap) { return gap.second.is_given_up; });
}

TradeCounts Ledger::counts() const {
  TradeCounts counts = counts_;
  counts.missing = seen_.missing();
  return counts;
}

}  // namespace warpglass::market
