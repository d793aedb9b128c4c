#pragma once

#include <cstdint>

#include "base/result.hpp"
#include "net/http.hpp"

namespace warpglass::net {

enum class Role : std::uint8_t { reader, owner };

// Who may use a server: those who have a token, under one of its names, from its own pages.
struct Access {
  std::string token;
  std::string cookie;  // its name: browsers share a host's cookies among its ports
  bool is_loopback = true;
  std::vector<std::string> allowed_hosts;  // beside addresses, localhost and this host's name
  std::string read_only_token;
  bool is_secure = false;
  // Lets in other sites' pages when they give the token itself, and not by the cookie that a browser adds for them.
  bool allows_other_origins = false;

  // With new tokens, for a server on that address and port.
  static Result<Access> for_server(const std::string& address, std::uint16_t port);

  // The error is the refusal to send.
  Expected<Role, Response> admit(const Request& request) const;
  // For routes that need no token.
  bool admits_anyone(const Request& request) const;
  // The value of a Set-Cookie header that keeps the role's token.
  std::string cookie_for(Role role) const;
};

// With the headers that keep a browser from storing it, guessing its type or running anything in it.
Response reply(int status, std::string body, std::string type = "text/plain; charset=utf-8");
Response refuse_host();

// "http://127.0.0.1:9400/?token=...", with this host's name for an address that means any.
std::string address_to_open(const std::string& address, std::uint16_t port, const Access& access,
                            std::string_view path = "/");
// The command that brings a loopback port to the user's own machine. Empty unless we run under SSH.
std::string ssh_forwarding_line(const std::string& address, std::uint16_t port);

}  // namespace warpglass::net
