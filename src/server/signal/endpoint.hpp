#pragma once

#include <string>

#include "base/result.hpp"

namespace warpglass::service {

struct Endpoint {
  std::string address;    // as libzmq takes it
  bool is_local = false;  // no other host can be at the far end

  // Empty unless it is an ipc:// address in the file system.
  std::string socket_file() const;
};

// "tcp://HOST:PORT" or "ipc://PATH". Only numeric loopback addresses and "localhost" count as local.
Result<Endpoint> parse_endpoint(std::string_view text);

// libzmq would delete whatever is at an ipc:// address, be it a user's file or a running service's socket.
Status check_bindable(const Endpoint& endpoint);

}  // namespace warpglass::service
