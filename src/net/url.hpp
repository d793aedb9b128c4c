#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace warpglass::net {

struct Url {
  bool is_secure = false;
  std::string credentials;  // "user:password", decoded
  std::string host;         // an IPv6 address is without its brackets
  std::uint16_t port = 0;
  std::string target = "/";

  // "host:port", as the Host header has it.
  std::string authority() const;
  // Without the credentials and the path, either of which may be a secret.
  std::string origin() const;
};

// http and https only. An error does not repeat the text, which may hold a secret.
Result<Url> parse_url(std::string_view text);
// Likewise for ws and wss.
Result<Url> parse_socket_url(std::string_view text);
// In lower case, and without the port or brackets.
std::string host_of(std::string_view authority);
bool is_ip_address(const std::string& host);

std::string percent_encoded(std::string_view text);
std::string base64(std::string_view bytes);
std::optional<std::string> query_parameter(std::string_view target, std::string_view name);

}  // namespace warpglass::net
