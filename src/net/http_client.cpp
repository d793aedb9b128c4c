#include "net/http_client.hpp"

#include <boost/asio/connect.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <fmt/core.h>

#include <future>
#include <optional>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "net/transport.hpp"

namespace warpglass::net {
namespace {

constexpr std::uint32_t kMostHeaderBytes = 64 << 10;
constexpr std::size_t kReadBytes = 64 << 10;
constexpr Duration kStopCheckInterval = std::chrono::milliseconds{50};

std::string request_text(const Url& url, const Request& request) {
  std::string text = fmt::format("{} {} HTTP/1.1\r\nhost: {}\r\nuser-agent: warpglass\r\nconnection: close\r\n",
                                 request.method, url.target, url.authority());
  if (!url.credentials.empty()) text += fmt::format("authorization: Basic {}\r\n", base64(url.credentials));
  if (!request.body.empty()) text += fmt::format("content-length: {}\r\n", request.body.size());
  for (const auto& [name, value] : request.headers) text += fmt::format("{}: {}\r\n", name, printable(value));
  return text + "\r\n" + request.body;
}

void trust_system_authorities(asio::ssl::context& context) {
  ErrorCode ignored;
  context.set_default_verify_paths(ignored);
  if (environment_variable("SSL_CERT_FILE")) return;
  // A bundled OpenSSL looks only where Debian keeps them.
  for (const char* path : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"})
    context.load_verify_file(path, ignored);
}

// A connection whose operations are waited for. One that is left unfinished dies with the context.
class Line {
 public:
  Line(Url url, ClientLimits limits) : url_(std::move(url)), limits_(std::move(limits)) { renew_deadline(); }

  const Url& url() const { return url_; }
  Transport& transport() { return transport_; }
  std::size_t bytes_moved() const { return bytes_; }
  void renew_deadline() { deadline_ = now() + limits_.time; }

  Status open() {
    const Status connected = connect();
    return connected && url_.is_secure ? shake_hands() : connected;
  }

  // Runs what has been started until there is an outcome.
  ErrorCode wait_for(const std::optional<ErrorCode>& outcome, Time deadline) {
    context_.restart();
    while (!outcome && context_.poll_one() > 0) continue;
    while (!outcome) {
      if (limits_.stop.stop_requested()) return asio::error::operation_aborted;
      if (now() >= deadline) return asio::error::timed_out;
      context_.run_one_for(std::min(deadline - now(), kStopCheckInterval));
    }
    return *outcome;
  }

  template <class Start>
  ErrorCode await(Start start) {
    outcome_.reset();
    start([this](ErrorCode error, const auto&... results) {
      outcome_ = error;
      if constexpr ((std::is_same_v<std::decay_t<decltype(results)>, std::size_t> || ...)) bytes_ = (results, ...);
    });
    return wait_for(outcome_, deadline_);
  }

  Status failure(std::string_view what, ErrorCode error) const {
    if (!error) return {};
    if (error == asio::error::timed_out)
      return Error{fmt::format("{}: no answer within {}", what, format_duration(limits_.time))};
    if (error == http::error::body_limit || error == websocket::error::message_too_big)
      return Error{"the answer is larger than " + format_bytes(static_cast<std::int64_t>(limits_.body_bytes))};
    return Error{fmt::format("{}: {}", what, error.message())};
  }

 private:
  Status connect() {
    // A look-up cannot be cancelled, so it gets a thread that can be left behind.
    std::packaged_task look_up{[host = url_.host, port = std::to_string(url_.port)] {
      asio::io_context context;
      ErrorCode error;
      auto found = tcp::resolver{context}.resolve(host, port, tcp::resolver::numeric_service, error);
      return std::pair{error, std::move(found)};
    }};
    auto answer = look_up.get_future();
    std::thread{std::move(look_up)}.detach();
    while (answer.wait_for(std::min(deadline_ - now(), kStopCheckInterval)) != std::future_status::ready) {
      if (limits_.stop.stop_requested()) return failure("cannot find the host", asio::error::operation_aborted);
      if (now() >= deadline_) return failure("cannot find the host", asio::error::timed_out);
    }
    const auto found = answer.get();
    if (found.first) return failure("cannot find the host", found.first);
    return failure("cannot connect",
                   await([&](auto done) { asio::async_connect(transport_.next_layer(), found.second, done); }));
  }

  Status shake_hands() {
    asio::ssl::context settings{asio::ssl::context::tls_client};
    SSL_CTX_set_min_proto_version(settings.native_handle(), TLS1_2_VERSION);
    settings.set_verify_mode(asio::ssl::verify_peer);
    trust_system_authorities(settings);
    Transport::Tls& tls = transport_.start_tls(settings);
    SSL* const session = tls.native_handle();
    if (!is_ip_address(url_.host)) SSL_set_tlsext_host_name(session, url_.host.c_str());
    if (SSL_set1_host(session, url_.host.c_str()) != 1) return Error{"TLS cannot check this host's name"};
    const ErrorCode error = await([&](auto done) { tls.async_handshake(asio::ssl::stream_base::client, done); });
    if (const long verdict = SSL_get_verify_result(session); verdict != X509_V_OK) {
      return Error{fmt::format("its certificate is not accepted: {}", X509_verify_cert_error_string(verdict)),
                   "for an authority of your own, name its certificate in SSL_CERT_FILE"};
    }
    if (error.category() == asio::error::get_ssl_category() &&
        ERR_GET_REASON(error.value()) == SSL_R_WRONG_VERSION_NUMBER)
      return Error{"it does not speak TLS", "see whether its address starts with http://, and not https://"};
    return failure("TLS failed", error);
  }

  Url url_;
  ClientLimits limits_;
  Time deadline_;
  std::optional<ErrorCode> outcome_;
  std::size_t bytes_ = 0;
  asio::io_context context_{1};
  Transport transport_{tcp::socket{context_}};
};

class Exchange {
 public:
  Exchange(const Url& url, const ClientLimits& limits) : line_(url, limits) {
    parser_.header_limit(kMostHeaderBytes);
    parser_.body_limit(limits.body_bytes);
  }

  Result<Response> run(const Request& request) {
    Status status = line_.open();
    if (status) status = converse(request);
    if (!status) return status.error().while_doing(line_.url().origin());
    auto message = parser_.release();
    Response response{static_cast<int>(message.result_int()), {}, std::move(message.body())};
    for (const auto& field : message) response.headers.emplace_back(lowercased(field.name_string()), field.value());
    return response;
  }

 private:
  Status converse(const Request& request) {
    Transport& stream = line_.transport();
    request_ = request_text(line_.url(), request);
    ErrorCode error = line_.await([&](auto done) { asio::async_write(stream, asio::buffer(request_), done); });
    while (!error && !parser_.is_done()) {
      error = line_.await([&](auto done) { stream.async_read_some(buffer_.prepare(kReadBytes), done); });
      const bool has_ended = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
      if (has_ended && parser_.got_some()) parser_.put_eof(error);
      if (has_ended || error) break;
      buffer_.commit(line_.bytes_moved());
      error = parse();
    }
    return line_.failure("no valid HTTP answer", error);
  }

  ErrorCode parse() {
    ErrorCode error;
    while (!error && buffer_.size() > 0 && !parser_.is_done()) buffer_.consume(parser_.put(buffer_.data(), error));
    // A line that never ends is not counted against the parser's own limits.
    return error == http::error::need_more && buffer_.size() <= kMostHeaderBytes ? ErrorCode{} : error;
  }

  std::string request_;
  boost::beast::flat_buffer buffer_;
  http::response_parser<http::string_body> parser_;
  Line line_;
};

}  // namespace

Result<Response> fetch(const Url& url, const Request& request, const ClientLimits& limits) {
  try {
    return Exchange{url, limits}.run(request);
  } catch (const boost::system::system_error& error) {
    return Error{url.origin() + ": " + error.code().message()};
  }
}

class WebSocketClient::Session {
 public:
  Session(const Url& url, const ClientLimits& limits) : line_(url, limits) {
    stream_.read_message_max(limits.body_bytes);
  }

  Status open(Headers headers) {
    const Url& url = line_.url();
    if (const Status opened = line_.open(); !opened) return opened.error().while_doing(url.origin());
    ErrorCode error;
    line_.transport().next_layer().set_option(tcp::no_delay{true}, error);
    headers.emplace_back("user-agent", "warpglass");
    if (!url.credentials.empty()) headers.emplace_back("authorization", "Basic " + base64(url.credentials));
    stream_.set_option(websocket::stream_base::decorator{[headers](websocket::request_type& request) {
      for (const auto& [name, value] : headers) request.set(name, printable(value));
    }});
    error = line_.await([&](auto done) { stream_.async_handshake(handshake_, url.authority(), url.target, done); });
    if (error == websocket::error::upgrade_declined)
      return Error{fmt::format("{}: it answered {}, and opened no WebSocket", url.origin(), handshake_.result_int())};
    return failure("no valid WebSocket answer", error);
  }

  Status send(std::string_view text) {
    sending_ = text;
    line_.renew_deadline();
    return failure("cannot send", line_.await([&](auto done) { stream_.async_write(asio::buffer(sending_), done); }));
  }

  Result<std::optional<Message>> receive(Duration patience) {
    if (!std::exchange(is_reading_, true))
      stream_.async_read(buffer_, [this](ErrorCode error, std::size_t) { read_ = error; });
    const ErrorCode error = line_.wait_for(read_, now() + patience);
    if (!read_ && error == asio::error::timed_out) return std::optional<Message>{};
    if (error == websocket::error::closed) {
      const websocket::close_reason& why = stream_.reason();
      return Error{fmt::format("{}: it closed the connection with code {}{}{}", line_.url().origin(), why.code,
                               why.reason.empty() ? "" : ": ", printable(why.reason.c_str()))};
    }
    if (error) return failure("the connection broke", error).error();
    Message message{{static_cast<const char*>(buffer_.data().data()), buffer_.size()}, stream_.got_binary()};
    buffer_.clear();
    read_.reset();
    is_reading_ = false;
    return std::optional{std::move(message)};
  }

 private:
  Status failure(std::string_view what, ErrorCode error) const {
    const Status status = line_.failure(what, error);
    return status ? status : status.error().while_doing(line_.url().origin());
  }

  websocket::response_type handshake_;
  std::string sending_;
  boost::beast::flat_buffer buffer_;
  bool is_reading_ = false;
  std::optional<ErrorCode> read_;
  Line line_;
  WebSocketStream stream_{line_.transport()};
};

Result<WebSocketClient> WebSocketClient::connect(const Url& url, const Headers& headers, const ClientLimits& limits) {
  try {
    auto session = std::make_unique<Session>(url, limits);
    if (const Status opened = session->open(headers); !opened) return opened.error();
    return WebSocketClient{std::move(session)};
  } catch (const boost::system::system_error& error) {
    return Error{url.origin() + ": " + error.code().message()};
  }
}

WebSocketClient::WebSocketClient(std::unique_ptr<Session> session) : session_(std::move(session)) {}
WebSocketClient::WebSocketClient(WebSocketClient&&) noexcept = default;
WebSocketClient& WebSocketClient::operator=(WebSocketClient&&) noexcept = default;
WebSocketClient::~WebSocketClient() = default;

Status WebSocketClient::send(std::string_view text) { return session_->send(text); }

Result<std::optional<WebSocketClient::Message>> WebSocketClient::receive(Duration patience) {
  return session_->receive(patience);
}

}  // namespace warpglass::net
