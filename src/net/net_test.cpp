#include <arpa/inet.h>
#include <sys/socket.h>

#include <future>
#include <thread>

#include "base/files.hpp"
#include "net/access.hpp"
#include "net/http_client.hpp"
#include "net/http_server.hpp"
#include "net/websocket.hpp"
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

TEST_F(Http, ASlowAnswerHoldsUpNoOther) {
  std::promise<void> started;
  std::promise<void> released;
  listen();
  server->serve([&](const Request& request) {
    if (request.path() != "/slow") return Response{.body = "quick"};
    return Response{.later = [&] {
      started.set_value();
      released.get_future().wait();
      return Response{.body = "slow"};
    }};
  });
  auto slow = std::async(std::launch::async, [&] { return fetch(url("/slow")); });
  started.get_future().wait();
  EXPECT_EQ(must(fetch(url("/"))).body, "quick");
  released.set_value();
  EXPECT_EQ(must(slow.get()).body, "slow");
}

class Sockets : public Http {
 protected:
  struct Echo final : SocketListener {
    explicit Echo(std::shared_ptr<WebSocket> to) : socket(std::move(to)) {}
    void on_message(std::string_view bytes, bool) override {
      if (bytes == "throw") throw std::runtime_error("secret");
      socket->send(binary_message(std::string(bytes)));
    }
    std::shared_ptr<WebSocket> socket;
  };

  void start_echo(const ServerLimits& limits = {}) {
    listen(limits);
    server->serve([this](const Request& request) {
      if (request.path() != "/ws") return Response{.status = 404};
      return Response{.upgrade = [this](const std::shared_ptr<WebSocket>& socket) {
        latest.store(socket);
        socket->send(text_message("hello"));
        return std::make_unique<Echo>(socket);
      }};
    });
  }
  WebSocketClient connect(const ClientLimits& limits = {}) {
    WebSocketClient client = must(WebSocketClient::connect(url("/ws"), {}, limits));
    EXPECT_EQ(next(client), "hello");
    return client;
  }
  static std::string next(WebSocketClient& client) { return must(client.receive(30s)).value().bytes; }

  void TearDown() override { server.reset(); }

  std::atomic<std::shared_ptr<WebSocket>> latest;
};

TEST_F(Sockets, CarryMessagesBothWaysAndCloseAfterTheLast) {
  start_echo();
  WebSocketClient client = connect();
  EXPECT_FALSE(must(client.receive(1ms)).has_value());
  must(client.send("one"));
  EXPECT_EQ(next(client), "one");
  const std::string large(3 << 20, 'x');
  latest.load()->send(binary_message(large));
  latest.load()->close(CloseCode::going_away, "bye");
  EXPECT_TRUE(next(client) == large);
  EXPECT_THAT(error_of(client.receive(30s)), HasSubstr("code 1001: bye"));
  EXPECT_THAT(error_of(WebSocketClient::connect(url("/other"))), HasSubstr("answered 404"));
  EXPECT_EQ(must(fetch(url("/ws"))).status, 426);
}

TEST_F(Sockets, OneThatBreaksALimitEndsAlone) {
  start_echo({.sockets = 3, .message_bytes = 10});
  WebSocketClient good = connect();
  WebSocketClient wordy = connect();
  WebSocketClient failing = connect();
  EXPECT_THAT(error_of(WebSocketClient::connect(url("/ws"))), HasSubstr("answered 503"));
  must(wordy.send("more than ten bytes"));
  EXPECT_THAT(error_of(wordy.receive(30s)), HasSubstr("code 1009"));
  must(failing.send("throw"));
  EXPECT_THAT(error_of(failing.receive(30s)), HasSubstr("code 1011"));
  must(good.send("still"));
  EXPECT_EQ(next(good), "still");
}

TEST_F(Sockets, OneThatTakesNothingIsDroppedAtItsQueuesLimit) {
  start_echo({.queued_bytes = 1 << 20});
  const WebSocketClient stalled = connect();
  const auto socket = latest.load();
  const SocketMessage message = binary_message(std::string(1 << 20, 'x'));
  for (int sent = 0; sent < 10'000 && socket->is_connected(); ++sent) {
    socket->send(message);
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_FALSE(socket->is_connected());
  server.reset();
  socket->send(message);
  EXPECT_EQ(socket->queued_bytes(), 0);
}

TEST_F(Sockets, AClientCanBeStoppedFromAnotherThread) {
  start_echo();
  const std::stop_source stop;
  WebSocketClient client = connect({.stop = stop.get_token()});
  const std::jthread stopper{[&] { stop.request_stop(); }};
  EXPECT_THAT(error_of(client.receive(1h)), HasSubstr("cancel"));
}

class Admission : public testing::Test {
 protected:
  // "owner", "reader", or the status of the refusal.
  std::string outcome(std::string target, Headers headers = {}) const {
    headers.emplace_back("host", "localhost:9000");
    const auto role = access.admit({"GET", std::move(target), std::move(headers)});
    return !role ? std::to_string(role.error().status) : *role == Role::owner ? "owner" : "reader";
  }

  Access access{.token = "all", .cookie = "pass", .read_only_token = "look"};
};

TEST_F(Admission, TheTokenInTheAddressWinsOverTheCookie) {
  EXPECT_EQ(outcome("/", {{"cookie", "pass=look"}}), "reader");
  EXPECT_EQ(outcome("/?token=all", {{"cookie", "pass=look"}}), "owner");
  EXPECT_EQ(outcome("/?token=look", {{"cookie", "pass=all"}}), "reader");
  EXPECT_EQ(outcome("/?token=wrong", {{"cookie", "pass=all"}}), "401");
  EXPECT_EQ(outcome("/", {{"authorization", "Basic of-a-proxy"}, {"cookie", "pass=all"}}), "owner");
  EXPECT_THAT(access.cookie_for(Role::reader), StartsWith("pass=look; HttpOnly; SameSite=Strict"));
  access.read_only_token.clear();
  EXPECT_EQ(outcome("/?token="), "401");
}

TEST_F(Admission, OnlyOurOwnPagesMayAsk) {
  const auto from = [&](const char* origin, Headers more = {}) {
    more.emplace_back("origin", origin);
    return outcome("/?token=all", more);
  };
  EXPECT_EQ(from("http://localhost:9000"), "owner");
  for (const char* origin : {"http://localhost:9001", "http://other.test", "null", "http://"})
    EXPECT_EQ(from(origin), "403") << origin;
  EXPECT_EQ(from("https://proxy.test", {{"x-forwarded-host", "proxy.test, inner"}}), "owner");
  access.allowed_hosts = {"Proxy.test"};
  EXPECT_EQ(from("https://proxy.test"), "owner");
  EXPECT_EQ(from("https://proxy.test:8443"), "403");
  access.allows_other_origins = true;
  EXPECT_EQ(from("http://other.test"), "owner");
  EXPECT_EQ(outcome("/", {{"origin", "http://other.test"}, {"cookie", "pass=all"}}), "403");
}

}  // namespace
}  // namespace warpglass::net
