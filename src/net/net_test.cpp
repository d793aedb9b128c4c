#include <arpa/inet.h>
#include <sys/socket.h>

#include "base/files.hpp"
#include "net/http_client.hpp"
#include "net/http_server.hpp"
#include "support/environment.hpp"

namespace warpglass::net {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using test::must;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Url, IsTakenApart) {
  const Url url = must(parse_url("HTTPS://me:p%40ss@[::1]:8443?a=b#part"));
  EXPECT_EQ(url.credentials, "me:p@ss");
  EXPECT_EQ(url.host, "::1");
  EXPECT_EQ(url.target, "/?a=b");
  EXPECT_EQ(url.origin(), "https://[::1]:8443");
  EXPECT_EQ(must(parse_url("http://Node-1:80/x")).origin(), "http://node-1");
  EXPECT_EQ(query_parameter("/?x=1&q=" + percent_encoded("a &=%\xff"), "q"), "a &=%\xff");
  EXPECT_EQ(query_parameter("/?x=%4", "x"), "%4");
  EXPECT_EQ(query_parameter("/?token", "token"), std::nullopt);
}

TEST(Url, IsRefusedWhenItIsNotPlainHttp) {
  for (const char* text : {"", "node:9090", "ftp://node", "http://", "http://node:0", "http://node:65536", "http://a:b",
                           "http://node/a b", "http://node/\r\nx: y", "http://[::1", "http://a!b"})
    EXPECT_THAT(error_of(parse_url(text)), StartsWith("the URL")) << text;
}

class Http : public testing::Test {
 protected:
  void listen(const ServerLimits& limits = {}) { server.emplace(must(HttpServer::listen("127.0.0.1", 0, limits))); }
  void start(const ServerLimits& limits = {}) {
    listen(limits);
    server->serve([](const Request& request) {
      if (request.path() == "/throw") throw std::runtime_error("secret");
      return Response{.headers = {{"x-seen", std::string(header_of(request.headers, "authorization"))}},
                      .body = request.method + " " + request.target + " " + request.body};
    });
  }
  Url url(const std::string& target) const { return {.host = "127.0.0.1", .port = server->port(), .target = target}; }

  FileDescriptor open_connection(std::string_view sent) const {
    FileDescriptor socket{::socket(AF_INET, SOCK_STREAM, 0)};
    const sockaddr_in address{AF_INET, htons(server->port()), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    const timeval patience{.tv_sec = 60};
    setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    must(write_all(socket.get(), sent));
    return socket;
  }
  static std::string read_until_closed(const FileDescriptor& socket) {
    std::string text;
    for (char byte = 0; must(read_some(socket.get(), &byte, 1)) > 0;) text += byte;
    return text;
  }

  std::optional<HttpServer> server;
};

TEST_F(Http, CarriesARequestAndItsAnswer) {
  start();
  Url address = url("/path?q=1");
  address.credentials = "user:pass";
  const std::string body(60'000, 'b');
  const Response response = must(fetch(address, {.method = "POST", .body = body}));
  EXPECT_EQ(response.body, "POST /path?q=1 " + body);
  EXPECT_EQ(header_of(response.headers, "x-seen"), "Basic dXNlcjpwYXNz");
  EXPECT_EQ(must(fetch(url("/throw"))).body, "Internal Server Error\n");
}

TEST_F(Http, AnswersRequestsInTurnOnOneConnection) {
  start();
  const auto text = read_until_closed(open_connection("HEAD /a HTTP/1.1\r\n\r\nGET /b HTTP/1.0\r\n\r\n"));
  EXPECT_THAT(text, HasSubstr("Content-Length: 8\r\n\r\nHTTP/1.1 200"));
  EXPECT_THAT(text, testing::EndsWith("GET /b "));
}

TEST_F(Http, RefusesWhatIsMalformedOrTooLarge) {
  start({.header_bytes = 1000, .body_bytes = 1000});
  const std::string large(2000, 'x');
  EXPECT_THAT(read_until_closed(open_connection("\x16\x03\x01 hello\r\n\r\n")), StartsWith("HTTP/1.1 400"));
  EXPECT_EQ(must(fetch(url("/" + large))).status, 431);
  EXPECT_EQ(must(fetch(url("/"), {.method = "POST", .body = large})).status, 413);
  EXPECT_THAT(error_of(fetch(url("/longer-than-ten"), {}, {.body_bytes = 10})), HasSubstr("larger than 10 B"));
}

TEST_F(Http, DropsAClientThatStalls) {
  start({.to_ask = 50ms});
  EXPECT_EQ(read_until_closed(open_connection("GET / HT")), "");
}

TEST_F(Http, MakesRoomByDroppingTheQuietestConnection) {
  start({.connections = 2, .to_ask = 1h});
  const FileDescriptor first = open_connection("");
  const FileDescriptor second = open_connection("");
  EXPECT_EQ(must(fetch(url("/"))).status, 200);
  EXPECT_EQ(read_until_closed(first), "");
}

TEST_F(Http, ClientGivesUpOnASilentServerAndNamesNoSecret) {
  listen();
  EXPECT_THAT(error_of(fetch(url("/secret"), {}, {.time = 50ms})),
              testing::AllOf(HasSubstr("no answer within 50"), testing::Not(HasSubstr("secret"))));
  EXPECT_THAT(error_of(HttpServer::listen("127.0.0.1", server->port())), HasSubstr("already in use"));
  EXPECT_THAT(error_of(HttpServer::listen("nowhere", 0)), HasSubstr("not an IP address"));
}

}  // namespace
}  // namespace warpglass::net
