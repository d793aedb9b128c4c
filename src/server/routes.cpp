#include "server/routes.hpp"

#include <algorithm>

#include "base/proc.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "server/metrics.hpp"
#include "server/status_page.hpp"

namespace warpglass {
namespace {

net::Response reply(int status, std::string body, std::string type = "text/plain; charset=utf-8") {
  return {status,
          {{"content-type", std::move(type)},
           {"cache-control", "no-store"},
           {"x-content-type-options", "nosniff"},
           {"referrer-policy", "no-referrer"},
           {"content-security-policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"}},
          std::move(body)};
}

// In a time that does not tell how much of a guess was right.
bool is_secret(std::string_view guess, std::string_view secret) {
  if (guess.size() != secret.size()) return false;
  unsigned difference = 0;
  for (std::size_t at = 0; at < secret.size(); ++at) difference |= static_cast<unsigned char>(guess[at] ^ secret[at]);
  return difference == 0;
}

}  // namespace

Routes::Routes(const Watch& watch, Access access, bool has_dcgm_names)
    : watch_(watch), access_(std::move(access)), has_dcgm_names_(has_dcgm_names) {}

// A web page can point a name of its own at our address, and then read what it asks for under that name.
bool Routes::is_host_allowed(const net::Request& request, bool is_open_route) const {
  const std::vector<std::string>& allowed = access_.allowed_hosts;
  // Prometheus finds hosts under names that they do not know, and these routes are open to the network anyway.
  if (is_open_route && !access_.is_loopback && allowed.empty()) return true;
  const std::string host = net::host_of(net::header_of(request.headers, "host"));
  return net::is_ip_address(host) || host == "localhost" || host == lowercased(host_name()) ||
         std::any_of(allowed.begin(), allowed.end(),
                     [&](const std::string& name) { return net::host_of(name) == host; });
}

bool Routes::has_token(const net::Request& request) const {
  const auto cookies = split(net::header_of(request.headers, "cookie"), ';');
  return is_secret(net::query_parameter(request.target, "token").value_or(""), access_.token) ||
         is_secret(net::header_of(request.headers, "authorization"), "Bearer " + access_.token) ||
         std::any_of(cookies.begin(), cookies.end(), [&](std::string_view cookie) {
           return is_secret(trimmed(cookie), access_.cookie + "=" + access_.token);
         });
}

net::Response Routes::metrics(const WatchView& view) const {
  Exposition out;
  add_metrics(view, out);
  if (has_dcgm_names_) add_dcgm_metrics(view.machine, out);
  return reply(200, out.text(), "text/plain; version=0.0.4; charset=utf-8");
}

net::Response Routes::page(const WatchView& view) const {
  net::Response response = reply(200, status_page(view, watch_.day()), "text/html; charset=utf-8");
  response.headers.emplace_back("set-cookie", access_.cookie + "=" + access_.token + "; HttpOnly; SameSite=Strict");
  return response;
}

net::Response Routes::answer(const net::Request& request, Time time) const {
  const std::string_view path = request.path();
  const bool is_open_route = path == "/metrics" || path == "/healthz";
  if (!is_host_allowed(request, is_open_route))
    return reply(403, "This server does not answer to that name. Add it with --allow-host.\n");
  if (!is_open_route && !has_token(request))
    return reply(401, "This needs the token. Open the address that warpglass serve printed on its first line.\n");
  if (!is_open_route && path != "/") return reply(404, "There is no such page.\n");
  if (request.method != "GET" && request.method != "HEAD") {
    net::Response refusal = reply(405, "Only GET and HEAD are allowed.\n");
    refusal.headers.emplace_back("allow", "GET, HEAD");
    return refusal;
  }
  const auto view = watch_.view();
  if (time - view->machine.time > kOldestView) return reply(503, "The devices are not being watched.\n");
  if (path == "/healthz") return reply(200, "ok\n");
  return path == "/metrics" ? metrics(*view) : page(*view);
}

}  // namespace warpglass
