#pragma once

#include "net/access.hpp"

namespace warpglass {

// A route beside the page.
struct Mount {
  std::string path;  // with a slash at its end, everything below it
  std::function<net::Response(const net::Request&)> handler;
  bool is_quick = false;         // else it is called off the server's thread, and perhaps several times at once
  bool is_open = false;          // needs no token
  std::function<void()> cancel;  // may be set, to end slow answers when a file's server stops
};

// All that a server offers.
struct SiteContent {
  using Opener = std::function<std::unique_ptr<net::SocketListener>(std::shared_ptr<net::WebSocket>, net::Role)>;

  std::vector<Opener> feeds;  // one for each recording
  std::vector<Mount> mounts;
  std::function<std::string()> without_scripts;  // HTML for a browser that runs none
};

// Decides who gets what. No GET changes anything, or reaches a driver.
class Routes {
 public:
  // Routes are served below the base path, and also without it, for proxies that take it off.
  Routes(net::Access access, SiteContent content, std::string base_path = "")
      : access_(std::move(access)), content_(std::move(content)), base_path_(std::move(base_path)) {}

  net::Response answer(net::Request request) const;

 private:
  const Mount* mount_for(std::string_view path) const;
  net::Response open_feed(const net::Request& request, net::Role role) const;
  net::Response page(net::Role role) const;

  net::Access access_;
  SiteContent content_;
  std::string base_path_;
};

}  // namespace warpglass
