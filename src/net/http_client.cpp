#include "net/http_client.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/core.h>

#include <future>
#include <optional>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr std::uint32_t kMostHeaderBytes = 64 << 10;
constexpr std::size_t kReadBytes = 64 << 10;

std::string base64(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  return text;
}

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

class Exchange {
 public:
  Exchange(const Url& url, const ClientLimits& limits) : url_(url), limits_(limits) {
    parser_.header_limit(kMostHeaderBytes);
    parser_.body_limit(limits.body_bytes);
  }

  Result<Response> run(const Request& request) {
    Status status = connect();
    if (status && url_.is_secure) status = shake_hands();
    if (status) status = tls_ ? converse(*tls_, request) : converse(socket_, request);
    if (!status) return status.error().while_doing(url_.origin());
    auto message = parser_.release();
    Response response{static_cast<int>(message.result_int()), {}, std::move(message.body())};
    for (const auto& field : message) response.headers.emplace_back(lowercased(field.name_string()), field.value());
    return response;
  }

 private:
  // Starts an operation and waits for it, until the deadline. One that is left unfinished dies with the context.
  template <class Start>
  ErrorCode await(Start start) {
    outcome_ = asio::error::timed_out;
    start([this](ErrorCode error, const auto&... results) {
      outcome_ = error;
      if constexpr ((std::is_same_v<std::decay_t<decltype(results)>, std::size_t> || ...)) bytes_ = (results, ...);
    });
    context_.restart();
    context_.run_for(deadline_ - now());
    return outcome_;
  }

  Status failure(std::string_view what, ErrorCode error) const {
    if (!error) return {};
    if (error == asio::error::timed_out)
      return Error{fmt::format("{}: no answer within {}", what, format_duration(limits_.time))};
    if (error == http::error::body_limit)
      return Error{"the answer is larger than " + format_bytes(static_cast<std::int64_t>(limits_.body_bytes))};
    return Error{fmt::format("{}: {}", what, error.message())};
  }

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
    if (answer.wait_for(deadline_ - now()) != std::future_status::ready)
      return failure("cannot find the host", asio::error::timed_out);
    const auto found = answer.get();
    if (found.first) return failure("cannot find the host", found.first);
    return failure("cannot connect", await([&](auto done) { asio::async_connect(socket_, found.second, done); }));
  }

  Status shake_hands() {
    asio::ssl::context settings{asio::ssl::context::tls_client};
    SSL_CTX_set_min_proto_version(settings.native_handle(), TLS1_2_VERSION);
    settings.set_verify_mode(asio::ssl::verify_peer);
    trust_system_authorities(settings);
    SSL* const session = tls_.emplace(socket_, settings).native_handle();
    if (!is_ip_address(url_.host)) SSL_set_tlsext_host_name(session, url_.host.c_str());
    if (SSL_set1_host(session, url_.host.c_str()) != 1) return Error{"TLS cannot check this host's name"};
    const ErrorCode error = await([&](auto done) { tls_->async_handshake(asio::ssl::stream_base::client, done); });
    if (const long verdict = SSL_get_verify_result(session); verdict != X509_V_OK) {
      return Error{fmt::format("its certificate is not accepted: {}", X509_verify_cert_error_string(verdict)),
                   "for an authority of your own, name its certificate in SSL_CERT_FILE"};
    }
    return failure("TLS failed", error);
  }

  template <class Stream>
  Status converse(Stream& stream, const Request& request) {
    request_ = request_text(url_, request);
    ErrorCode error = await([&](auto done) { asio::async_write(stream, asio::buffer(request_), done); });
    while (!error && !parser_.is_done()) {
      error = await([&](auto done) { stream.async_read_some(buffer_.prepare(kReadBytes), done); });
      const bool has_ended = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
      if (has_ended && parser_.got_some()) parser_.put_eof(error);
      if (has_ended || error) break;
      buffer_.commit(bytes_);
      error = parse();
    }
    return failure("no valid HTTP answer", error);
  }

  ErrorCode parse() {
    ErrorCode error;
    while (!error && buffer_.size() > 0 && !parser_.is_done()) buffer_.consume(parser_.put(buffer_.data(), error));
    // A line that never ends is not counted against the parser's own limits.
    return error == http::error::need_more && buffer_.size() <= kMostHeaderBytes ? ErrorCode{} : error;
  }

  const Url& url_;
  ClientLimits limits_;
  Time deadline_ = now() + limits_.time;
  std::string request_;
  boost::beast::flat_buffer buffer_;
  http::response_parser<http::string_body> parser_;
  ErrorCode outcome_;
  std::size_t bytes_ = 0;
  asio::io_context context_{1};
  tcp::socket socket_{context_};
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
};

}  // namespace

Result<Response> fetch(const Url& url, const Request& request, const ClientLimits& limits) {
  try {
    return Exchange{url, limits}.run(request);
  } catch (const boost::system::system_error& error) {
    return Error{url.origin() + ": " + error.code().message()};
  }
}

}  // namespace warpglass::net
