// The server's side of the dashboard's protocol. Each line of the first part is a viewer's message. A second part is
// the trace to serve, in place of a simulated run.

#include <condition_variable>

#include "formats/import.hpp"
#include "formats/json/parser.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "server/feed/feed.hpp"
#include "server/feed/test_client.hpp"
#include "support/simulated_run.hpp"

namespace warpglass::fuzz {
namespace {

// Well within the rate that a viewer is allowed.
constexpr int kMostMessages = 8;

Recording simulated_steps() {
  using namespace std::chrono_literals;
  test::MemoryRecording memory;
  test::SimulatedProgram program{memory};
  const StackId stack = program.stack({{"main", "train.py", 80}, {"load", "train.py", 41}});
  for (int step = 0; step < 6; ++step) {
    program.within(SpanKind::range, "step", [&] {
      program.work(12ms, stack);
      program.allocate(4096 + step, 1 << 20, stack);
      program.copy(test::kPageableUpload, 1 << 20, 1ms);
      program.graph("gemm", 4, 2ms);
      program.read(program.host_time(), {{Sensor::sm_active, 10.0 * step}});
      program.wait();
    });
  }
  program.call("cudaMalloc", 1ms, 2);
  program.cover(CoverageState::on, {Time{}, program.host_time()});
  return memory.read();
}

// Only a subscription without an id goes unanswered when all is well.
bool awaits_answer(std::string_view message) {
  formats::JsonParser parser;
  const formats::JsonValue* json = parser.parse_text(message);
  return json == nullptr || (*json)["type"].text != "subscribe";
}

class FuzzedViewer {
 public:
  explicit FuzzedViewer(feed::Feed& feed) {
    socket_->attach([this] {
      const std::scoped_lock lock{mutex_};
      has_news_ = true;
      news_.notify_one();
    });
    listener_ = feed.admit(socket_, net::Role::owner);
  }
  FuzzedViewer(const FuzzedViewer&) = delete;
  ~FuzzedViewer() { socket_->detach(); }

  void ask(std::string_view message) {
    listener_->on_message(message, false);
    while (!take_answer() && awaits_answer(message)) {
      std::unique_lock lock{mutex_};
      require(news_.wait_for(lock, std::chrono::minutes{4}, [&] { return std::exchange(has_news_, false); }),
              "every request is answered");
    }
  }

 private:
  // Whatever comes must decode, which throws if it does not.
  bool take_answer() {
    while (const auto message = socket_->next().message) {
      socket_->pop();
      const feed::test::Received got = feed::test::decode(*message->bytes, message->is_binary);
      if (got.type() == "error") {
        const std::string_view why = got.header.at("message").as_string();
        require(!why.empty(), "an error has a message");
        require(got.header.at("code") != "failed" || !contains(why, "::"), "no request ends in an exception");
      }
      if (got.type() == "answer" || got.type() == "error" || got.type() == "pong") return true;
    }
    return false;
  }

  std::mutex mutex_;
  std::condition_variable news_;
  bool has_news_ = false;
  std::shared_ptr<net::WebSocket> socket_ = std::make_shared<net::WebSocket>(SIZE_MAX);
  std::unique_ptr<net::SocketListener> listener_;
};

void converse(feed::Feed& feed, std::string_view messages) {
  FuzzedViewer viewer{feed};
  for (int count = 0; count < kMostMessages && !messages.empty(); ++count) viewer.ask(take_until(messages, '\n'));
}

}  // namespace

void try_dashboard(std::string_view input) {
  const std::vector<std::string_view> parts = parts_of(input);
  if (parts.size() == 1) {
    static feed::Feed simulated{{}, simulated_steps()};
    return converse(simulated, input);
  }
  const test::TemporaryDirectory folder;
  test::MemoryRecording memory;
  if (!import_trace(folder.write("trace", parts[1]), memory.sink())) return;
  feed::Feed imported{{}, memory.read()};
  converse(imported, parts[0]);
}

}  // namespace warpglass::fuzz
