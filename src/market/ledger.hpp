#pragma once

#include <deque>
#include <functional>
#include <variant>

#include "market/candle_book.hpp"
#include "market/coinbase.hpp"
#include "market/trade_gaps.hpp"

namespace warpglass::market {

// Each may be empty.
struct MarketListener {
  std::function<void(const PriceCandle&)> on_candle;         // one has changed, or is new
  std::function<void(std::vector<PriceCandle>)> on_candles;  // all, when many have changed
  std::function<void(const std::string& why)> on_stale;      // empty when the prices are current again
  std::function<void(const Error&)> on_warning;
};

struct TradeCounts {
  std::int64_t counted = 0;
  std::int64_t repeated = 0;   // came again, and were not counted again
  std::int64_t recovered = 0;  // were lost by the feed, and fetched
  std::int64_t missing = 0;
  std::int64_t malformed = 0;
};

// A request for the REST service.
struct Errand {
  enum class Purpose : std::uint8_t { gap, newest_trades, older_trades, candles };

  Purpose purpose{};
  std::variant<TradesWanted, CandlesWanted> wanted;
};

// Keeps one product's candles right, whatever the feed loses, repeats or reorders. It does no I/O and reads no clock:
// it is told the news, and says what to fetch.
//
// A missing trade gets a moment to arrive by itself, and is then fetched. Where trades stay unknown, as they are before
// the subscription and after a long outage, the exchange's candles are fetched instead, and once more when they are
// over.
class Ledger {
 public:
  // `history` counts the candles wanted from before the first trade.
  Ledger(Duration interval, std::int64_t history, MarketListener listener);

  void take(const FeedNews& news, Time arrival);
  void note_new_connection() { next_sequence_ = 0; }

  // One at a time: each is followed by `finish` or `fail`.
  std::optional<Errand> next_errand(Time time);
  void finish(const Errand& errand, const std::vector<Trade>& trades, Time time);
  void finish(const Errand& errand, const std::vector<PriceCandle>& candles);
  void fail(const Errand& errand, const Error& error);

  // Whether the feed has been heard, and all that is due has been fetched or given up.
  bool is_settled() const;
  std::vector<PriceCandle> candles() const { return book_.candles(); }
  TradeCounts counts() const;

 private:
  // Whole candles whose trades are not all known.
  struct Doubt {
    WallTime start;
    WallTime end;
    WallTime due;
    int failed_fetches = 0;
  };

  void begin(WallTime first_trade);
  bool count(const Trade& trade, Time arrival);
  void give_up(TradeGap& gap, std::string_view why);
  void fail_gap(TradeId last, std::string_view why);
  Errand candles_errand(const Doubt& doubt) const;
  void warn(const Error& warning) const;

  Duration interval_;
  std::optional<Duration> granularity_;
  std::int64_t history_;
  MarketListener listener_;
  CandleBook book_;
  TradeGaps seen_;
  TradeCounts counts_;
  WallTime exchange_time_ = WallTime::min();
  std::int64_t next_sequence_ = 0;
  bool wants_newest_ = false;
  WallTime history_start_;
  int history_pages_left_ = 0;  // of trades, where the exchange has no candles so short
  std::deque<Doubt> doubts_;
  std::size_t fetched_doubt_ = 0;
};

}  // namespace warpglass::market
