#pragma once

#include <optional>
#include <stop_token>

#include "base/time.hpp"
#include "net/http.hpp"
#include "net/url.hpp"

namespace warpglass::net {

struct ClientLimits {
  Duration time = std::chrono::seconds{10};  // for all of it, from looking up the name to the last byte
  std::size_t body_bytes = 64 << 20;         // of the answer, or of each message
  std::stop_token stop;                      // makes a call that is waiting fail, within 50 ms
};

// One request on a connection of its own, to the URL's target. It follows no redirect and uses no proxy. With https,
// the server's certificate must be for its host, and from an authority of the system's or of SSL_CERT_FILE.
Result<Response> fetch(const Url& url, const Request& request = {}, const ClientLimits& limits = {});

// The client's end of a WebSocket, for one thread. It answers pings while it waits in `receive`.
class WebSocketClient {
 public:
  struct Message {
    std::string bytes;
    bool is_binary = false;
  };

  // Checks certificates as `fetch` does. The time limit is for connecting, and then for each `send`.
  static Result<WebSocketClient> connect(const Url& url, const Headers& headers = {}, const ClientLimits& limits = {});
  WebSocketClient(WebSocketClient&&) noexcept;
  WebSocketClient& operator=(WebSocketClient&&) noexcept;
  ~WebSocketClient();

  Status send(std::string_view text);
  // Empty when none has come in that time. After an error the connection is of no more use.
  Result<std::optional<Message>> receive(Duration patience);

 private:
  class Session;
  explicit WebSocketClient(std::unique_ptr<Session> session);

  std::unique_ptr<Session> session_;
};

}  // namespace warpglass::net
