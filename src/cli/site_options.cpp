#include "cli/site_options.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "net/url.hpp"

namespace warpglass::cli {
namespace {

Status add_allowed_host(std::string_view name, SiteOptions& target) {
  const auto url = net::parse_url("http://" + std::string(name));
  if (!url || url->target != "/") return Error{fmt::format("'{}' is not a host's name", name)};
  target.allowed_hosts.emplace_back(name);
  return {};
}

Result<std::string> parse_base_path(std::string_view text) {
  std::string path;
  for (const std::string_view part : split(text, '/')) {
    if (part.empty()) continue;
    if (part == "." || part == ".." || net::percent_encoded(part) != part)
      return Error{fmt::format("'{}' is not a plain path", text), "write it like /gpu/node7"};
    path += "/" + std::string(part);
  }
  return path;
}

Result<std::string> parse_listen_address(std::string_view text) {
  if (text == "localhost") return std::string{"127.0.0.1"};
  const bool is_bracketed = text.starts_with('[');
  if (is_bracketed && text.ends_with(']')) return some_text(text.substr(1, text.size() - 2));
  if (is_bracketed || (contains(text, ":") && text.find(':') == text.rfind(':')))
    return Error{fmt::format("'{}' holds a port", text), "give the address alone, and the port with --port"};
  return some_text(text);
}

Result<std::int64_t> parse_history_size(std::string_view text) {
  constexpr std::int64_t kLeast = 1'000'000;
  auto size = parse_size(text);
  if (size && *size < kLeast) return Error{"it must be at least 1MB"};
  return size;
}

}  // namespace

std::vector<Option> site_options(SiteOptions& target) {
  return {
      option("--listen", "ADDRESS", "0.0.0.0 or :: opens it to the network (127.0.0.1)", target.address,
             parse_listen_address),
      option("-p,--port", "N", "0 takes a free one (0)", target.port, integer_between(0, UINT16_MAX)),
      {"--allow-host", "NAME", "Another name that requests may come under; may be repeated",
       [&target](std::string_view name) { return add_allowed_host(name, target); }, true},
      option("--base-path", "PATH", "The prefix of a proxy that leaves it on requests", target.base_path,
             parse_base_path),
      option("--tls-cert", "FILE", "Speak TLS with this certificate, in PEM form", target.certificate.file, some_text),
      option("--tls-key", "FILE", "Its key, if that is not in the same file", target.certificate.key_file, some_text)};
}

Option history_option(std::int64_t& bytes, std::string_view usual) {
  return option("--history", "SIZE",
                fmt::format("Memory for the dashboard's past; older rows become roll-ups ({})", usual), bytes,
                parse_history_size);
}

std::string more_addresses(const SiteAddresses& addresses) {
  return "Read-only, for sharing: " + addresses.read_only + "\n" +
         (addresses.ssh_line.empty() ? "" : "First, on your own machine: " + addresses.ssh_line + "\n");
}

}  // namespace warpglass::cli
