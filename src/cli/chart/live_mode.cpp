#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "capture/signal_inbox.hpp"
#include "cli/chart/modes.hpp"
#include "cli/chart/outputs.hpp"
#include "cli/terminal.hpp"
#include "market/intervals.hpp"
#include "market/source.hpp"

namespace warpglass::cli {
namespace {

using namespace std::chrono_literals;

constexpr int kServedCandles = 150;
constexpr Duration kLongestWaitForMarket = 2min;
constexpr Duration kMarketPolling = 10ms;

Result<std::unique_ptr<ChartServer>> start_chart_server(const ChartRequest& request,
                                                        const std::shared_ptr<SharedChart>& chart,
                                                        std::function<void(JsonWriter&)> write) {
  ChartServerOptions options = request.server;
  options.candles_json = [write = std::move(write)] { return json_object(write) + "\n"; };
  auto server = ChartServer::start(options);
  if (!server) return server;
  Status status = (*server)->set("", chart);
  const std::string line = (*server)->address() + "\n";
  if (status && request.json) remark(line);
  if (status && !request.json) status = print(line);
  if (!status) return status.error();
  const std::string forwarding = net::ssh_forwarding_line(options.address, (*server)->port());
  if (!forwarding.empty()) remark(fmt::format("To open it from your own machine, first run there: {}\n", forwarding));
  return server;
}

// Until a signal, the end of --duration, or `is_done`. Log rotators and profilers send the signals that do not end it.
Status wait_for_end(const ChartRequest& request, const SignalInbox& signals, FunctionRef<Result<bool>()> is_done) {
  for (const Time start = now(); !request.duration || now() - start < *request.duration;) {
    const auto done = is_done();
    if (!done) return done.error();
    const auto signal = *done ? std::nullopt : signals.wait(request.serve ? 10 * kMarketPolling : kMarketPolling);
    if (*done || (signal && *signal != SIGUSR1 && *signal != SIGUSR2)) break;
  }
  return {};
}

// Another feed's trades must not be joined to Coinbase's history.
Result<market::CoinbaseOptions> coinbase_options(const ChartRequest& request, Duration interval) {
  const auto socket = request.feed_url ? Result<net::Url>{*request.feed_url}
                                       : net::parse_socket_url(market::usual_socket_address(request.feed));
  auto rest =
      request.rest_url ? Result<net::Url>{*request.rest_url} : net::parse_url(market::usual_rest_address(request.feed));
  if (!socket || !rest) return socket ? rest.error() : socket.error();
  if (request.feed_url && !request.rest_url)
    *rest = {.is_secure = socket->is_secure, .host = socket->host, .port = socket->port};
  return market::CoinbaseOptions{request.product, request.feed, *socket, *rest, interval, request.history};
}

Result<std::unique_ptr<market::MarketSource>> open_market(const ChartRequest& request, Duration interval,
                                                          const std::shared_ptr<SharedChart>& chart) {
  market::MarketListener listener{.on_warning = [](const Error& warning) { remark("warning", warning); }};
  listener.on_stale = [chart, is_shown = request.serve || request.replay.empty()](const std::string& why) {
    if (is_shown) chart->set_stale(why);
  };
  if (request.serve) {
    listener.on_candle = [chart](const PriceCandle& candle) { chart->update_candle(candle); };
    listener.on_candles = [chart](std::vector<PriceCandle> candles) {
      if (const Status set = chart->set_candles(std::move(candles)); !set) remark("warning", set.error());
    };
  }
  if (request.replay.empty()) {
    auto options = coinbase_options(request, interval);
    if (!options) return options.error();
    return market::follow_coinbase(std::move(*options), std::move(listener));
  }
  const auto product =
      request.table.symbol.empty() ? Result<std::string>{request.product} : market::parse_product(request.table.symbol);
  if (!product) return product.error();
  return market::replay({request.replay, *product, interval, request.speed.value_or(request.serve ? 1 : 0)},
                        std::move(listener));
}

void write_market(JsonWriter& json, const market::MarketSource& source, const SharedChart& chart) {
  const market::TradeCounts counts = source.counts();
  json.field("symbol", source.product());
  json.text_or_null("stale", chart.stale());
  json.object("trades", [&] {
    json.field("counted", counts.counted);
    json.field("repeated", counts.repeated);
    json.field("recovered", counts.recovered);
    json.field("missing", counts.missing);
    json.field("malformed", counts.malformed);
  });
  write_price_candles(json, source.candles());
}

// A server waits for a market that is down, and a single picture does not.
Result<bool> is_market_done(const ChartRequest& request, const market::MarketSource& source, Time start) {
  auto whole = source.is_whole();
  if (!whole || (*whole && !request.serve && (!request.duration || !request.replay.empty()))) return whole;
  if (request.serve || request.duration) return false;
  if (const auto outage = source.outage(); outage && source.candles().empty()) return *outage;
  if (!request.replay.empty() || now() - start < kLongestWaitForMarket) return false;
  return Error{
      fmt::format("the candles of {} have not come in {}", source.product(), format_duration(kLongestWaitForMarket))};
}

Status save_market(const ChartRequest& request, const market::MarketSource& source, SharedChart& chart,
                   const std::vector<std::string>& paths) {
  const market::TradeCounts counts = source.counts();
  if (counts.missing > 0)
    remark("warning", {count_of(counts.missing, "trade is", "trades are") + " missing from the feed"});
  if (counts.malformed > 0) remark("warning", {count_of(counts.malformed, "trade", "trades") + " could not be read"});
  if (paths.empty() && !request.json) return {};
  const std::vector<PriceCandle> candles = source.candles();
  if (const auto outage = source.outage(); outage && candles.empty()) return *outage;
  for (const std::string& path : paths) {
    if (Status set = chart.set_candles(candles); !set) return set;
    const auto picture = chart.picture(chart.settings().viewpoint);
    if (Status saved = picture ? save_chart_picture(path, *picture) : Status{picture.error()}; !saved) return saved;
    if (path != "-")
      remark(fmt::format("Saved {} ({})\n", printable(path), count_of(std::ssize(candles), "candle", "candles")));
  }
  if (!request.json) return {};
  return print(json_object([&](JsonWriter& json) {
                 json.text_or_null("image", paths.empty() ? "" : paths.front());
                 write_market(json, source, chart);
               }) +
               "\n");
}

}  // namespace

Result<int> chart_market(const ChartRequest& request) {
  const SignalInbox signals;
  const bool is_replay = !request.replay.empty();
  const auto paths = picture_paths(request, {is_replay ? request.replay : request.product}, false);
  if (!paths) return paths.error();
  if (const Status checked = paths->empty() ? Status{} : check_picture_path(paths->front()); !checked)
    return checked.error();

  const Duration interval = request.interval.value_or(is_replay ? Duration{1s} : Duration{1min});
  const double latest = request.last.value_or(request.serve ? kServedCandles : 0);
  const auto chart = std::make_shared<SharedChart>(
      SharedChartSettings{.viewpoint = {request.picture(), {.latest = latest}, request.indicators},
                          .volume = !request.no_volume,
                          .log = request.log,
                          .utc_offset = request.utc_offset.value_or(formats::UtcOffset{}),
                          .interval = interval});
  const auto source = open_market(request, interval, chart);
  if (!source) return source.error();
  const market::MarketSource& prices = **source;
  chart->set_heading(
      {request.title.value_or(prices.product()),
       fmt::format("{} · {}", market::interval_name(interval), is_replay ? "Coinbase, replayed" : "Coinbase")});

  Result<std::unique_ptr<ChartServer>> server;
  if (request.serve)
    server = start_chart_server(request, chart, [&](JsonWriter& json) { write_market(json, prices, *chart); });
  if (!server) return server.error();
  const Time start = now();
  Status status = wait_for_end(request, signals, [&] { return is_market_done(request, prices, start); });
  if (status) status = save_market(request, prices, *chart, *paths);
  return done_unless_failed(status);
}

Status serve_table(const ChartRequest& request, const TableChart& table) {
  const SignalInbox signals;
  const auto chart = std::make_shared<SharedChart>(table.settings());
  if (Status set = chart->set_candles(table.drawn()); !set) return set;
  const auto server = start_chart_server(request, chart, [&](JsonWriter& json) { table.write_candles(json); });
  if (!server) return server.error();
  return wait_for_end(request, signals, [] { return Result<bool>{false}; });
}

}  // namespace warpglass::cli
