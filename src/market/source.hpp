#pragma once

#include <memory>

#include "market/ledger.hpp"
#include "net/url.hpp"

namespace warpglass::market {

// Prices as they come. It calls its listener on threads of its own, one call at a time, until it is destroyed.
class MarketSource {
 public:
  virtual ~MarketSource() = default;

  virtual const std::string& product() const = 0;
  // Whether a picture taken now would be whole: the history has come, or the replay has ended. An error says why it
  // never will be.
  virtual Result<bool> is_whole() const = 0;
  // Why no prices are coming; empty while they are.
  virtual std::optional<Error> outage() const = 0;
  virtual std::vector<PriceCandle> candles() const = 0;
  virtual TradeCounts counts() const = 0;
};

struct CoinbaseOptions {
  std::string product;
  Feed feed = Feed::exchange;
  net::Url socket;
  net::Url rest;
  Duration interval{};
  std::int64_t history = 0;  // candles
};

// Reconnects for as long as it lives.
std::unique_ptr<MarketSource> follow_coinbase(CoinbaseOptions options, MarketListener listener);

struct ReplayOptions {
  std::string path;
  std::string product;  // by default the one with most trades
  Duration interval{};
  double speed = 0;  // times the recording's own. 0 is as fast as it can be read
};

Result<std::unique_ptr<MarketSource>> replay(ReplayOptions options, MarketListener listener);

}  // namespace warpglass::market
