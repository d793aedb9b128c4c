#include "server/site.hpp"

#include "server/feed/feed.hpp"

namespace warpglass {

Result<Site> Site::listen(const SiteOptions& options) {
  const bool is_secure = !options.certificate.file.empty();
  if (!is_secure && !options.certificate.key_file.empty())
    return Error{"a key was given without a certificate", "add --tls-cert"};
  auto server = net::HttpServer::listen(options.address, static_cast<std::uint16_t>(options.port));
  if (!server) return server.error();
  if (const Status secured = is_secure ? server->use_tls(options.certificate) : Status{}; !secured)
    return secured.error();
  auto access = net::Access::for_server(options.address, server->port());
  if (!access) return access.error();
  access->allowed_hosts = options.allowed_hosts;
  access->is_secure = is_secure;
  return Site{options, std::move(*server), std::move(*access)};
}

SiteAddresses Site::addresses() const {
  const auto address_with = [&](const std::string& token) {
    return net::address_to_open(options_.address, server_.port(), {.token = token, .is_secure = access_.is_secure},
                                options_.base_path + "/");
  };
  return {address_with(access_.token), address_with(access_.read_only_token),
          net::ssh_forwarding_line(options_.address, server_.port())};
}

void Site::serve(SiteContent content) {
  server_.serve([routes = Routes{access_, std::move(content), options_.base_path}](const net::Request& request) {
    return routes.answer(request);
  });
}

SiteContent::Opener opener_of(feed::Feed& feed) {
  return
      [&feed](std::shared_ptr<net::WebSocket> socket, net::Role role) { return feed.admit(std::move(socket), role); };
}

}  // namespace warpglass
