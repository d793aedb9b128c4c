#include "net/http_server.hpp"

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <fmt/core.h>
#include <netinet/tcp.h>

#include <list>
#include <optional>
#include <thread>

#include "base/files.hpp"
#include "base/function_ref.hpp"
#include "base/text.hpp"
#include "net/transport.hpp"
#include "net/websocket.hpp"

namespace warpglass::net {
namespace {

using Message = http::request<http::string_body>;

constexpr Duration kPauseAfterFailedAccept = std::chrono::milliseconds{100};
constexpr Duration kLongestFarewell = std::chrono::seconds{1};
constexpr std::size_t kThreadsForSlowAnswers = 4;
// The kernel would take megabytes from us, and so hide for seconds that a client is falling behind.
constexpr int kMostUnsentBytes = 128 << 10;
constexpr std::size_t kMostPemBytes = 1 << 20;

Response plain_failure(http::status status) {
  return {
      static_cast<int>(status), {{"content-type", "text/plain"}}, std::string(http::obsolete_reason(status)) + "\n"};
}

http::status status_for(ErrorCode error) {
  if (error == http::error::header_limit) return http::status::request_header_fields_too_large;
  return error == http::error::body_limit ? http::status::payload_too_large : http::status::bad_request;
}

Response guarded(FunctionRef<Response()> make) {
  try {
    return make();
  } catch (const std::exception&) {
    return plain_failure(http::status::internal_server_error);
  }
}

// Carries a WebSocket's queue to its client, and the client's messages to its listener.
class SocketSession : public std::enable_shared_from_this<SocketSession> {
 public:
  SocketSession(std::unique_ptr<Transport> transport, const ServerLimits& limits)
      : transport_(std::move(transport)), queue_(std::make_shared<WebSocket>(limits.queued_bytes)) {
    setsockopt(transport_->next_layer().native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMostUnsentBytes,
               sizeof kMostUnsentBytes);
    stream_.set_option(websocket::stream_base::timeout{limits.to_ask, limits.silence, true});
    stream_.read_message_max(limits.message_bytes);
    stream_.auto_fragment(false);
  }
  ~SocketSession() { end(); }

  void accept(const Message& request, Response response) {
    stream_.set_option(websocket::stream_base::decorator{[headers = response.headers](websocket::response_type& reply) {
      reply.set(http::field::server, "warpglass");
      for (const auto& [name, value] : headers) reply.insert(name, value);
    }});
    stream_.async_accept(request, [self = shared_from_this(), upgrade = std::move(response.upgrade)](ErrorCode error) {
      if (error) return;
      self->queue_->attach([executor = self->stream_.get_executor(), weak = self->weak_from_this()] {
        asio::post(executor, [weak] {
          if (const auto session = weak.lock()) session->write();
        });
      });
      self->guard([&] { self->listener_ = upgrade(self->queue_); });
      self->read();
    });
  }

  void end() {
    queue_->detach();
    listener_.reset();
    transport_->close();
  }

 private:
  void guard(FunctionRef<void()> action) {
    try {
      action();
    } catch (const std::exception&) {
      queue_->close(CloseCode::failed, "the server failed");
    }
  }

  void read() {
    stream_.async_read(buffer_, [self = shared_from_this()](ErrorCode error, std::size_t size) {
      if (error) return self->end();
      const std::string_view bytes{static_cast<const char*>(self->buffer_.data().data()), size};
      if (self->listener_) self->guard([&] { self->listener_->on_message(bytes, self->stream_.got_binary()); });
      self->buffer_.clear();
      self->read();
    });
  }

  void write() {
    if (queue_->has_overflowed()) return end();
    if (is_writing_) return;
    const WebSocket::Next next = queue_->next();
    is_writing_ = next.message || next.farewell;
    if (next.farewell) {
      const websocket::close_reason reason{static_cast<websocket::close_code>(next.farewell->code),
                                           next.farewell->reason};
      stream_.async_close(reason, [self = shared_from_this()](ErrorCode) { self->end(); });
    } else if (next.message) {
      stream_.binary(next.message->is_binary);
      stream_.async_write(asio::buffer(*next.message->bytes),
                          [self = shared_from_this(), kept = next.message->bytes](ErrorCode error, std::size_t) {
                            if (error) return self->end();
                            self->queue_->pop();
                            self->is_writing_ = false;
                            self->write();
                          });
    }
  }

  std::unique_ptr<Transport> transport_;
  WebSocketStream stream_{*transport_};
  boost::beast::flat_buffer buffer_;
  std::shared_ptr<WebSocket> queue_;
  std::unique_ptr<SocketListener> listener_;
  bool is_writing_ = false;
};

// What the connections of one server share.
struct Site {
  ServerLimits limits;
  HttpServer::Handler handler;
  std::optional<asio::ssl::context> tls;
  std::optional<asio::thread_pool> slow_answers;  // from the first that there is
  std::list<std::weak_ptr<SocketSession>> sockets;
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Site& site)
      : transport_(std::make_unique<Transport>(std::move(socket))), timer_(transport_->get_executor()), site_(site) {}

  Time last_answered() const { return last_answered_; }

  void start() {
    if (!site_.tls) return read_request();
    allow(site_.limits.to_ask);
    transport_->start_tls(*site_.tls)
        .async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](ErrorCode error) {
          if (!error) self->read_request();
        });
  }

  void close() {
    is_closed_ = true;
    if (transport_) transport_->close();
  }

 private:
  void allow(Duration time) {
    timer_.expires_after(time);
    timer_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->close();
    });
  }

  void read_request() {
    allow(site_.limits.to_ask);
    parser_.emplace();
    parser_->header_limit(site_.limits.header_bytes);
    parser_->body_limit(site_.limits.body_bytes);
    http::async_read(*transport_, buffer_, *parser_, [self = shared_from_this()](ErrorCode error, std::size_t) {
      if (!error) return self->answer(self->parser_->release());
      if (error != http::error::end_of_stream) self->write(plain_failure(status_for(error)), false, false);
    });
  }

  void answer(Message message) {
    Request request{message.method_string(), message.target(), {}, std::move(message.body())};
    for (const auto& field : message) request.headers.emplace_back(lowercased(field.name_string()), field.value());
    last_answered_ = now();
    Response response = guarded([&] { return site_.handler(request); });
    const bool is_head = message.method() == http::verb::head;
    if (response.later) return answer_later(std::move(response.later), message.keep_alive(), is_head);
    if (response.upgrade) return hand_over(message, std::move(response));
    write(std::move(response), message.keep_alive(), is_head);
  }

  void answer_later(std::function<Response()> make, bool keep_alive, bool is_head) {
    timer_.cancel();
    if (!site_.slow_answers) site_.slow_answers.emplace(kThreadsForSlowAnswers);
    asio::post(*site_.slow_answers, [self = shared_from_this(), executor = timer_.get_executor(),
                                     make = std::move(make), keep_alive, is_head]() mutable {
      Response response = self->is_closed_ ? Response{} : guarded(make);
      asio::post(executor, [self = std::move(self), response = std::move(response), keep_alive, is_head]() mutable {
        self->write(std::move(response), keep_alive, is_head);
      });
    });
  }

  void hand_over(const Message& request, Response response) {
    if (!websocket::is_upgrade(request)) {
      Response refusal = plain_failure(http::status::upgrade_required);
      refusal.headers.emplace_back("upgrade", "websocket");
      return write(std::move(refusal), request.keep_alive(), request.method() == http::verb::head);
    }
    site_.sockets.remove_if([](const auto& socket) { return socket.expired(); });
    if (site_.sockets.size() >= site_.limits.sockets)
      return write(plain_failure(http::status::service_unavailable), false, false);
    const auto session = std::make_shared<SocketSession>(std::move(transport_), site_.limits);
    site_.sockets.push_back(session);
    session->accept(request, std::move(response));
  }

  void write(Response response, bool keep_alive, bool is_head) {
    response_ = {};
    response_.result(response.status);
    for (const auto& [name, value] : response.headers) response_.insert(name, value);
    response_.keep_alive(keep_alive);
    response_.content_length(response.body.size());
    if (!is_head) response_.body() = std::move(response.body);
    allow(site_.limits.to_take_answer);
    http::async_write(*transport_, response_, [self = shared_from_this(), keep_alive](ErrorCode error, std::size_t) {
      std::string{}.swap(self->response_.body());
      if (!error) keep_alive ? self->await_request() : self->take_leave();
    });
  }

  void await_request() {
    if (buffer_.size() > 0) return read_request();
    allow(site_.limits.between_requests);
    transport_->async_read_some(buffer_.prepare(1), [self = shared_from_this()](ErrorCode error, std::size_t size) {
      self->buffer_.commit(size);
      if (!error) self->read_request();
    });
  }

  // Closing with input unread would reset the connection, and the client might never see our answer.
  void take_leave() {
    ErrorCode ignored;
    transport_->next_layer().shutdown(tcp::socket::shutdown_send, ignored);
    allow(kLongestFarewell);
    discard_input();
  }

  void discard_input() {
    transport_->next_layer().async_read_some(buffer_.prepare(site_.limits.header_bytes),
                                             [self = shared_from_this()](ErrorCode error, std::size_t) {
                                               if (!error) self->discard_input();
                                             });
  }

  std::unique_ptr<Transport> transport_;  // until a WebSocket takes it
  asio::steady_timer timer_;
  Site& site_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
  Time last_answered_ = now();
  std::atomic<bool> is_closed_ = false;
};

}  // namespace

class HttpServer::Acceptor {
 public:
  explicit Acceptor(const ServerLimits& limits) { site_.limits = limits; }
  ~Acceptor() {
    context_.stop();
    if (thread_.joinable()) thread_.join();
    site_.slow_answers.reset();
    for (const auto& socket : site_.sockets) {
      if (const auto session = socket.lock()) session->end();
    }
  }

  ErrorCode listen(const tcp::endpoint& endpoint) {
    ErrorCode error;
    const int type = SOCK_STREAM | SOCK_CLOEXEC;
    socket_.assign(endpoint.protocol(), ::socket(endpoint.protocol().family(), type, 0), error);
    if (!error) socket_.set_option(tcp::acceptor::reuse_address{true}, error);
    if (!error) socket_.bind(endpoint, error);
    if (!error) socket_.listen(tcp::acceptor::max_listen_connections, error);
    if (!error) port_ = socket_.local_endpoint(error).port();
    return error;
  }

  std::uint16_t port() const { return port_; }

  Status use_tls(const Certificate& certificate) {
    const std::string& key_file = certificate.key_file.empty() ? certificate.file : certificate.key_file;
    const auto chain = read_file(certificate.file, kMostPemBytes);
    const auto key = read_file(key_file, kMostPemBytes);
    if (!chain || !key) return chain ? key.error() : chain.error();
    asio::ssl::context tls{asio::ssl::context::tls_server};
    SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
    // Else OpenSSL would ask for a passphrase on the terminal, which is the program's.
    tls.set_password_callback([](std::size_t, asio::ssl::context::password_purpose) { return std::string{}; });
    ErrorCode error;
    tls.use_certificate_chain(asio::buffer(*chain), error);
    if (error) return Error{certificate.file + " holds no certificate in PEM form"};
    tls.use_private_key(asio::buffer(*key), asio::ssl::context::pem, error);
    if (error || SSL_CTX_check_private_key(tls.native_handle()) != 1) {
      return Error{fmt::format("{} does not hold the key of {}", key_file, certificate.file),
                   "give the key in PEM form, without a passphrase"};
    }
    site_.tls = std::move(tls);
    return {};
  }

  void serve(Handler handler) {
    site_.handler = std::move(handler);
    accept();
    thread_ = std::thread{[this] { context_.run(); }};
  }

 private:
  void accept() {
    socket_.async_accept([this](ErrorCode error, tcp::socket socket) {
      if (error) {
        // With no descriptor to spare, trying again at once would spin.
        pause_.expires_after(kPauseAfterFailedAccept);
        return pause_.async_wait([this](ErrorCode) { accept(); });
      }
      make_room();
      socket.set_option(tcp::no_delay{true}, error);
      const auto connection = std::make_shared<Connection>(std::move(socket), site_);
      connections_.push_back(connection);
      connection->start();
      accept();
    });
  }

  void make_room() {
    connections_.remove_if([](const auto& connection) { return connection.expired(); });
    if (connections_.size() < site_.limits.connections) return;
    const auto quietest = std::min_element(connections_.begin(), connections_.end(), [](const auto& a, const auto& b) {
      return a.lock()->last_answered() < b.lock()->last_answered();
    });
    if (const auto connection = quietest->lock()) connection->close();
    connections_.erase(quietest);
  }

  Site site_;
  asio::io_context context_{1};
  tcp::acceptor socket_{context_};
  asio::steady_timer pause_{context_};
  std::list<std::weak_ptr<Connection>> connections_;
  std::uint16_t port_ = 0;
  std::thread thread_;
};

Result<HttpServer> HttpServer::listen(const std::string& address, std::uint16_t port, const ServerLimits& limits) {
  ErrorCode error;
  const auto ip = asio::ip::make_address(address, error);
  if (error) return Error{"'" + address + "' is not an IP address", "write it like 127.0.0.1, 0.0.0.0 or ::"};
  auto acceptor = std::make_unique<Acceptor>(limits);
  error = acceptor->listen({ip, port});
  if (!error) return HttpServer{std::move(acceptor)};
  return Error{fmt::format("cannot listen on port {} of {}: {}", port, address, error.message()),
               error == asio::error::address_in_use ? "stop what has that port, or choose another" : ""};
}

HttpServer::HttpServer(std::unique_ptr<Acceptor> acceptor) : acceptor_(std::move(acceptor)) {}
HttpServer::HttpServer(HttpServer&&) noexcept = default;
HttpServer::~HttpServer() = default;

std::uint16_t HttpServer::port() const { return acceptor_->port(); }
Status HttpServer::use_tls(const Certificate& certificate) { return acceptor_->use_tls(certificate); }
void HttpServer::serve(Handler handler) { acceptor_->serve(std::move(handler)); }

}  // namespace warpglass::net
