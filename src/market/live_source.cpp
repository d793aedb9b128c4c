#include <fmt/core.h>

#include <thread>

#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/json/parser.hpp"
#include "market/backoff.hpp"
#include "market/pause.hpp"
#include "market/source.hpp"
#include "net/http_client.hpp"

namespace warpglass::market {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLongestMessage = 10 << 20;
// Both feeds send a heartbeat each second.
constexpr Duration kSilenceUntilStale = 3s;
constexpr int kSilencesUntilDead = 4;
// The strictest of the limits that Coinbase has published is one connection in 4 s. A lone drop is mended sooner.
constexpr Duration kFirstReconnection = 250ms;
constexpr Duration kSecondReconnection = 4s;
constexpr Duration kLongestReconnection = 1min;
constexpr Duration kSteadyConnection = 30s;
// It allows eight requests a second.
constexpr Duration kBetweenRequests = 150ms;
constexpr Duration kLongestRequestPause = 10s;
constexpr Duration kErrandPolling = 50ms;

net::Headers our_headers() { return {{"user-agent", "warpglass"}}; }

// The socket has a thread to itself, since the exchange drops a client that reads slowly.
class LiveSource final : public MarketSource {
 public:
  LiveSource(CoinbaseOptions options, MarketListener listener)
      : options_(std::move(options)),
        listener_(std::move(listener)),
        ledger_(options_.interval, options_.history, listener_) {
    reader_ = std::jthread{[this](const std::stop_token& stop) { keep_connected(stop); }};
    fetcher_ = std::jthread{[this](const std::stop_token& stop) { run_errands(stop); }};
  }

  const std::string& product() const override { return options_.product; }
  Result<bool> is_whole() const override {
    const std::lock_guard lock{mutex_};
    if (refusal_) return *refusal_;
    return ledger_.is_settled() && !is_fetching_;
  }
  std::optional<Error> outage() const override {
    const std::lock_guard lock{mutex_};
    return outage_;
  }
  std::vector<PriceCandle> candles() const override {
    const std::lock_guard lock{mutex_};
    return ledger_.candles();
  }
  TradeCounts counts() const override {
    const std::lock_guard lock{mutex_};
    return ledger_.counts();
  }

 private:
  void keep_connected(const std::stop_token& stop) {
    Backoff backoff{kSecondReconnection, kLongestReconnection};
    bool was_steady = true;
    for (Duration pause{}; pause_for(pause, stop);) {
      const Time start = now();
      const Error ending = read_connection(stop);
      if (stop.stop_requested()) return;
      if (now() - start > kSteadyConnection) was_steady = true;
      if (was_steady) backoff.reset();
      pause = std::exchange(was_steady, false) ? kFirstReconnection : backoff.next();

      const std::lock_guard lock{mutex_};
      if (refusal_) return;
      outage_ = ending;
      mark_stale("Disconnected");
      if (listener_.on_warning)
        listener_.on_warning(
            {fmt::format("{}; trying again in {}", ending.message, format_duration(pause)), ending.fix});
    }
  }

  // Gives what ended it.
  Error read_connection(const std::stop_token& stop) {
    auto socket =
        net::WebSocketClient::connect(options_.socket, our_headers(), {.body_bytes = kLongestMessage, .stop = stop});
    if (!socket) return socket.error();
    for (const std::string& subscription : subscriptions(options_.feed, options_.product)) {
      if (const Status sent = socket->send(subscription); !sent) return sent.error();
    }
    formats::JsonParser parser;
    bool is_first = true;
    for (int silences = 0; silences < kSilencesUntilDead;) {
      const auto message = socket->receive(kSilenceUntilStale);
      if (!message) return message.error();
      const formats::JsonValue* json = *message ? parser.parse_text((*message)->bytes) : nullptr;
      const FeedNews news = json != nullptr ? read_news(*json, options_.product) : FeedNews{};

      const std::lock_guard lock{mutex_};
      if (!*message) {
        ++silences;
        mark_stale("No data");
        continue;
      }
      silences = 0;
      if (news.error) return exchange_error(*news.error);
      if (std::exchange(is_first, false)) ledger_.note_new_connection();
      outage_.reset();
      has_had_trades_ |= !news.trades.empty();
      ledger_.take(news, now());
      mark_stale("");
    }
    return {fmt::format("the feed has been silent for {}", format_duration(kSilencesUntilDead * kSilenceUntilStale))};
  }

  // A subscription that has never worked will not work later.
  Error exchange_error(const std::string& text) {
    Error error{"the exchange says: " + text};
    const std::string words = lowercased(text);
    if (has_had_trades_ || !(contains(words, "subscri") || contains(words, "product"))) return error;
    error.fix = "check the name of the product";
    refusal_ = error;
    return error;
  }

  void mark_stale(std::string_view why) {
    if (stale_ == why) return;
    stale_ = why;
    if (listener_.on_stale) listener_.on_stale(*stale_);
  }

  Result<std::string> fetch(const std::string& target, const std::stop_token& stop) const {
    net::Url url = options_.rest;
    url.target = url.target.substr(0, url.target.find_last_not_of('/') + 1) + target;
    auto response = net::fetch(url, {.headers = our_headers()}, {.body_bytes = kLongestMessage, .stop = stop});
    if (!response) return response.error();
    if (response->is_success()) return std::move(response->body);
    return Error{fmt::format("{} answered {}: {}", url.origin(), response->status,
                             shortened(printable(response->body.substr(0, 400)), 120))};
  }

  Status run_errand(const Errand& errand, const std::stop_token& stop) {
    const auto body =
        fetch(std::visit([&](const auto& wanted) { return rest_target(options_.feed, options_.product, wanted); },
                         errand.wanted),
              stop);
    if (!body) return body.error();
    if (const auto* wanted = std::get_if<CandlesWanted>(&errand.wanted)) {
      const auto candles = read_candles_page(*body, *wanted);
      if (!candles) return candles.error();
      const std::lock_guard lock{mutex_};
      ledger_.finish(errand, *candles);
      return {};
    }
    const auto trades = read_trades_page(*body);
    if (!trades) return trades.error();
    const std::lock_guard lock{mutex_};
    ledger_.finish(errand, *trades, now());
    return {};
  }

  void run_errands(const std::stop_token& stop) {
    Backoff backoff{2 * kBetweenRequests, kLongestRequestPause};
    for (Duration pause{}; pause_for(pause, stop);) {
      std::unique_lock lock{mutex_};
      const auto errand = ledger_.next_errand(now());
      pause = kErrandPolling;
      if (!errand) continue;
      is_fetching_ = true;
      lock.unlock();
      const Status done = run_errand(*errand, stop);
      lock.lock();
      is_fetching_ = false;
      if (done) backoff.reset();
      if (!done && !stop.stop_requested()) ledger_.fail(*errand, done.error());
      pause = done ? kBetweenRequests : backoff.next();
    }
  }

  const CoinbaseOptions options_;
  const MarketListener listener_;
  mutable std::mutex mutex_;
  Ledger ledger_;
  std::optional<std::string> stale_;
  bool has_had_trades_ = false;
  std::optional<Error> outage_;
  std::optional<Error> refusal_;
  bool is_fetching_ = false;
  std::jthread reader_;
  std::jthread fetcher_;
};

}  // namespace

std::unique_ptr<MarketSource> follow_coinbase(CoinbaseOptions options, MarketListener listener) {
  if (listener.on_stale) listener.on_stale("Connecting");
  return std::make_unique<LiveSource>(std::move(options), std::move(listener));
}

}  // namespace warpglass::market
