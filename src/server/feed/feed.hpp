#pragma once

#include <atomic>
#include <future>

#include "model/machine.hpp"
#include "net/access.hpp"
#include "server/feed/debug_channel.hpp"
#include "server/feed/history/tallies.hpp"
#include "server/feed/hub.hpp"
#include "server/feed/verdicts.hpp"

namespace warpglass::feed {

enum class Mode : std::uint8_t { file, run, machine, signal };
constexpr auto enum_names(Mode) { return std::array{"file", "run", "machine", "signal"}; }

struct FeedOptions {
  Mode mode{};
  std::string title;
  std::vector<std::string> recordings;  // the titles of all that are served
  std::string read_only_token;
  std::size_t history_bytes = 256 << 20;  // of live rows
};

// What `hello` says.
struct Greeting {
  FeedOptions options;
  std::string session;
  Time origin;
  std::optional<WallTime> wall_origin;
  TimeRange extent;
  bool is_live = false;
  bool has_debug = false;
  bool may_control = false;

  static Greeting of_file(FeedOptions options, const Recording& recording);
  std::string message() const;
};

// One recording as it is served, live or from a file: the server's side of docs/protocol.md. Any thread may call it. It
// must outlive the server that its viewers come through.
class Feed {
 public:
  explicit Feed(FeedOptions options);
  // The rows are indexed in the background, and requests wait for that.
  Feed(FeedOptions options, Recording recording);
  ~Feed();

  // For the recorders.
  LiveOutlet& outlet() { return hub_; }
  // What times on the wire count from.
  Time origin() const { return greeting_.origin; }
  // `json` is the document of `health --json`.
  void show_health(std::string_view json, const MachineSnapshot& machine);
  // Gives the viewers the last rows and the final verdict, waiting for that until the deadline.
  void end(const std::string& recording, Time deadline);

  // Closes the viewers' sockets properly, as the process is about to end, and waits a moment for that.
  void hang_up();

  // Before the first viewer. Both must stay until the server has gone.
  void attach(DebugChannel& debug) { debug_ = &debug; }
  void compare(Feed& a, Feed& b) { compared_ = {&a, &b}; }
  // The debug channel's `event`, as JSON. Only the latest matters, and a new subscriber gets it. It never waits.
  void announce_debug(std::string_view json);

  std::unique_ptr<net::SocketListener> admit(std::shared_ptr<net::WebSocket> socket, net::Role role);
  // As it stands; `History::recording` gives a reader.
  Result<SharedHistory> history();
  // Makes what is being worked on fail.
  void cancel() { stop_.request_stop(); }
  // And waits for that. Two feeds that are compared must both be stopped before either goes.
  void stop();

 private:
  friend class Conversation;

  Greeting greeting() const;
  void keep_judging(const std::stop_token& stop);
  Duration judge(Finality finality);
  bool has_verdict() const;
  // Waits for the first.
  Result<std::shared_ptr<const Verdict>> verdict();
  Result<std::string> diff();
  std::vector<TimelineFault> machine_faults(const Catalog& catalog, TimeRange range) const;

  Greeting greeting_;
  std::stop_source stop_;
  Hub hub_;
  DebugChannel* debug_ = nullptr;
  std::array<Feed*, 2> compared_{};
  std::shared_future<Result<SharedHistory>> indexed_;  // of a file

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Result<std::shared_ptr<const Verdict>>> verdict_;
  bool is_verdict_wanted_ = false;
  bool is_verdict_final_ = false;
  std::optional<Time> ended_;
  std::vector<std::pair<std::string, FaultEvent>> faults_;  // with the UUID of their device

  std::optional<TaskQueue> quick_{std::in_place, 2};
  std::optional<TaskQueue> slow_{std::in_place, 2, TaskQueue::Priority::low};
  std::jthread judge_{};
};

}  // namespace warpglass::feed
