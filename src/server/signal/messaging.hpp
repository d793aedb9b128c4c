#pragma once

// The part of ZeroMQ that the service uses. libzmq is loaded at the first call: with its dozen dependencies, linking it
// would add milliseconds to the start of every command.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "server/signal/frame.hpp"

namespace warpglass::service {

using CurveKey = std::array<std::uint8_t, 32>;

struct KeyPair {
  CurveKey public_key{};
  CurveKey secret_key{};
};

Result<KeyPair> new_key_pair();
// Keys as text are 40 characters of Z85.
Result<CurveKey> key_from_text(std::string_view text);
Result<std::string> text_of_key(const CurveKey& key);

class MessagingContext {
 public:
  static Result<MessagingContext> create();

 private:
  friend class Socket;
  struct Terminate {
    void operator()(void* context) const noexcept;
  };
  explicit MessagingContext(void* context) : context_(context) {}

  std::unique_ptr<void, Terminate> context_;
};

struct Received {
  Message message;
  int connection = -1;  // its file descriptor, which a later one may get again
};

// For one thread at a time. It must be destroyed before its context.
class Socket {
 public:
  enum class Kind : std::uint8_t { router, reply, monitor };

  static Result<Socket> create(const MessagingContext& context, Kind kind);

  // A peer that sends a larger frame is disconnected.
  Status limit_frames(std::int64_t bytes);
  // Peers must then pass the authenticator, a reply socket at kAuthenticatorAddress.
  Status serve_with_curve(const KeyPair& keys);
  Status connect_with_curve(const KeyPair& keys, const CurveKey& server_key);
  // Gives the address, with the port that was taken.
  Result<std::string> bind(const std::string& address);
  Status connect(const std::string& address);

  // Neither waits. Nothing is received when no message is there, and one for a peer that has gone is dropped.
  Received receive();
  void send(const Message& message);

  // Gives a socket that tells of this one's connections as they end, and must outlive this one.
  Result<Socket> watch_endings(const MessagingContext& context);
  // Of such a socket. An ending is here before any message of a connection that takes the same number.
  std::vector<int> take_ended_connections();

  // Until one of the sockets has a message or the descriptor can be read. Says which of the sockets have.
  static std::vector<bool> wait(std::span<Socket* const> sockets, int descriptor);

  static constexpr const char* kAuthenticatorAddress = "inproc://zeromq.zap.01";

 private:
  struct Close {
    void operator()(void* socket) const noexcept;
  };
  explicit Socket(void* socket) : socket_(socket) {}
  template <class Value>
  Status set(int option, const Value& value);

  std::unique_ptr<void, Close> socket_;
};

}  // namespace warpglass::service
