// Asks a server for windows of every length, at random places, and prints the milliseconds that each took to arrive
// and be decoded.

#include <fmt/core.h>

#include <cmath>
#include <random>
#include <thread>

#include "net/http_client.hpp"
#include "server/feed/test_client.hpp"

namespace warpglass {
namespace {

constexpr int kPixels = 1920;
constexpr int kPlaces = 4;
constexpr double kZoomStep = 1.5;
constexpr double kShortestNs = 1000;

feed::test::Received await(net::WebSocketClient& client, std::string_view type) {
  for (;;) {
    const auto message = client.receive(std::chrono::minutes{2});
    if (!message || !*message) throw std::runtime_error(message ? "no answer" : message.error().message);
    feed::test::Received got = feed::test::decode((*message)->bytes, (*message)->is_binary);
    if (got.type() == "error") throw std::runtime_error((*message)->bytes);
    if (got.type() == type) return got;
  }
}

void zoom_about(const std::string& address) {
  net::Url url = *net::parse_url(address);
  url.target = "/ws" + url.target.substr(1);
  net::WebSocketClient client = std::move(*net::WebSocketClient::connect(url));
  const auto whole = await(client, "hello").header.at("extent").at("to").to_number<double>();
  const auto timed = [&](std::string_view type, double from, double length) {
    const Time start = now();
    static_cast<void>(client.send(
        fmt::format(R"({{"type":"{}","id":1,"from":{},"to":{},"pixels":{}}})", type, from, from + length, kPixels)));
    const bool has_rows = !await(client, "answer").blocks.empty();
    const Duration took = now() - start;
    // Within the limit on messages.
    std::this_thread::sleep_for(std::chrono::milliseconds{5} - took);
    return std::pair{1000 * seconds(took), has_rows};
  };
  const auto [first, has_rows] = timed("history", 0, whole);
  if (!has_rows) throw std::runtime_error("the recording has no rows");
  fmt::print("first {}\n", first);
  timed("idle", 0, whole);
  std::minstd_rand random;
  for (int depth = 0;; ++depth) {
    const double length = whole / std::pow(kZoomStep, depth);
    if (length <= kShortestNs) break;
    for (int place = 0; place < kPlaces; ++place) {
      const double from = std::uniform_real_distribution<double>{0, whole - length}(random);
      for (const char* type : {"history", "idle"}) fmt::print("{} {}\n", type, timed(type, from, length).first);
    }
  }
}

}  // namespace
}  // namespace warpglass

int main(int count, char** words) try {
  if (count == 2) warpglass::zoom_about(words[1]);
  return count == 2 ? 0 : 2;
} catch (const std::exception& exception) {
  std::fprintf(stderr, "%s\n", exception.what());
  return 1;
}
