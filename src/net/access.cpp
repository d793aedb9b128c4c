#include "net/access.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/local_socket.hpp"
#include "base/proc.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace warpglass::net {
namespace {

constexpr std::size_t kTokenLetters = 32;

bool is_loopback_address(const std::string& address) { return address.starts_with("127.") || address == "::1"; }

// In a time that does not tell how much of a guess was right.
bool is_secret(std::string_view guess, std::string_view secret) {
  if (guess.size() != secret.size() || secret.empty()) return false;
  unsigned difference = 0;
  for (std::size_t at = 0; at < secret.size(); ++at) difference |= static_cast<unsigned char>(guess[at] ^ secret[at]);
  return difference == 0;
}

std::optional<Role> role_of(std::string_view token, const Access& access) {
  if (is_secret(token, access.token)) return Role::owner;
  return is_secret(token, access.read_only_token) ? std::optional{Role::reader} : std::nullopt;
}

std::optional<Role> role_by_header(const Request& request, const Access& access) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view header = header_of(request.headers, "authorization");
  return header.starts_with(kScheme) ? role_of(header.substr(kScheme.size()), access) : std::nullopt;
}

std::optional<Role> role_by_cookie(const Request& request, const Access& access) {
  const std::string start = access.cookie + "=";
  for (const std::string_view part : split(header_of(request.headers, "cookie"), ';')) {
    const std::string_view cookie = trimmed(part);
    const auto role = cookie.starts_with(start) ? role_of(cookie.substr(start.size()), access) : std::nullopt;
    if (role) return role;
  }
  return std::nullopt;
}

bool is_listed(const std::string& host, const Access& access) {
  return std::any_of(access.allowed_hosts.begin(), access.allowed_hosts.end(),
                     [&](const std::string& name) { return host_of(name) == host; });
}

// A web page can point a name of its own at our address, and then read what it asks for under that name.
bool has_our_name(const Request& request, const Access& access) {
  const std::string host = host_of(header_of(request.headers, "host"));
  return is_ip_address(host) || host == "localhost" || host == lowercased(host_name()) || is_listed(host, access);
}

// The port counts, since a browser sends our cookie for pages on every port of this host. A proxy that puts our address
// into Host names the browser's in X-Forwarded-Host, which no page can set.
bool is_from_our_page(const Request& request, const Access& access) {
  const std::string origin = lowercased(header_of(request.headers, "origin"));
  if (origin.empty()) return true;
  const std::size_t scheme_end = origin.find("://");
  if (scheme_end == std::string::npos) return false;
  const std::string authority = origin.substr(scheme_end + 3);
  const std::string_view forwarded = header_of(request.headers, "x-forwarded-host");
  return authority == lowercased(header_of(request.headers, "host")) ||
         (!forwarded.empty() && authority == lowercased(trimmed(forwarded.substr(0, forwarded.find(','))))) ||
         std::any_of(access.allowed_hosts.begin(), access.allowed_hosts.end(),
                     [&](const std::string& name) { return lowercased(name) == authority; });
}

}  // namespace

Result<Access> Access::for_server(const std::string& address, std::uint16_t port) {
  const auto letters = random_letters(2 * kTokenLetters);
  if (!letters) return letters.error();
  return Access{.token = letters->substr(0, kTokenLetters),
                .cookie = "warpglass-" + std::to_string(port),
                .is_loopback = is_loopback_address(address),
                .read_only_token = letters->substr(kTokenLetters)};
}

Expected<Role, Response> Access::admit(const Request& request) const {
  if (!has_our_name(request, *this)) return refuse_host();
  // A token in the address is what the user means, whatever an older cookie says.
  const auto in_address = query_parameter(request.target, "token");
  const auto given = in_address ? role_of(*in_address, *this) : role_by_header(request, *this);
  const auto role = given || in_address ? given : role_by_cookie(request, *this);
  if (!role) return reply(401, "This needs the token. Open the address that warpglass printed when it started.\n");
  if (!is_from_our_page(request, *this) && !(given && allows_other_origins))
    return reply(403, "This server does not answer other sites' pages. Add a proxy's name with --allow-host.\n");
  return *role;
}

bool Access::admits_anyone(const Request& request) const {
  // Prometheus finds hosts under names that they do not know, and these routes are open to the network anyway.
  return (!is_loopback && allowed_hosts.empty()) || has_our_name(request, *this);
}

// With no Path, it holds for the page's folder, wherever a proxy has put that.
std::string Access::cookie_for(Role role) const {
  return fmt::format("{}={}; HttpOnly; SameSite=Strict{}", cookie, role == Role::owner ? token : read_only_token,
                     is_secure ? "; Secure" : "");
}

Response reply(int status, std::string body, std::string type) {
  return {status,
          {{"content-type", std::move(type)},
           {"cache-control", "no-store"},
           {"x-content-type-options", "nosniff"},
           {"referrer-policy", "no-referrer"},
           {"content-security-policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"}},
          std::move(body)};
}

Response refuse_host() { return reply(403, "This server does not answer to that name. Add it with --allow-host.\n"); }

std::string address_to_open(const std::string& address, std::uint16_t port, const Access& access,
                            std::string_view path) {
  const bool is_any = address == "0.0.0.0" || address == "::";
  const Url url{.is_secure = access.is_secure, .host = is_any ? host_name() : address, .port = port};
  return fmt::format("{}{}?token={}", url.origin(), path, access.token);
}

std::string ssh_forwarding_line(const std::string& address, std::uint16_t port) {
  // "CLIENT_ADDRESS CLIENT_PORT SERVER_ADDRESS SERVER_PORT"
  const std::string connection = environment_variable("SSH_CONNECTION").value_or("");
  const auto words = split(connection, ' ');
  if (words.size() != 4 || !is_loopback_address(address)) return {};
  const auto user = environment_variable("USER");
  // A job inherits the variable from the login node, which is then only the way to this one.
  const bool is_job = environment_variable("SLURM_JOB_ID").has_value();
  const auto login = [&](std::string_view host) { return (user ? *user + "@" : "") + std::string(host); };
  const bool is_v6 = contains(address, ":");
  std::vector<std::string> command{"ssh", "-L",
                                   fmt::format("{}:{}:{}", port, is_v6 ? "[" + address + "]" : address, port)};
  if (is_job) command.insert(command.end(), {"-J", login(words[2]), login(host_name())});
  if (!is_job && words[3] != "22") command.insert(command.end(), {"-p", std::string(words[3])});
  if (!is_job) command.push_back(login(words[2]));
  return shell_command(command);
}

}  // namespace warpglass::net
