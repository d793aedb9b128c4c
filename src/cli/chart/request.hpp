#pragma once

#include "cli/command.hpp"
#include "formats/prices/price_table.hpp"
#include "gpu/placement.hpp"
#include "market/coinbase.hpp"
#include "net/url.hpp"
#include "server/market/chart_server.hpp"

namespace warpglass::cli {

// What the flags of `warpglass chart` ask for.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, and its members are in the order of the help.
struct ChartRequest {
  std::string output;
  std::optional<chart::Format> format;
  bool json = false;

  chart::Size size;
  std::optional<double> ratio;
  chart::Theme theme = chart::Theme::dark;
  std::optional<std::string> title;
  std::vector<chart::Indicator> indicators;
  bool no_volume = false;
  bool log = false;
  std::optional<int> last;
  std::string from;  // a date for prices, and a time from the start for a recording
  std::string to;
  std::optional<Duration> interval;
  std::optional<int> months;  // in place of the interval, since they differ in length
  std::optional<formats::UtcOffset> utc_offset;
  std::optional<gpu::Choice> device;

  formats::PriceOptions table;
  std::vector<std::string> series;
  std::optional<int> gpu;

  std::string product;
  std::string replay;
  market::Feed feed = market::Feed::exchange;
  std::optional<net::Url> feed_url;
  std::optional<net::Url> rest_url;
  int history = 300;
  std::optional<double> speed;
  std::optional<Duration> duration;

  bool serve = false;
  ChartServerOptions server;

  // The request must outlive them.
  std::vector<Option> options();
  Status set_interval(std::string_view text);
  // Refuses flags that do not go together.
  Status check(std::size_t files) const;

  bool is_market() const { return !product.empty() || !replay.empty(); }
  bool wants_picture() const { return !output.empty() || !(json || serve); }
  chart::Options picture() const;
};

}  // namespace warpglass::cli
