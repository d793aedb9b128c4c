#include "server/routes.hpp"

#include <algorithm>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "net/websocket.hpp"
#include "web_files.hpp"

namespace warpglass {
namespace {

constexpr std::string_view kProtocol = "warpglass.v1";
constexpr std::string_view kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

std::string type_of_file(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

net::Response page_file(std::string_view name, std::string text) {
  net::Response response = net::reply(200, std::move(text), type_of_file(name));
  for (auto& [header, value] : response.headers) {
    if (header == "content-security-policy") value = kPagePolicy;
  }
  return response;
}

bool speaks_our_version(std::string_view offered) {
  const auto names = split(offered, ',');
  return std::any_of(names.begin(), names.end(), [](std::string_view name) { return trimmed(name) == kProtocol; });
}

}  // namespace

const Mount* Routes::mount_for(std::string_view path) const {
  const auto found = std::find_if(content_.mounts.begin(), content_.mounts.end(), [&](const Mount& mount) {
    return mount.path.ends_with('/') ? path.starts_with(mount.path) : path == mount.path;
  });
  return found == content_.mounts.end() ? nullptr : &*found;
}

net::Response Routes::open_feed(const net::Request& request, net::Role role) const {
  const auto number = parse_integer(net::query_parameter(request.target, "recording").value_or("0"));
  if (!number || *number < 0 || *number >= std::ssize(content_.feeds))
    return net::reply(404, "There is no such recording.\n");
  const std::string_view offered = net::header_of(request.headers, "sec-websocket-protocol");
  if (!offered.empty() && !speaks_our_version(offered))
    return net::reply(400, "This server speaks " + std::string(kProtocol) + ".\n");
  net::Response response{.status = 101};
  if (!offered.empty()) response.headers.emplace_back("sec-websocket-protocol", kProtocol);
  response.upgrade = [&open = content_.feeds[*number], role](std::shared_ptr<net::WebSocket> socket) {
    return open(std::move(socket), role);
  };
  return response;
}

net::Response Routes::page(net::Role role) const {
  std::string html{web_file("index.html").value_or("")};
  const std::size_t end = html.find("</noscript>");
  if (content_.without_scripts && end != std::string::npos) html.insert(end, content_.without_scripts());
  net::Response response = page_file("index.html", std::move(html));
  response.headers.emplace_back("set-cookie", access_.cookie_for(role));
  return response;
}

net::Response Routes::answer(net::Request request) const {
  const bool lacks_slash = !base_path_.empty() && request.path() == base_path_;
  if (!base_path_.empty() && request.path().starts_with(base_path_ + "/")) request.target.erase(0, base_path_.size());
  const std::string_view path = request.path();
  const Mount* const mount = mount_for(path);
  const bool is_open = mount && mount->is_open;
  if (is_open && !access_.admits_anyone(request)) return net::refuse_host();
  const auto role = is_open ? net::Role::reader : access_.admit(request);
  if (!role) return role.error();

  const auto file = path.starts_with('/') ? web_file(path.substr(1)) : std::nullopt;
  if (!mount && !file && !lacks_slash && path != "/" && path != "/ws")
    return net::reply(404, "There is no such page.\n");
  if (request.method != "GET" && request.method != "HEAD") {
    net::Response refusal = net::reply(405, "Only GET and HEAD are allowed.\n");
    refusal.headers.emplace_back("allow", "GET, HEAD");
    return refusal;
  }
  if (lacks_slash) {
    net::Response redirection = net::reply(307, "The page's address ends with a slash.\n");
    redirection.headers.emplace_back("location", base_path_ + "/" + request.target.substr(path.size()));
    return redirection;
  }
  if (mount && mount->is_quick) return mount->handler(request);
  if (mount) return {.later = [mount, request] { return mount->handler(request); }};
  if (path == "/ws") return open_feed(request, *role);
  return path == "/" || path == "/index.html" ? page(*role) : page_file(path, std::string(*file));
}

}  // namespace warpglass
