#pragma once

#include <map>

#include "net/access.hpp"
#include "net/http_server.hpp"
#include "server/market/shared_chart.hpp"

namespace warpglass {

struct ChartServerOptions {
  std::string address = "127.0.0.1";
  int port = 0;
  std::vector<std::string> allowed_hosts;
  bool allows_other_origins = false;          // for pages that are given the token, as Dash's are
  std::function<std::string()> candles_json;  // when set, answers "candles.json"
};

// Serves each chart in a folder of its name: a page, "socket" for frames, and "chart.webp" and "chart.png".
class ChartServer {
 public:
  static Result<std::unique_ptr<ChartServer>> start(ChartServerOptions options);

  // The chart with the empty name is at the root. A null chart is removed, and its viewers keep their last frame.
  Status set(const std::string& name, std::shared_ptr<SharedChart> chart);

  std::uint16_t port() const { return http_.port(); }
  // With the token.
  std::string address() const;

 private:
  ChartServer(ChartServerOptions options, net::Access access, net::HttpServer http);

  net::Response answer(const net::Request& request) const;
  std::shared_ptr<SharedChart> find(std::string_view name) const;

  const ChartServerOptions options_;
  const net::Access access_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<SharedChart>, std::less<>> charts_;
  net::HttpServer http_;  // last, so that its thread ends first
};

}  // namespace warpglass
