#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/price_candle.hpp"
#include "market/trade.hpp"

namespace warpglass::market {

// Candles made of trades, and of the exchange's own candles where the trades are not all known.
class CandleBook {
 public:
  static constexpr std::size_t kMostCandles = 100'000;

  explicit CandleBook(Duration interval) : interval_(interval) {}

  // Each trade once, in any order. Gives its candle.
  PriceCandle add(const Trade& trade);
  // A final candle stands whatever trades come. One that is not holds those added so far, and later ones add to it.
  void set_official(const PriceCandle& candle, bool is_final);
  // Oldest first.
  std::vector<PriceCandle> candles() const;

 private:
  struct Page {
    std::optional<PriceCandle> traded;
    TradeId first_id = 0;
    TradeId last_id = 0;
    long double volume = 0;  // so that the sum hardly depends on the order
    std::optional<PriceCandle> official;
    bool is_final = false;
    long double volume_at_official = 0;

    PriceCandle candle() const;
  };

  Page& page_at(std::int64_t time_ns);

  Duration interval_;
  std::map<std::int64_t, Page> pages_;
};

}  // namespace warpglass::market
