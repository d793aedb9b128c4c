#pragma once

// Private to http_client.cpp and http_server.cpp.

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/websocket/stream_fwd.hpp>
#include <boost/beast/websocket/teardown.hpp>

#include <functional>
#include <optional>

namespace boost::beast::http {}

namespace warpglass::net {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

// A connection, with TLS or without. It hides both that and the types of its callers, so that Beast is compiled for one
// kind of stream, and OpenSSL's glue for one kind of caller.
class Transport {
 public:
  using Tls = asio::ssl::stream<tcp::socket&>;
  using executor_type = tcp::socket::executor_type;  // NOLINT(readability-identifier-naming): Asio's name

  explicit Transport(tcp::socket socket) : socket_(std::move(socket)) {}

  executor_type get_executor() { return socket_.get_executor(); }
  tcp::socket& next_layer() { return socket_; }
  Tls& start_tls(asio::ssl::context& settings) { return tls_.emplace(socket_, settings); }

  void close() {
    ErrorCode ignored;
    socket_.close(ignored);
  }

  // The buffers may lie within the handler, so they are copied before it is moved.
  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    const auto first = gathered<asio::mutable_buffer>(buffers);
    Done done = erased(std::forward<Handler>(handler));
    tls_ ? tls_->async_read_some(first, std::move(done)) : socket_.async_read_some(first, std::move(done));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    const auto first = gathered<asio::const_buffer>(buffers);
    Done done = erased(std::forward<Handler>(handler));
    tls_ ? tls_->async_write_some(first, std::move(done)) : socket_.async_write_some(first, std::move(done));
  }

  template <class Handler>
  friend void async_teardown(boost::beast::role_type role, Transport& transport, Handler&& handler) {
    websocket::async_teardown(role, transport.socket_, std::forward<Handler>(handler));
  }

 private:
  using Done = std::function<void(ErrorCode, std::size_t)>;
  static constexpr std::size_t kGathered = 16;

  template <class Buffer, class Buffers>
  static std::array<Buffer, kGathered> gathered(const Buffers& buffers) {
    std::array<Buffer, kGathered> first{};
    std::size_t count = 0;
    for (const Buffer buffer : boost::beast::buffers_range_ref(buffers)) {
      if (buffer.size() > 0 && count < kGathered) first[count++] = buffer;
    }
    return first;
  }

  // Beast's handlers cannot be copied, as std::function needs.
  template <class Handler>
  static Done erased(Handler&& handler) {
    return [held = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
               ErrorCode error, std::size_t size) { (*held)(error, size); };
  }

  tcp::socket socket_;
  std::optional<Tls> tls_;
};

// Without compression: rows are coded already.
using WebSocketStream = websocket::stream<Transport&, false>;

}  // namespace warpglass::net
