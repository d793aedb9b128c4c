#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace warpglass::net {

// Its bytes may be shared among many sockets.
struct SocketMessage {
  std::shared_ptr<const std::string> bytes;
  bool is_binary = false;
};

// The text must be valid UTF-8.
SocketMessage text_message(std::string text);
SocketMessage binary_message(std::string bytes);

enum class CloseCode : std::uint16_t { done = 1000, going_away = 1001, against_policy = 1008, failed = 1011 };

// The server's end of a WebSocket. Any thread may use it, it never waits, and it may outlive the connection and the
// server.
class WebSocket {
 public:
  explicit WebSocket(std::size_t most_queued_bytes) : most_queued_bytes_(most_queued_bytes) {}

  void send(SocketMessage message);
  // After what is queued has been sent.
  void close(CloseCode code, std::string_view reason);
  // What the network has not taken yet. A sender that keeps this small never runs ahead of its client.
  std::size_t queued_bytes() const;
  bool is_connected() const;

  // The rest is for whatever carries the messages.
  struct Farewell {
    CloseCode code{};
    std::string reason;
  };
  struct Next {
    std::optional<SocketMessage> message;
    std::optional<Farewell> farewell;
  };

  // `wake` is called, under a lock, when there is something to do.
  void attach(std::function<void()> wake);
  void detach();
  bool has_overflowed() const;
  Next next() const;
  void pop();

 private:
  mutable std::mutex mutex_;
  std::function<void()> wake_;
  std::deque<SocketMessage> queue_;
  std::optional<Farewell> farewell_;
  std::size_t queued_bytes_ = 0;
  std::size_t most_queued_bytes_;
  bool has_overflowed_ = false;
};

// Is called on the server's thread, and so must be quick. It is destroyed when the connection ends.
class SocketListener {
 public:
  virtual ~SocketListener() = default;

  virtual void on_message(std::string_view bytes, bool is_binary) = 0;
};

}  // namespace warpglass::net
