#pragma once

#include "net/http_server.hpp"
#include "server/routes.hpp"

namespace warpglass {

namespace feed {
class Feed;
}

struct SiteOptions {
  std::string address = "127.0.0.1";
  int port = 0;  // a free one
  std::vector<std::string> allowed_hosts;
  net::Certificate certificate;  // none for plain HTTP
  std::string base_path;         // "/gpu/node7", or empty
};

// What to tell the user.
struct SiteAddresses {
  std::string full;
  std::string read_only;
  std::string ssh_line;  // empty unless it is needed
};

// The dashboard's server. What it serves must outlive it.
class Site {
 public:
  // Starts no thread. Clients wait until `serve` is called.
  static Result<Site> listen(const SiteOptions& options);

  const net::Access& access() const { return access_; }
  SiteAddresses addresses() const;
  void serve(SiteContent content);

 private:
  Site(SiteOptions options, net::HttpServer server, net::Access access)
      : options_(std::move(options)), server_(std::move(server)), access_(std::move(access)) {}

  SiteOptions options_;
  net::HttpServer server_;
  net::Access access_;
};

SiteContent::Opener opener_of(feed::Feed& feed);

}  // namespace warpglass
