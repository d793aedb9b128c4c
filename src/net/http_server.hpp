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

  std::size_t sockets = 200;  // WebSockets, beside the connections; one more is refused
  std::size_t message_bytes = 64 << 10;
  std::size_t queued_bytes = 256 << 20;        // a socket that has more waiting to be sent is closed
  Duration silence = std::chrono::minutes{1};  // likewise one that does not answer a ping
};

// PEM files. The certificate's may hold its chain, and the key too.
struct Certificate {
  std::string file;
  std::string key_file;
};

// HTTP/1.1 and WebSocket on one thread of its own, which also runs the handler and the sockets' listeners. A client
// that stalls holds up no other.
class HttpServer {
 public:
  using Handler = std::function<Response(const Request&)>;

  // The address is numeric. Port 0 takes a free one. Clients wait until `serve` is called.
  static Result<HttpServer> listen(const std::string& address, std::uint16_t port, const ServerLimits& limits = {});
  HttpServer(HttpServer&&) noexcept;
  // Closes every connection, and waits only for handlers that are running.
  ~HttpServer();

  std::uint16_t port() const;
  // Before `serve`. It then speaks TLS only.
  Status use_tls(const Certificate& certificate);
  // Call once. HEAD gets the handler's answer without its body.
  void serve(Handler handler);

 private:
  class Acceptor;
  explicit HttpServer(std::unique_ptr<Acceptor> acceptor);

  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace warpglass::net
