#include "server/signal/messaging.hpp"

#include <fmt/core.h>
#include <zmq.h>

#include <algorithm>
#include <cstring>

#include "base/shared_library.hpp"

namespace warpglass::service {
namespace {

constexpr std::size_t kKeyTextLength = 40;
// Lets the last replies leave when the service stops.
constexpr int kLingerMs = 250;
// Requests that libzmq holds for each peer before the service has seen them.
constexpr int kWaitingMessages = 16;
constexpr int kKeepAliveIdleSeconds = 60;
// A copy of less costs less than sharing it.
constexpr std::size_t kSmallestSharedFrame = 4096;

// clang-format off
#define WARPGLASS_ZMQ_FUNCTIONS(X)                                                                          \
  X(ctx_new) X(ctx_term) X(strerror) X(curve_keypair) X(z85_decode) X(z85_encode)                           \
  X(socket) X(close) X(bind) X(connect) X(getsockopt) X(setsockopt) X(socket_monitor) X(poll) X(send)       \
  X(msg_init) X(msg_init_data) X(msg_close) X(msg_data) X(msg_size) X(msg_get) X(msg_more) X(msg_recv) X(msg_send)
// clang-format on

struct ZmqApi {
#define WARPGLASS_DECLARE(name) decltype(&zmq_##name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WARPGLASS_ZMQ_FUNCTIONS(WARPGLASS_DECLARE)
#undef WARPGLASS_DECLARE
};

Result<ZmqApi> load_zmq() {
  const auto library = SharedLibrary::open("libzmq.so.5");
  if (!library) return Error{"cannot load ZeroMQ: " + library.error().message, "sudo apt-get install libzmq5"};
  ZmqApi api;
  bool is_whole = true;
#define WARPGLASS_BIND(name) is_whole &= library->bind("zmq_" #name, api.name);
  WARPGLASS_ZMQ_FUNCTIONS(WARPGLASS_BIND)
#undef WARPGLASS_BIND
  if (!is_whole) return Error{library->path() + " is too old", "install ZeroMQ 4.2 or later"};
  return api;
}

const Result<ZmqApi>& zmq() {
  static const Result<ZmqApi> api = load_zmq();
  return api;
}

Error zmq_error(std::string_view what) { return Error{fmt::format("{}: {}", what, zmq()->strerror(errno))}; }

struct ReceivedFrame {
  zmq_msg_t message;

  ReceivedFrame() { zmq()->msg_init(&message); }
  ReceivedFrame(const ReceivedFrame&) = delete;
  ~ReceivedFrame() { zmq()->msg_close(&message); }
};

void send_shared(void* socket, const Frame& frame, int flags) {
  using Owner = std::shared_ptr<const void>;
  const auto release = [](void*, void* owner) { delete static_cast<Owner*>(owner); };
  auto owner = std::make_unique<Owner>(frame.owner);
  zmq_msg_t message;
  if (zmq()->msg_init_data(&message, const_cast<char*>(frame.bytes.data()), frame.bytes.size(), release, owner.get()) !=
      0)
    return;
  std::ignore = owner.release();
  if (zmq()->msg_send(&message, socket, flags) < 0) zmq()->msg_close(&message);
}

}  // namespace

Result<KeyPair> new_key_pair() {
  if (!zmq()) return zmq().error();
  std::array<char, kKeyTextLength + 1> public_text{};
  std::array<char, kKeyTextLength + 1> secret_text{};
  if (zmq()->curve_keypair(public_text.data(), secret_text.data()) != 0) return zmq_error("cannot make CURVE keys");
  return KeyPair{*key_from_text(public_text.data()), *key_from_text(secret_text.data())};
}

Result<CurveKey> key_from_text(std::string_view text) {
  if (!zmq()) return zmq().error();
  CurveKey key{};
  const bool is_shaped = text.size() == kKeyTextLength &&
                         std::all_of(text.begin(), text.end(), [](char c) { return c > ' ' && c <= '}'; });
  if (!is_shaped || zmq()->z85_decode(key.data(), std::string(text).c_str()) == nullptr)
    return Error{"a key is not 40 characters of Z85"};
  return key;
}

Result<std::string> text_of_key(const CurveKey& key) {
  if (!zmq()) return zmq().error();
  std::array<char, kKeyTextLength + 1> text{};
  return std::string(zmq()->z85_encode(text.data(), key.data(), key.size()));
}

void MessagingContext::Terminate::operator()(void* context) const noexcept {
  while (zmq()->ctx_term(context) != 0 && errno == EINTR) {
  }
}

Result<MessagingContext> MessagingContext::create() {
  if (!zmq()) return zmq().error();
  void* context = zmq()->ctx_new();
  if (context == nullptr) return zmq_error("cannot start ZeroMQ");
  return MessagingContext{context};
}

void Socket::Close::operator()(void* socket) const noexcept {
  zmq()->socket_monitor(socket, nullptr, 0);
  zmq()->close(socket);
}

template <class Value>
Status Socket::set(int option, const Value& value) {
  if (zmq()->setsockopt(socket_.get(), option, &value, sizeof value) == 0) return {};
  return zmq_error(fmt::format("ZeroMQ refuses its option {}", option));
}

Result<Socket> Socket::create(const MessagingContext& context, Kind kind) {
  constexpr std::array kTypes{ZMQ_ROUTER, ZMQ_REP, ZMQ_PAIR};
  Socket socket{zmq()->socket(context.context_.get(), kTypes[static_cast<std::size_t>(kind)])};
  if (!socket.socket_) return zmq_error("cannot make a ZeroMQ socket");
  // TCP's keep-alives find a peer whose host has gone. ZeroMQ's own heartbeats would disconnect clients before 4.2.
  for (const auto& [option, value] :
       {std::pair{ZMQ_LINGER, kLingerMs}, std::pair{ZMQ_RCVHWM, kWaitingMessages}, std::pair{ZMQ_TCP_KEEPALIVE, 1},
        std::pair{ZMQ_TCP_KEEPALIVE_IDLE, kKeepAliveIdleSeconds}}) {
    if (const Status done = socket.set(option, value); !done) return done.error();
  }
  return socket;
}

Status Socket::limit_frames(std::int64_t bytes) { return set(ZMQ_MAXMSGSIZE, bytes); }

Status Socket::serve_with_curve(const KeyPair& keys) {
  if (Status done = set(ZMQ_CURVE_SERVER, 1); !done) return done.error().while_doing("turning on CURVE");
  if (Status done = set(ZMQ_ZAP_DOMAIN, std::array{'s', 'i', 'g', 'n', 'a', 'l'}); !done) return done;
  return set(ZMQ_CURVE_SECRETKEY, keys.secret_key);
}

Status Socket::connect_with_curve(const KeyPair& keys, const CurveKey& server_key) {
  if (Status done = set(ZMQ_CURVE_SERVERKEY, server_key); !done) return done.error().while_doing("turning on CURVE");
  if (Status done = set(ZMQ_CURVE_PUBLICKEY, keys.public_key); !done) return done;
  return set(ZMQ_CURVE_SECRETKEY, keys.secret_key);
}

Result<std::string> Socket::bind(const std::string& address) {
  if (const Status done = set(ZMQ_IPV6, int{address.starts_with("tcp://[")}); !done) return done.error();
  if (zmq()->bind(socket_.get(), address.c_str()) != 0) {
    const bool is_taken = errno == EADDRINUSE;
    Error error = zmq_error("cannot listen on " + address);
    if (is_taken) error.fix = "another service is there; stop it, or give --address another port";
    return error;
  }
  std::array<char, 512> bound{};
  std::size_t size = bound.size();
  return zmq()->getsockopt(socket_.get(), ZMQ_LAST_ENDPOINT, bound.data(), &size) == 0 ? bound.data() : address;
}

Status Socket::connect(const std::string& address) {
  if (Status done = set(ZMQ_IPV6, int{address.starts_with("tcp://[")}); !done) return done;
  if (zmq()->connect(socket_.get(), address.c_str()) != 0) return zmq_error("cannot connect to " + address);
  return {};
}

Received Socket::receive() {
  Received received;
  for (bool has_more = true; has_more;) {
    auto frame = std::make_shared<ReceivedFrame>();
    if (zmq()->msg_recv(&frame->message, socket_.get(), ZMQ_DONTWAIT) < 0) return {};
    has_more = zmq()->msg_more(&frame->message) != 0;
    received.connection = std::max(received.connection, zmq()->msg_get(&frame->message, ZMQ_SRCFD));
    received.message.push_back(
        {{static_cast<char*>(zmq()->msg_data(&frame->message)), zmq()->msg_size(&frame->message)}, frame});
  }
  return received;
}

void Socket::send(const Message& message) {
  for (const Frame& frame : message) {
    const int flags = ZMQ_DONTWAIT | (&frame == &message.back() ? 0 : ZMQ_SNDMORE);
    if (frame.bytes.size() < kSmallestSharedFrame) {
      zmq()->send(socket_.get(), frame.bytes.empty() ? "" : frame.bytes.data(), frame.bytes.size(), flags);
    } else {
      send_shared(socket_.get(), frame, flags);
    }
  }
}

Result<Socket> Socket::watch_endings(const MessagingContext& context) {
  constexpr const char* kAddress = "inproc://endings";
  auto monitor = create(context, Kind::monitor);
  if (!monitor) return monitor;
  // libzmq's own thread would stand still at a full queue of events.
  if (const Status done = monitor->set(ZMQ_RCVHWM, 0); !done) return done.error();
  if (zmq()->socket_monitor(socket_.get(), kAddress, ZMQ_EVENT_DISCONNECTED) != 0)
    return zmq_error("cannot watch connections");
  if (const Status done = monitor->connect(kAddress); !done) return done.error();
  return monitor;
}

// An event's first frame has its kind in two bytes, and the descriptor in four.
std::vector<int> Socket::take_ended_connections() {
  std::vector<int> ended;
  for (Message event = receive().message; !event.empty(); event = receive().message)
    std::memcpy(&ended.emplace_back(), event.front().bytes.data() + sizeof(std::uint16_t), sizeof(int));
  return ended;
}

std::vector<bool> Socket::wait(std::span<Socket* const> sockets, int descriptor) {
  std::vector<zmq_pollitem_t> items;
  for (const Socket* socket : sockets) items.push_back({socket->socket_.get(), 0, ZMQ_POLLIN, 0});
  items.push_back({nullptr, descriptor, ZMQ_POLLIN, 0});
  zmq()->poll(items.data(), static_cast<int>(items.size()), -1);
  std::vector<bool> ready;
  for (std::size_t index = 0; index < sockets.size(); ++index) ready.push_back(items[index].revents != 0);
  return ready;
}

}  // namespace warpglass::service
