#include "server/signal/endpoint.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <charconv>

#include "base/files.hpp"

namespace warpglass::service {
namespace {

constexpr std::string_view kTcpScheme = "tcp://";
constexpr std::string_view kIpcScheme = "ipc://";

bool is_loopback_host(const std::string& host) {
  in_addr four{};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1) return ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
  in6_addr six{};
  return host.starts_with('[') && host.ends_with(']') &&
         inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six);
}

bool is_port(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  return text == "*" || (error == std::errc{} && end == text.end());
}

bool is_answered(const std::string& socket_file) {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_file.copy(address.sun_path, sizeof address.sun_path - 1);
  const FileDescriptor probe{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  return ::connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
         errno != ECONNREFUSED;
}

}  // namespace

std::string Endpoint::socket_file() const {
  const bool is_file = address.starts_with(kIpcScheme) && address[kIpcScheme.size()] != '@';
  return is_file ? address.substr(kIpcScheme.size()) : "";
}

Result<Endpoint> parse_endpoint(std::string_view text) {
  if (text.starts_with(kIpcScheme) && text.size() > kIpcScheme.size()) return Endpoint{std::string(text), true};
  const std::size_t colon = text.rfind(':');
  if (!text.starts_with(kTcpScheme) || colon <= kTcpScheme.size() || !is_port(text.substr(colon + 1)))
    return Error{fmt::format("'{}' is not an address", text), "write tcp://127.0.0.1:5555, or ipc:///path/to/socket"};
  std::string host{text.substr(kTcpScheme.size(), colon - kTcpScheme.size())};
  if (host == "localhost") host = "127.0.0.1";
  return Endpoint{fmt::format("{}{}{}", kTcpScheme, host, text.substr(colon)), is_loopback_host(host)};
}

Status check_bindable(const Endpoint& endpoint) {
  const std::string path = endpoint.socket_file();
  struct stat found {};
  if (path.empty() || lstat(path.c_str(), &found) != 0) return {};
  if (!S_ISSOCK(found.st_mode)) return Error{path + " exists and is not a socket", "give --address another path"};
  if (is_answered(path)) return Error{path + " is in use", "stop the service there, or give --address another path"};
  return {};
}

}  // namespace warpglass::service
