// Prices. The first part is a table, and the second may give its symbol, columns, date order and decimal mark, a line
// each. When the first part is "feed", the second is a recorded feed instead, and the others are the exchange's
// answers.

#include <fmt/core.h>

#include <cmath>

#include "formats/prices/price_table.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "market/feed_file.hpp"
#include "market/ledger.hpp"
#include "support/environment.hpp"

namespace warpglass::fuzz {
namespace {

void require_sound_candles(const std::vector<PriceCandle>& candles) {
  for (std::size_t at = 0; at < candles.size(); ++at) {
    const PriceCandle& candle = candles[at];
    require(at == 0 || candle.time_ns > candles[at - 1].time_ns, "each candle is later than the one before");
    for (const double price : {candle.open, candle.high, candle.low, candle.close})
      require(std::isfinite(price), "a price is finite");
  }
}

formats::PriceOptions price_options_in(std::string_view lines) {
  formats::PriceOptions options{.symbol = std::string(take_until(lines, '\n'))};
  if (const auto roles = formats::parse_price_roles(take_until(lines, '\n'))) options.columns = *roles;
  if (const auto order = formats::parse_date_order(take_until(lines, '\n'))) options.date_order = *order;
  if (const auto mark = formats::parse_decimal_mark(take_until(lines, '\n'))) options.decimal_mark = *mark;
  return options;
}

void require_same_when_clean(const std::vector<PriceCandle>& candles) {
  std::string clean = "time,close\n";
  for (const PriceCandle& candle : candles) {
    if (!formats::is_within_years(wall_time_at(candle.time_ns))) return;
    clean += fmt::format("{},{:e}\n", formats::iso_8601(wall_time_at(candle.time_ns)), candle.close);
  }
  const auto again = test::must(formats::parse_price_table(clean)).candles;
  const auto have_same_time = [](const PriceCandle& a, const PriceCandle& b) { return a.time_ns == b.time_ns; };
  require(std::equal(candles.begin(), candles.end(), again.begin(), again.end(), have_same_time),
          "a clean copy of a table has its times");
}

void try_table(const std::string& path, const formats::PriceOptions& options) {
  formats::Input input = test::must(formats::Input::open(path));
  const auto table = formats::read_price_table(input, options);
  if (!is_accepted(table)) return;
  require_sound_candles(table->candles);
  require(table->offsets.size() == table->candles.size(), "each candle has its offset");
  for (const formats::FaultyRows& rows : table->faults) require_printable(rows.summary());
  require_same_when_clean(table->candles);
}

void answer_errand(market::Ledger& ledger, const market::Errand& errand, std::string_view body, Time time) {
  if (const auto* wanted = std::get_if<market::CandlesWanted>(&errand.wanted)) {
    require_printable(market::rest_target(market::Feed::exchange, "BTC-USD", *wanted));
    const auto candles = market::read_candles_page(body, *wanted);
    return is_accepted(candles) ? ledger.finish(errand, *candles) : ledger.fail(errand, candles.error());
  }
  const auto trades = market::read_trades_page(body);
  is_accepted(trades) ? ledger.finish(errand, *trades, time) : ledger.fail(errand, trades.error());
}

void try_feed(const std::string& path, std::span<const std::string_view> answers, Duration interval) {
  market::Ledger ledger{interval, 10, {}};
  Time time;
  is_accepted(market::read_feed_file(path, [&](const market::RecordedMessage& message) {
    ledger.take(market::read_news(message.json, "BTC-USD"), time += std::chrono::seconds{1});
    return true;
  }));
  for (const std::string_view body : answers) {
    if (const auto errand = ledger.next_errand(time += std::chrono::seconds{1}))
      answer_errand(ledger, *errand, body, time);
  }
  require_sound_candles(ledger.candles());
  require(ledger.counts().missing >= 0, "missing trades can be counted");
}

}  // namespace

void try_prices(std::string_view input) {
  const test::TemporaryDirectory folder;
  const std::vector<std::string_view> parts = parts_of(input);
  if (parts.front() != "feed" || parts.size() == 1)
    return try_table(folder.write("table", parts.front()), price_options_in(parts.size() > 1 ? parts[1] : ""));
  // The exchange has candles of a minute, and none of a second.
  for (const int interval : {1, 60})
    try_feed(folder.write("feed", parts[1]), std::span{parts}.subspan(2), std::chrono::seconds{interval});
}

}  // namespace warpglass::fuzz
