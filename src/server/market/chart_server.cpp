#include "server/market/chart_server.hpp"

#include <fmt/core.h>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "server/market/chart_viewer.hpp"
#include "web_files.hpp"

namespace warpglass {
namespace embedded {
std::string_view market_page();
}

namespace {

// Each has a thread, and buffers the size of its picture.
constexpr std::size_t kMostChartViewers = 128;
// A viewer that does not acknowledge frames, and falls this far behind, is dropped.
constexpr std::size_t kMostQueuedFrameBytes = 16 << 20;
constexpr std::size_t kLongestViewerMessage = 1024;
constexpr std::int64_t kWidestWindow = 64;
constexpr std::string_view kChartPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

net::Response bad_request(const Error& error) {
  return net::reply(400, fmt::format("{}\n{}{}", error.message, error.fix, error.fix.empty() ? "" : "\n"));
}

net::Response chart_page(std::string cookie) {
  net::Response page = net::reply(200, std::string(embedded::market_page()), "text/html; charset=utf-8");
  for (auto& [name, value] : page.headers) {
    if (name == "content-security-policy") value = kChartPagePolicy;
  }
  page.headers.emplace_back("set-cookie", std::move(cookie));
  return page;
}

net::Response chart_socket(const std::shared_ptr<SharedChart>& chart, const Viewpoint& viewpoint,
                           std::string_view target) {
  std::optional<int> window;
  if (const auto text = net::query_parameter(target, "window")) {
    const std::int64_t frames = parse_integer(*text).value_or(0);
    if (frames < 1 || frames > kWidestWindow)
      return bad_request({fmt::format("window: it must be from 1 to {}", kWidestWindow)});
    window = static_cast<int>(frames);
  }
  return {.upgrade = [=](const std::shared_ptr<net::WebSocket>& socket) {
    return make_chart_viewer(*chart, viewpoint, window, socket);
  }};
}

net::Response chart_picture(const std::shared_ptr<SharedChart>& chart, const Viewpoint& viewpoint) {
  return {.later = [=] {
    auto picture = chart->picture(viewpoint);
    return picture ? net::reply(200, std::move(*picture), std::string(media_type(viewpoint.options.format)))
                   : bad_request(picture.error());
  }};
}

}  // namespace

ChartServer::ChartServer(ChartServerOptions options, net::Access access, net::HttpServer http)
    : options_(std::move(options)), access_(std::move(access)), http_(std::move(http)) {
  http_.serve([this](const net::Request& request) { return answer(request); });
}

Result<std::unique_ptr<ChartServer>> ChartServer::start(ChartServerOptions options) {
  if (options.port < 0 || options.port > UINT16_MAX) return Error{fmt::format("{} is not a port", options.port)};
  auto http = net::HttpServer::listen(
      options.address, static_cast<std::uint16_t>(options.port),
      {.sockets = kMostChartViewers, .message_bytes = kLongestViewerMessage, .queued_bytes = kMostQueuedFrameBytes});
  if (!http) return http.error();
  auto access = net::Access::for_server(options.address, http->port());
  if (!access) return access.error();
  access->allowed_hosts = options.allowed_hosts;
  access->allows_other_origins = options.allows_other_origins;
  return std::unique_ptr<ChartServer>{new ChartServer{std::move(options), std::move(*access), std::move(*http)}};
}

Status ChartServer::set(const std::string& name, std::shared_ptr<SharedChart> chart) {
  if (net::percent_encoded(name) != name || name.starts_with('.'))
    return Error{fmt::format("'{}' cannot be part of an address", printable(name)), "use letters, digits, - and _"};
  const std::lock_guard lock{mutex_};
  charts_.erase(name);
  if (chart) charts_.emplace(name, std::move(chart));
  return {};
}

std::string ChartServer::address() const { return net::address_to_open(options_.address, port(), access_); }

std::shared_ptr<SharedChart> ChartServer::find(std::string_view name) const {
  const std::lock_guard lock{mutex_};
  const auto found = charts_.find(name);
  return found == charts_.end() ? nullptr : found->second;
}

net::Response ChartServer::answer(const net::Request& request) const {
  const auto role = access_.admit(request);
  if (!role) return role.error();
  if (request.method != "GET" && request.method != "HEAD") {
    net::Response refusal = net::reply(405, "Only GET and HEAD are allowed.\n");
    refusal.headers.emplace_back("allow", "GET, HEAD");
    return refusal;
  }
  const std::string_view path = request.path();
  const std::size_t slash = path.rfind('/');
  const std::string_view leaf = path.substr(slash + 1);
  const auto chart = path.starts_with('/') ? find(slash == 0 ? "" : path.substr(1, slash - 1)) : nullptr;
  if (!chart) return net::reply(404, "There is no such chart.\n");
  if (leaf.empty()) return chart_page(access_.cookie_for(*role));
  if (leaf == "page.js")
    return net::reply(200, std::string(web_file("market/page.js").value_or("")), "text/javascript; charset=utf-8");
  if (leaf == "candles.json" && options_.candles_json)
    return {.later = [this] { return net::reply(200, options_.candles_json(), "application/json"); }};

  const auto format = leaf.starts_with("chart.") ? chart::format_of_path(leaf) : std::nullopt;
  if (!format && leaf != "socket") return net::reply(404, "There is no such page.\n");
  const std::string_view query =
      std::string_view{request.target}.substr(std::min(path.size() + 1, request.target.size()));
  auto viewpoint = changed_by_query(chart->settings().viewpoint, query);
  if (!viewpoint) return bad_request(viewpoint.error());
  if (!format) return chart_socket(chart, *viewpoint, request.target);
  viewpoint->options.format = *format;
  return chart_picture(chart, *viewpoint);
}

}  // namespace warpglass
