#pragma once

#include "base/time.hpp"
#include "net/http.hpp"
#include "net/url.hpp"

namespace warpglass::net {

struct ClientLimits {
  Duration time = std::chrono::seconds{10};  // for all of it, from looking up the name to the last byte
  std::size_t body_bytes = 64 << 20;
};

// One request on a connection of its own, to the URL's target. It follows no redirect and uses no proxy. With https,
// the server's certificate must be for its host, and from an authority of the system's or of SSL_CERT_FILE.
Result<Response> fetch(const Url& url, const Request& request = {}, const ClientLimits& limits = {});

}  // namespace warpglass::net
