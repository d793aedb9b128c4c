#include "net/http_server.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>

#include <list>
#include <optional>
#include <thread>

#include "base/text.hpp"

namespace warpglass::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr Duration kPauseAfterFailedAccept = std::chrono::milliseconds{100};
constexpr Duration kLongestFarewell = std::chrono::seconds{1};

Response plain_failure(http::status status) {
  return {
      static_cast<int>(status), {{"content-type", "text/plain"}}, std::string(http::obsolete_reason(status)) + "\n"};
}

http::status status_for(ErrorCode error) {
  if (error == http::error::header_limit) return http::status::request_header_fields_too_large;
  return error == http::error::body_limit ? http::status::payload_too_large : http::status::bad_request;
}

// Owns its socket through every request, so that one which asks for another protocol can hand it on in `answer`.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, const ServerLimits& limits, const HttpServer::Handler& handler)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), limits_(limits), handler_(handler) {}

  Time last_answered() const { return last_answered_; }

  void read_request() {
    allow(limits_.to_ask);
    parser_.emplace();
    parser_->header_limit(limits_.header_bytes);
    parser_->body_limit(limits_.body_bytes);
    http::async_read(socket_, buffer_, *parser_, [self = shared_from_this()](ErrorCode error, std::size_t) {
      if (!error) return self->answer(self->parser_->release());
      if (error != http::error::end_of_stream) self->write(plain_failure(status_for(error)), false, false);
    });
  }

  void close() {
    ErrorCode ignored;
    socket_.close(ignored);
  }

 private:
  void allow(Duration time) {
    timer_.expires_after(time);
    timer_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->close();
    });
  }

  Response handle(const Request& request) const {
    try {
      return handler_(request);
    } catch (const std::exception&) {
      return plain_failure(http::status::internal_server_error);
    }
  }

  void answer(http::request<http::string_body> message) {
    Request request{message.method_string(), message.target(), {}, std::move(message.body())};
    for (const auto& field : message) request.headers.emplace_back(lowercased(field.name_string()), field.value());
    last_answered_ = now();
    write(handle(request), message.keep_alive(), message.method() == http::verb::head);
  }

  void write(Response response, bool keep_alive, bool is_head) {
    response_ = {};
    response_.result(response.status);
    for (const auto& [name, value] : response.headers) response_.insert(name, value);
    response_.keep_alive(keep_alive);
    response_.content_length(response.body.size());
    if (!is_head) response_.body() = std::move(response.body);
    allow(limits_.to_take_answer);
    http::async_write(socket_, response_, [self = shared_from_this(), keep_alive](ErrorCode error, std::size_t) {
      std::string{}.swap(self->response_.body());
      if (!error) keep_alive ? self->await_request() : self->take_leave();
    });
  }

  void await_request() {
    if (buffer_.size() > 0) return read_request();
    allow(limits_.between_requests);
    socket_.async_wait(tcp::socket::wait_read, [self = shared_from_this()](ErrorCode error) {
      if (!error) self->read_request();
    });
  }

  // Closing with input unread would reset the connection, and the client might never see our answer.
  void take_leave() {
    ErrorCode ignored;
    socket_.shutdown(tcp::socket::shutdown_send, ignored);
    allow(kLongestFarewell);
    discard_input();
  }

  void discard_input() {
    socket_.async_read_some(buffer_.prepare(limits_.header_bytes),
                            [self = shared_from_this()](ErrorCode error, std::size_t) {
                              if (!error) self->discard_input();
                            });
  }

  tcp::socket socket_;
  asio::steady_timer timer_;
  const ServerLimits& limits_;
  const HttpServer::Handler& handler_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
  Time last_answered_ = now();
};

}  // namespace

class HttpServer::Acceptor {
 public:
  explicit Acceptor(const ServerLimits& limits) : limits_(limits) {}
  ~Acceptor() {
    context_.stop();
    if (thread_.joinable()) thread_.join();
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

  void serve(Handler handler) {
    handler_ = std::move(handler);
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
      const auto connection = std::make_shared<Connection>(std::move(socket), limits_, handler_);
      connections_.push_back(connection);
      connection->read_request();
      accept();
    });
  }

  void make_room() {
    connections_.remove_if([](const auto& connection) { return connection.expired(); });
    if (connections_.size() < limits_.connections) return;
    const auto quietest = std::min_element(connections_.begin(), connections_.end(), [](const auto& a, const auto& b) {
      return a.lock()->last_answered() < b.lock()->last_answered();
    });
    quietest->lock()->close();
    connections_.erase(quietest);
  }

  ServerLimits limits_;
  Handler handler_;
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
void HttpServer::serve(Handler handler) { acceptor_->serve(std::move(handler)); }

}  // namespace warpglass::net
