#include "net/url.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.hpp"

namespace warpglass::net {
namespace {

constexpr std::size_t kLongestUrl = 4096;

std::uint16_t usual_port(bool is_secure) { return is_secure ? 443 : 80; }

bool is_unreserved(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '-' || letter == '.' || letter == '_' || letter == '~';
}

template <class Number>
bool parse_whole(std::string_view text, Number& number, int base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc{} && end == text.end();
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::uint8_t byte = 0;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() && parse_whole(text.substr(at + 1, 2), byte, 16);
    decoded += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return decoded;
}

// Where the port's colon is, or would be.
std::size_t end_of_host(std::string_view authority) {
  return std::min(authority.find(':', authority.starts_with('[') ? authority.find(']') : 0), authority.size());
}

}  // namespace

std::string Url::authority() const {
  const std::string name = contains(host, ":") ? "[" + host + "]" : host;
  return port == usual_port(is_secure) ? name : fmt::format("{}:{}", name, port);
}

std::string Url::origin() const { return (is_secure ? "https://" : "http://") + authority(); }

Result<Url> parse_url(std::string_view text) {
  const auto invalid = [](std::string_view why) {
    return Error{fmt::format("the URL {}", why), "write it like http://prometheus:9090 or https://example.org/path"};
  };
  if (text.size() > kLongestUrl) return invalid("is longer than 4,096 bytes");
  if (std::any_of(text.begin(), text.end(), [](unsigned char letter) { return letter <= ' ' || letter > '~'; }))
    return invalid("holds a space, a control character or a letter that is not ASCII");
  const std::size_t scheme_end = text.find("://");
  const std::string scheme = scheme_end == std::string_view::npos ? "" : lowercased(text.substr(0, scheme_end));
  if (scheme != "http" && scheme != "https") return invalid("does not start with http:// or https://");
  text = text.substr(0, text.find('#')).substr(scheme_end + 3);

  Url url{.is_secure = scheme == "https", .port = usual_port(scheme == "https")};
  std::string_view authority = text.substr(0, text.find_first_of("/?"));
  text.remove_prefix(authority.size());
  url.target = (text.starts_with('/') ? "" : "/") + std::string(text);
  if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
    url.credentials = percent_decoded(authority.substr(0, at));
    authority.remove_prefix(at + 1);
  }
  url.host = host_of(authority);
  if (url.host.empty() || (!is_ip_address(url.host) && !std::all_of(url.host.begin(), url.host.end(), is_unreserved)))
    return invalid("has no valid host");
  const std::string_view port = authority.substr(end_of_host(authority));
  if (!port.empty() && (!parse_whole(port.substr(1), url.port, 10) || url.port == 0))
    return invalid("has a port that is not from 1 to 65535");
  return url;
}

Result<Url> parse_socket_url(std::string_view text) {
  const std::string scheme = lowercased(text.substr(0, text.find("://")));
  if (scheme != "ws" && scheme != "wss") return Error{"the URL does not start with ws:// or wss://"};
  return parse_url("http" + std::string(text.substr(2)));
}

std::string host_of(std::string_view authority) {
  std::string_view host = authority.substr(0, end_of_host(authority));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return lowercased(host);
}

bool is_ip_address(const std::string& host) {
  in6_addr ignored{};
  return inet_pton(AF_INET, host.c_str(), &ignored) == 1 || inet_pton(AF_INET6, host.c_str(), &ignored) == 1;
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char letter : text)
    encoded += is_unreserved(letter) ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  return encoded;
}

std::string base64(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  return text;
}

std::optional<std::string> query_parameter(std::string_view target, std::string_view name) {
  const std::size_t start = target.find('?');
  if (start == std::string_view::npos) return std::nullopt;
  for (const std::string_view pair : split(target.substr(start + 1), '&')) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos && pair.substr(0, equals) == name)
      return percent_decoded(pair.substr(equals + 1));
  }
  return std::nullopt;
}

}  // namespace warpglass::net
