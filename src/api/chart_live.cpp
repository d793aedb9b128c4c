#include "api/boundary.hpp"
#include "api/chart_options.hpp"
#include "base/text.hpp"
#include "server/market/chart_server.hpp"

// NOLINTBEGIN(readability-identifier-naming): the names are C's.
struct warpglass_live_chart {
  std::shared_ptr<warpglass::SharedChart> shared;
};

struct warpglass_chart_server {
  std::unique_ptr<warpglass::ChartServer> running;
};
// NOLINTEND(readability-identifier-naming)

using namespace warpglass;

namespace {

warpglass_status with_live_chart(const warpglass_live_chart* chart, FunctionRef<Status(SharedChart&)> body) noexcept {
  return api::guarded([&] { return chart != nullptr ? body(*chart->shared) : Error{"the chart is null"}; });
}

warpglass_status with_chart_server(const warpglass_chart_server* server,
                                   FunctionRef<Status(ChartServer&)> body) noexcept {
  return api::guarded([&] { return server != nullptr ? body(*server->running) : Error{"the server is null"}; });
}

}  // namespace

warpglass_status warpglass_live_chart_create(const warpglass_chart_options* options, int64_t interval_ns,
                                             warpglass_live_chart** chart) {
  return api::guarded([&]() -> Status {
    auto settings = api::chart_settings_from(options);
    if (!settings) return settings.error();
    if (chart == nullptr) return Error{"the place for the chart is null"};
    if (interval_ns < 0 || interval_ns > kMaxNanoseconds) return Error{"the interval must be from 0 to 95 years"};
    settings->interval = Duration{interval_ns};
    *chart = new warpglass_live_chart{std::make_shared<SharedChart>(std::move(*settings))};
    return {};
  });
}

void warpglass_live_chart_free(warpglass_live_chart* chart) { delete chart; }

warpglass_status warpglass_live_chart_set_candles(warpglass_live_chart* chart, const warpglass_candle* candles,
                                                  size_t count) {
  return with_live_chart(chart, [&](SharedChart& shared) {
    const auto all = api::candles_from(candles, count);
    return all ? shared.set_candles({all->begin(), all->end()}) : all.error();
  });
}

warpglass_status warpglass_live_chart_update_price(warpglass_live_chart* chart, double price, const int64_t* time_ns,
                                                   double volume) {
  return with_live_chart(chart, [&](SharedChart& shared) {
    return shared.update_price(price, time_ns != nullptr ? std::optional{wall_time_at(*time_ns)} : std::nullopt,
                               volume);
  });
}

warpglass_status warpglass_live_chart_set_title(warpglass_live_chart* chart, const char* title, const char* subtitle) {
  return with_live_chart(chart, [&](SharedChart& shared) {
    shared.set_heading({api::text_or_empty(title), api::text_or_empty(subtitle)});
    return Status{};
  });
}

warpglass_status warpglass_live_chart_set_stale(warpglass_live_chart* chart, const char* why) {
  return with_live_chart(chart, [&](SharedChart& shared) {
    shared.set_stale(api::text_or_empty(why));
    return Status{};
  });
}

warpglass_status warpglass_live_chart_picture(const warpglass_live_chart* chart, warpglass_buffer* picture) {
  return with_live_chart(chart, [&](SharedChart& shared) {
    auto bytes = shared.picture(shared.settings().viewpoint);
    return bytes ? api::hand_over(std::move(*bytes), picture) : bytes.error();
  });
}

warpglass_status warpglass_chart_server_start(const warpglass_chart_server_options* options,
                                              warpglass_chart_server** server) {
  const auto start = [&]() -> Status {
    if (server == nullptr) return Error{"the place for the server is null"};
    const warpglass_chart_server_options given = api::options_from(options);
    ChartServerOptions wanted{.port = given.port, .allows_other_origins = true};
    if (given.address != nullptr) wanted.address = given.address;
    const std::string hosts = api::text_or_empty(given.allowed_hosts);
    for (const std::string_view host : split(hosts, ',')) {
      if (!trimmed(host).empty()) wanted.allowed_hosts.emplace_back(trimmed(host));
    }
    auto running = ChartServer::start(std::move(wanted));
    if (!running) return running.error();
    *server = new warpglass_chart_server{std::move(*running)};
    return {};
  };
  return api::guarded(start, WARPGLASS_UNAVAILABLE);
}

void warpglass_chart_server_stop(warpglass_chart_server* server) { delete server; }

warpglass_status warpglass_chart_server_address(const warpglass_chart_server* server, warpglass_buffer* address) {
  return with_chart_server(server, [&](ChartServer& running) { return api::hand_over(running.address(), address); });
}

warpglass_status warpglass_chart_server_set(warpglass_chart_server* server, const char* name,
                                            const warpglass_live_chart* chart) {
  return with_chart_server(server, [&](ChartServer& running) {
    return running.set(api::text_or_empty(name), chart != nullptr ? chart->shared : nullptr);
  });
}
