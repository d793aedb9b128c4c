#include "market/coinbase.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "formats/json/parser.hpp"
#include "formats/prices/timestamps.hpp"

namespace warpglass::market {
namespace {

using formats::JsonValue;

constexpr std::size_t kLongestProduct = 40;
constexpr TradeId kHighestTradeId = TradeId{1} << 62;
constexpr std::string_view kAdvancedProducts = "/api/v3/brokerage/market/products/";

struct Granularity {
  std::chrono::seconds length;
  std::string_view advanced_name;
};

// Those that both services have, longest first.
constexpr auto kGranularities = std::to_array<Granularity>({{std::chrono::days{1}, "ONE_DAY"},
                                                            {std::chrono::hours{6}, "SIX_HOUR"},
                                                            {std::chrono::hours{1}, "ONE_HOUR"},
                                                            {std::chrono::minutes{15}, "FIFTEEN_MINUTE"},
                                                            {std::chrono::minutes{5}, "FIVE_MINUTE"},
                                                            {std::chrono::minutes{1}, "ONE_MINUTE"}});

std::int64_t epoch_seconds(WallTime time) {
  return std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()).count();
}

std::optional<TradeId> trade_id_in(const JsonValue& value) {
  const auto id = value.integer();
  return id && *id >= 0 && *id <= kHighestTradeId ? id : std::nullopt;
}

std::optional<Trade> trade_in(const JsonValue& object) {
  const auto id = trade_id_in(object["trade_id"]);
  const auto time = formats::parse_unambiguous_time(object["time"].text);
  const auto price = parse_double(object["price"].text);
  const auto size = parse_double(object["size"].text);
  if (!id || !time || !price || !size || *size < 0) return std::nullopt;
  return Trade{*id, *time, *price, *size};
}

template <class Visit>
void for_each_trade(const JsonValue& message, Visit visit) {
  if (message["type"].text == "match" || message["type"].text == "last_match") visit(message);
  if (message["channel"].text != "market_trades") return;
  for (const JsonValue& event : message["events"]) {
    for (const JsonValue& trade : event["trades"]) visit(trade);
  }
}

// Batches and pages come newest first.
void sort_by_id(std::vector<Trade>& trades) {
  std::sort(trades.begin(), trades.end(), [](const Trade& a, const Trade& b) { return a.id < b.id; });
}

// Exchange gives a list, and Advanced Trade an object that holds one.
Result<const JsonValue*> list_in(formats::JsonParser& parser, std::string_view body, std::string_view key) {
  const JsonValue* page = parser.parse_text(body);
  if (page != nullptr && page->is_object()) page = &(*page)[key];
  if (page != nullptr && page->type == JsonValue::Type::array) return page;
  return Error{fmt::format("the answer is not a list of {}: {}", key, shortened(printable(body.substr(0, 200)), 80))};
}

std::optional<PriceCandle> candle_in(const JsonValue& row) {
  // This is also the order of Exchange's rows, which have no keys.
  constexpr std::array kKeys{"start", "low", "high", "open", "close", "volume"};
  std::array<double, kKeys.size()> values{};
  auto next = row.begin();
  for (std::size_t at = 0; at < kKeys.size(); ++at, ++next) {
    if (next == row.end()) return std::nullopt;
    const auto value = parse_double(row.is_object() ? row[kKeys[at]].text : (*next).text);
    if (!value) return std::nullopt;
    values[at] = *value;
  }
  const auto [start, low, high, open, close, volume] = values;
  if (std::abs(start) > 4e9) return std::nullopt;
  return PriceCandle{static_cast<std::int64_t>(start) * 1'000'000'000, open, high, low, close, volume};
}

}  // namespace

std::string_view usual_socket_address(Feed feed) {
  return feed == Feed::exchange ? "wss://ws-feed.exchange.coinbase.com" : "wss://advanced-trade-ws.coinbase.com";
}

std::string_view usual_rest_address(Feed feed) {
  return feed == Feed::exchange ? "https://api.exchange.coinbase.com" : "https://api.coinbase.com";
}

Result<std::string> parse_product(std::string_view text) {
  std::string product{text};
  for (char& c : product) c = c == '/' ? '-' : static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  const bool is_plain = product.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-") == std::string::npos;
  if (is_plain && contains(product, "-") && product.size() <= kLongestProduct) return product;
  return Error{fmt::format("'{}' is not the name of a product", printable(text)), "write it like BTC-USD"};
}

std::vector<std::string> subscriptions(Feed feed, const std::string& product) {
  const auto subscribe = [&](std::string_view channels) {
    return fmt::format(R"({{"type":"subscribe","product_ids":["{}"],{}}})", product, channels);
  };
  if (feed == Feed::exchange) return {subscribe(R"("channels":["matches","heartbeat"])")};
  return {subscribe(R"("channel":"market_trades")"), subscribe(R"("channel":"heartbeats")")};
}

FeedNews read_news(const JsonValue& message, std::string_view product) {
  FeedNews news;
  for_each_trade(message, [&](const JsonValue& object) {
    if (object["product_id"].text != product) return;
    const auto trade = trade_in(object);
    if (trade) news.trades.push_back(*trade);
    if (!trade) ++news.malformed_trades;
  });
  sort_by_id(news.trades);
  const std::string_view type = message["type"].text;
  news.is_last_match = type == "last_match";
  if (type == "heartbeat" && message["product_id"].text == product)
    news.last_id = trade_id_in(message["last_trade_id"]);
  if (type == "error") {
    const std::string_view reason = message["reason"].text;
    news.error =
        shortened(printable(fmt::format("{}{}{}", message["message"].text, reason.empty() ? "" : ": ", reason)), 200);
  }
  news.sequence = trade_id_in(message["sequence_num"]);
  news.time = formats::parse_unambiguous_time(message[news.sequence ? "timestamp" : "time"].text);
  return news;
}

std::vector<std::string_view> products_traded(const JsonValue& message) {
  std::vector<std::string_view> products;
  for_each_trade(message, [&](const JsonValue& trade) {
    const std::string_view product = trade["product_id"].text;
    if (std::find(products.begin(), products.end(), product) == products.end()) products.push_back(product);
  });
  return products;
}

std::optional<Duration> granularity_for(Duration interval) {
  for (const Granularity& granularity : kGranularities) {
    const bool fits_page = interval / granularity.length <= kMostCandlesInPage;
    if (interval % granularity.length == Duration{} && fits_page) return granularity.length;
  }
  return std::nullopt;
}

std::string rest_target(Feed feed, const std::string& product, const TradesWanted& wanted) {
  const std::int64_t limit = std::min(wanted.count, kMostTradesInPage);
  if (feed == Feed::exchange) {
    // "After" is in the order of the pages, which go back in time.
    return fmt::format("/products/{}/trades?limit={}{}", product, limit,
                       wanted.below ? fmt::format("&after={}", wanted.below->id) : "");
  }
  if (!wanted.below) return fmt::format("{}{}/ticker?limit={}", kAdvancedProducts, product, limit);
  // Whole seconds also hold trades that are known, so the page is as long as it can be.
  return fmt::format("{}{}/ticker?limit={}&start={}&end={}", kAdvancedProducts, product, kMostTradesInPage,
                     epoch_seconds(wanted.after), epoch_seconds(wanted.below->time) + 1);
}

std::string rest_target(Feed feed, const std::string& product, const CandlesWanted& wanted) {
  // The services include the candle that starts at the end.
  const WallTime last = wanted.end - std::chrono::seconds{1};
  const auto* granularity = std::find_if(kGranularities.begin(), kGranularities.end() - 1,
                                         [&](const Granularity& each) { return each.length == wanted.granularity; });
  if (feed == Feed::exchange) {
    return fmt::format("/products/{}/candles?granularity={}&start={}&end={}", product, granularity->length.count(),
                       formats::iso_8601(wanted.start), formats::iso_8601(last));
  }
  return fmt::format("{}{}/candles?granularity={}&start={}&end={}", kAdvancedProducts, product,
                     granularity->advanced_name, epoch_seconds(wanted.start), epoch_seconds(last));
}

Result<std::vector<Trade>> read_trades_page(std::string_view body) {
  formats::JsonParser parser;
  const auto list = list_in(parser, body, "trades");
  if (!list) return list.error();
  std::vector<Trade> trades;
  for (const JsonValue& object : **list) {
    const auto trade = trade_in(object);
    if (!trade) return Error{"the answer holds a trade that cannot be read"};
    trades.push_back(*trade);
  }
  sort_by_id(trades);
  return trades;
}

Result<std::vector<PriceCandle>> read_candles_page(std::string_view body, const CandlesWanted& wanted) {
  formats::JsonParser parser;
  const auto list = list_in(parser, body, "candles");
  if (!list) return list.error();
  std::vector<PriceCandle> candles;
  for (const JsonValue& row : **list) {
    const auto candle = candle_in(row);
    if (!candle) return Error{"the answer holds a candle that cannot be read"};
    if (candle->time_ns >= nanoseconds(wanted.start) && candle->time_ns < nanoseconds(wanted.end))
      candles.push_back(*candle);
  }
  std::sort(candles.begin(), candles.end(),
            [](const PriceCandle& a, const PriceCandle& b) { return a.time_ns < b.time_ns; });
  return candles;
}

}  // namespace warpglass::market
