#pragma once

// What Coinbase's two feeds and their REST services say, and how they are asked.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/price_candle.hpp"
#include "base/result.hpp"
#include "formats/json/value.hpp"
#include "market/trade.hpp"

namespace warpglass::market {

enum class Feed : std::uint8_t { exchange, advanced };
constexpr auto enum_names(Feed) { return std::array{"exchange", "advanced"}; }

std::string_view usual_socket_address(Feed feed);
std::string_view usual_rest_address(Feed feed);
// Such as "BTC-USD", in capitals.
Result<std::string> parse_product(std::string_view text);
std::vector<std::string> subscriptions(Feed feed, const std::string& product);

// What one message of either feed says about one product.
struct FeedNews {
  std::vector<Trade> trades;       // oldest first
  bool is_last_match = false;      // its trade is from before the subscription
  std::optional<TradeId> last_id;  // of a heartbeat
  std::optional<WallTime> time;
  std::optional<std::int64_t> sequence;  // of the connection, on the Advanced Trade feed
  std::optional<std::string> error;
  std::int64_t malformed_trades = 0;
};

// Messages of other types and products give no news.
FeedNews read_news(const formats::JsonValue& message, std::string_view product);
// Each once.
std::vector<std::string_view> products_traded(const formats::JsonValue& message);

inline constexpr std::int64_t kMostTradesInPage = 1000;
// Advanced Trade allows 350.
inline constexpr std::int64_t kMostCandlesInPage = 300;

struct TradesWanted {
  std::int64_t count = 0;
  std::optional<Trade> below;  // the newest with a lower id, and no later; else the newest of all
  WallTime after;              // with `below`: none is wanted from before this
};

// From `start` up to, and not including, `end`.
struct CandlesWanted {
  WallTime start;
  WallTime end;
  Duration granularity{};
};

// The longest of the exchange's own candles that the interval is a multiple of, and that a page holds enough of.
std::optional<Duration> granularity_for(Duration interval);

// Paths with their queries.
std::string rest_target(Feed feed, const std::string& product, const TradesWanted& wanted);
std::string rest_target(Feed feed, const std::string& product, const CandlesWanted& wanted);
// Oldest first. Candles outside the range are left out.
Result<std::vector<Trade>> read_trades_page(std::string_view body);
Result<std::vector<PriceCandle>> read_candles_page(std::string_view body, const CandlesWanted& wanted);

}  // namespace warpglass::market
