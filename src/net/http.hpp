#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpglass::net {

// Names are in lower case.
using Headers = std::vector<std::pair<std::string, std::string>>;

inline std::string_view header_of(const Headers& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (key == name) return value;
  }
  return {};
}

struct Request {
  std::string method = "GET";
  std::string target;  // the path and the query, still encoded
  Headers headers;
  std::string body;

  std::string_view path() const { return std::string_view{target}.substr(0, target.find('?')); }
};

class SocketListener;
class WebSocket;

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
  // A server's handler may set one of these instead. `later` makes the answer on another thread, and may take its time.
  std::function<Response()> later;
  // Takes the connection as a WebSocket. The headers are added to the handshake's.
  std::function<std::unique_ptr<SocketListener>(std::shared_ptr<WebSocket>)> upgrade;

  bool is_success() const { return status >= 200 && status < 300; }
};

}  // namespace warpglass::net
