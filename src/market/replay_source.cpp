#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/near_name.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "market/feed_file.hpp"
#include "market/pause.hpp"
#include "market/source.hpp"

namespace warpglass::market {
namespace {

constexpr std::size_t kMostReplayedTrades = 20'000'000;

struct TimedNews {
  WallTime time;
  std::vector<Trade> trades;
  bool is_last_match = false;
};

// Each product's trades. The file is read once, so it may be a pipe.
struct RecordedFeed {
  struct Product {
    std::vector<TimedNews> news;
    std::size_t trades = 0;
    std::int64_t malformed = 0;
  };
  std::map<std::string, Product, std::less<>> products;
  std::size_t trades = 0;

  void add(const RecordedMessage& message, std::string_view name) {
    FeedNews news = read_news(message.json, name);
    Product& product = products[std::string(name)];
    product.malformed += news.malformed_trades;
    if (news.trades.empty()) return;
    trades += news.trades.size();
    product.trades += news.is_last_match ? 0 : news.trades.size();
    const WallTime time = message.received.value_or(news.trades.back().time);
    product.news.push_back({time, std::move(news.trades), news.is_last_match});
  }
};

class ReplaySource final : public MarketSource {
 public:
  ReplaySource(ReplayOptions options, RecordedFeed::Product recorded, MarketListener listener)
      : options_(std::move(options)),
        recorded_(std::move(recorded)),
        listener_(std::move(listener)),
        ledger_(options_.interval, 0, listener_),
        player_([this](const std::stop_token& stop) { play(stop); }) {}

  const std::string& product() const override { return options_.product; }
  Result<bool> is_whole() const override { return has_ended_.load(); }
  std::optional<Error> outage() const override { return std::nullopt; }
  std::vector<PriceCandle> candles() const override {
    const std::lock_guard lock{mutex_};
    return ledger_.candles();
  }
  TradeCounts counts() const override {
    const std::lock_guard lock{mutex_};
    TradeCounts counts = ledger_.counts();
    counts.malformed = recorded_.malformed;
    return counts;
  }

 private:
  void play(const std::stop_token& stop) {
    const Time start = now();
    const auto is_live = [](const TimedNews& each) { return !each.is_last_match; };
    const WallTime first = std::find_if(recorded_.news.begin(), recorded_.news.end(), is_live)->time;
    for (const TimedNews& each : recorded_.news) {
      if (options_.speed > 0) {
        const double due = std::min(seconds(each.time - first) / options_.speed, 1e9);
        pause_for(start + Duration{static_cast<std::int64_t>(1e9 * std::max(due, 0.0))} - now(), stop);
      }
      if (stop.stop_requested()) return;
      const std::lock_guard lock{mutex_};
      ledger_.take({.trades = each.trades, .is_last_match = each.is_last_match}, now());
    }
    if (listener_.on_stale) listener_.on_stale("Replay ended");
    has_ended_ = true;
  }

  const ReplayOptions options_;
  const RecordedFeed::Product recorded_;
  const MarketListener listener_;
  mutable std::mutex mutex_;
  Ledger ledger_;
  std::atomic<bool> has_ended_ = false;
  std::jthread player_;
};

void warn_of_faults(const std::string& path, const FeedFileFaults& faults, const MarketListener& listener) {
  if (!listener.on_warning) return;
  if (!faults.damage.empty()) listener.on_warning({fmt::format("{}: {}", path, faults.damage)});
  if (faults.unreadable_lines == 0) return;
  listener.on_warning(
      {fmt::format("{}: {} no message, the first being line {}", path,
                   count_of(faults.unreadable_lines, "line holds", "lines hold"), faults.first_unreadable_line)});
}

}  // namespace

Result<std::unique_ptr<MarketSource>> replay(ReplayOptions options, MarketListener listener) {
  RecordedFeed feed;
  const auto faults = read_feed_file(options.path, [&](const RecordedMessage& message) {
    for (const std::string_view name : products_traded(message.json)) {
      if (options.product.empty() || name == options.product) feed.add(message, name);
      feed.products.try_emplace(std::string(name));
    }
    return feed.trades <= kMostReplayedTrades;
  });
  if (!faults) return faults.error();
  if (feed.trades > kMostReplayedTrades)
    return Error{
        fmt::format("{} has more than the limit of {} trades", options.path, format_count(kMostReplayedTrades)),
        "cut it into parts"};
  if (feed.products.empty())
    return Error{options.path + " holds no trades of a Coinbase feed",
                 "record the channel matches or market_trades, one message to a line"};

  const auto most = std::max_element(feed.products.begin(), feed.products.end(),
                                     [](const auto& a, const auto& b) { return a.second.trades < b.second.trades; });
  if (most->second.trades == 0) {
    std::vector<std::string_view> others;
    for (const auto& [name, product] : feed.products) {
      if (name != options.product) others.emplace_back(name);
    }
    return Error{
        fmt::format("{} holds no trades{}{}", options.path, options.product.empty() ? "" : " of ", options.product),
        others.empty() ? "" : suggestion_for(options.product, others)};
  }
  warn_of_faults(options.path, *faults, listener);
  options.product = most->first;
  return std::unique_ptr<MarketSource>{
      std::make_unique<ReplaySource>(std::move(options), std::move(most->second), std::move(listener))};
}

}  // namespace warpglass::market
