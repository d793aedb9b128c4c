#pragma once

#include <functional>
#include <memory>

#include "base/result.hpp"
#include "base/time.hpp"
#include "net/http.hpp"

namespace warpglass::net {

struct ServerLimits {
  std::size_t connections = 256;  // one more ends the one that has been quiet for longest
  std::uint32_t header_bytes = 16 << 10;
  std::size_t body_bytes = 64 << 10;
  Duration to_ask = std::chrono::seconds{10};  // from the first byte of a request, or the connection's start
  Duration to_take_answer = std::chrono::seconds{30};
  Duration between_requests = std::chrono::minutes{2};
};

// HTTP/1.1 on one thread of its own, which also runs the handler. A client that stalls holds up no other.
class HttpServer {
 public:
  using Handler = std::function<Response(const Request&)>;

  // The address is numeric. Port 0 takes a free one. Clients wait until `serve` is called.
  static Result<HttpServer> listen(const std::string& address, std::uint16_t port, const ServerLimits& limits = {});
  HttpServer(HttpServer&&) noexcept;
  // Closes every connection, and waits only for a handler that is running.
  ~HttpServer();

  std::uint16_t port() const;
  // Call once. HEAD gets the handler's answer without its body.
  void serve(Handler handler);

 private:
  class Acceptor;
  explicit HttpServer(std::unique_ptr<Acceptor> acceptor);

  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace warpglass::net
