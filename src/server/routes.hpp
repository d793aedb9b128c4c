#pragma once

#include "engine/watch/watch.hpp"
#include "net/http.hpp"

namespace warpglass {

struct Access {
  std::string token;
  std::string cookie;  // its name: browsers share a host's cookies among its ports
  bool is_loopback = true;
  std::vector<std::string> allowed_hosts;  // beside addresses, localhost and this host's name
};

// Answers from what the watch already knows. No request changes anything, or reaches a driver.
class Routes {
 public:
  // A view older than this means that the watch has hung.
  static constexpr Duration kOldestView = std::chrono::seconds{15};

  Routes(const Watch& watch, Access access, bool has_dcgm_names);

  net::Response answer(const net::Request& request, Time time) const;

 private:
  bool is_host_allowed(const net::Request& request, bool is_open_route) const;
  bool has_token(const net::Request& request) const;
  net::Response metrics(const WatchView& view) const;
  net::Response page(const WatchView& view) const;

  const Watch& watch_;
  Access access_;
  bool has_dcgm_names_;
};

}  // namespace warpglass
