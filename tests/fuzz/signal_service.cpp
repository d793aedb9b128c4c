// The signal service's protocol. Each part is a frame of one request. Its root holds one capture, "tone.cs8".

#include <boost/json/parse.hpp>

#include <future>

#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "server/signal/dispatcher.hpp"
#include "support/environment.hpp"

namespace warpglass::fuzz {
namespace {

// A request may rightly ask for minutes of work. It is cancelled after this, and must then end soon.
constexpr auto kPatience = std::chrono::milliseconds{100};

const std::string& folder_with_capture() {
  static const test::TemporaryDirectory folder;
  static const std::string root = [] {
    std::string samples;
    for (int at = 0; at < 1024; ++at) samples += static_cast<char>(at * 37 % 101 - 50);
    folder.write("tone.cs8", samples);
    return folder.path();
  }();
  return root;
}

}  // namespace

void try_signal_service(std::string_view input) {
  service::Message request;
  for (const std::string_view part : parts_of(input)) request.push_back(service::Frame::of(std::string(part)));
  service::Counters counters;
  const service::Dispatcher dispatcher{counters, folder_with_capture(), {}, require_printable};
  service::Dispatcher::is_instant(request);

  std::atomic<bool> is_cancelled = false;
  auto answering = std::async(std::launch::async, [&] { return dispatcher.answer(request, is_cancelled); });
  is_cancelled = answering.wait_for(kPatience) == std::future_status::timeout;
  const service::Message reply = answering.get();

  require(!reply.empty(), "every request is answered");
  require_json(reply.front().bytes);
  const boost::json::object head = boost::json::parse(reply.front().bytes).as_object();
  const boost::json::value* error = head.if_contains("error");
  if (error == nullptr) return require(head.contains("processing_time_ms"), "a result says how long it took");
  const std::string_view why = error->as_string();
  require(!why.empty(), "an error has a message");
  require(is_cancelled || !(why.starts_with("RuntimeError") || why.starts_with("MemoryError")),
          "no request ends in an exception");
}

}  // namespace warpglass::fuzz
