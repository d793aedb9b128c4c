#include "market/candle_book.hpp"

#include <algorithm>

#include "base/decimal.hpp"
#include "market/intervals.hpp"

namespace warpglass::market {
namespace {

constexpr int kVolumeDigits = 15;

}  // namespace

PriceCandle CandleBook::Page::candle() const {
  if (official && (is_final || !traded)) return *official;
  PriceCandle whole = traded.value_or(PriceCandle{});
  long double total = volume;
  if (official) {
    whole.open = official->open;
    whole.high = std::max(whole.high, official->high);
    whole.low = std::min(whole.low, official->low);
    total = std::max(volume, official->volume + volume - volume_at_official);
  }
  whole.volume = round_to_digits(static_cast<double>(total), kVolumeDigits);
  return whole;
}

CandleBook::Page& CandleBook::page_at(std::int64_t time_ns) {
  if (pages_.size() >= kMostCandles && !pages_.contains(time_ns)) pages_.erase(pages_.begin());
  return pages_[time_ns];
}

PriceCandle CandleBook::add(const Trade& trade) {
  const std::int64_t start = nanoseconds(interval_start(trade.time, interval_));
  Page& page = page_at(start);
  if (!page.traded) {
    page.traded = {start, trade.price, trade.price, trade.price, trade.price};
    page.first_id = page.last_id = trade.id;
  }
  PriceCandle& traded = *page.traded;
  if (trade.id < page.first_id) traded.open = trade.price;
  if (trade.id > page.last_id) traded.close = trade.price;
  page.first_id = std::min(page.first_id, trade.id);
  page.last_id = std::max(page.last_id, trade.id);
  traded.high = std::max(traded.high, trade.price);
  traded.low = std::min(traded.low, trade.price);
  page.volume += trade.size;
  return page.candle();
}

void CandleBook::set_official(const PriceCandle& candle, bool is_final) {
  Page& page = page_at(candle.time_ns);
  page.official = candle;
  page.is_final = is_final;
  page.volume_at_official = page.volume;
}

std::vector<PriceCandle> CandleBook::candles() const {
  std::vector<PriceCandle> all;
  all.reserve(pages_.size());
  for (const auto& [start, page] : pages_) all.push_back(page.candle());
  return all;
}

}  // namespace warpglass::market
