#include "server/feed/feed.hpp"

#include <fmt/core.h>

#include "base/local_socket.hpp"
#include "base/wall_clock.hpp"
#include "report/diff_report.hpp"
#include "server/feed/conversation.hpp"

namespace warpglass::feed {
namespace {

using namespace std::chrono_literals;

constexpr Duration kVerdictInterval = 1s;
constexpr Duration kSubscriberCheckInterval = 100ms;
// So that forming verdicts take a tenth of one core at most.
constexpr int kRestsForEachAnalysis = 9;
constexpr std::size_t kMostStandingCatalogBytes = 32 << 20;

std::string new_session() {
  constexpr std::size_t kLetters = 16;
  const auto letters = random_letters(kLetters);
  return letters ? *letters : std::to_string(nanoseconds(wall_now()));
}

Greeting live_greeting(FeedOptions options) {
  const ClockPair start = read_clocks();
  return {std::move(options), new_session(), start.time, start.wall, {start.time, start.time}, true};
}

}  // namespace

Greeting Greeting::of_file(FeedOptions options, const Recording& recording) {
  const TimeRange extent = extent_of(recording.chunks());
  Greeting greeting{std::move(options), new_session(), extent.start, {}, extent};
  if (const auto& clock = recording.catalog().clock; !clock.empty())
    greeting.wall_origin = clock.begin()->wall + (extent.start - clock.begin()->time);
  return greeting;
}

std::string Greeting::message() const {
  return json_of_type("hello", [&](JsonWriter& json) {
    json.field("version", WARPGLASS_VERSION);
    json.field("session", session);
    json.field("mode", name_of(options.mode));
    json.field("title", options.title);
    json.array("recordings", [&] {
      for (const std::string& title : options.recordings) json.value(title);
    });
    json.field("may_control", may_control);
    json.field("has_debug", has_debug);
    json.text_or_null("read_only_token", may_control ? options.read_only_token : "");
    json.field("origin_unix_ms", wall_origin ? std::optional{nanoseconds(*wall_origin) / 1'000'000} : std::nullopt);
    json.object("extent", [&] { write_range(json, extent, origin); });
    json.field("is_live", is_live);
  });
}

Feed::Feed(FeedOptions options)
    : greeting_(live_greeting(std::move(options))),
      hub_({origin(), greeting_.options.history_bytes,
            greeting_.options.mode == Mode::machine ? kMostStandingCatalogBytes : SIZE_MAX},
           {}) {
  judge_ = std::jthread{[this] { keep_judging(stop_.get_token()); }};
}

Feed::Feed(FeedOptions options, Recording recording)
    : greeting_(Greeting::of_file(std::move(options), recording)), hub_({origin()}, tables_of(recording.catalog())) {
  indexed_ = std::async(std::launch::async, [this, file = std::move(recording)] {
    return guarded<SharedHistory>([&] { return index_recording(file, stop_.get_token()); });
  });
  judge_ = std::jthread{[this] { judge(Finality::final); }};
}

Feed::~Feed() { stop(); }

void Feed::stop() {
  cancel();
  quick_.reset();
  slow_.reset();
}

Result<SharedHistory> Feed::history() { return indexed_.valid() ? indexed_.get() : hub_.history(stop_.get_token()); }

Greeting Feed::greeting() const {
  Greeting greeting = greeting_;
  greeting.has_debug = debug_ != nullptr;
  const std::lock_guard lock{mutex_};
  if (greeting.is_live) greeting.extent.end = ended_.value_or(now());
  if (ended_) greeting.is_live = false;
  return greeting;
}

std::unique_ptr<net::SocketListener> Feed::admit(std::shared_ptr<net::WebSocket> socket, net::Role role) {
  const auto viewer = std::make_shared<Viewer>(std::move(socket), role == net::Role::owner);
  Greeting hello = greeting();
  hello.may_control = viewer->may_control();
  hub_.join(viewer, [&](std::int64_t epoch) {
    hello.session += fmt::format("-{}", epoch);
    return hello.message();
  });
  auto conversation = std::make_unique<Conversation>(*this, viewer);
  const std::lock_guard lock{mutex_};
  changed_.notify_all();
  return conversation;
}

void Feed::announce_debug(std::string_view json) {
  hub_.announce(Topic::debug, json_of_type("debug", [&](JsonWriter& out) { out.raw_field("event", json); }));
}

void Feed::show_health(std::string_view json, const MachineSnapshot& machine) {
  hub_.announce(Topic::health, json_of_type("health", [&](JsonWriter& out) { out.raw_field("health", json); }));
  const std::lock_guard lock{mutex_};
  faults_.clear();
  for (const DeviceSnapshot& device : machine.devices) {
    for (const FaultEvent& fault : device.faults) faults_.emplace_back(device.identity.uuid, fault);
  }
}

std::vector<TimelineFault> Feed::machine_faults(const Catalog& catalog, TimeRange range) const {
  std::vector<TimelineFault> found;
  const std::lock_guard lock{mutex_};
  for (const auto& entry : faults_) {
    const FaultEvent& fault = entry.second;
    if (!range.touches(fault.time, fault.time)) continue;
    const DeviceId device = catalog.devices.find([&](const Device& known) { return known.uuid == entry.first; });
    const std::string code = fault.code == 0 ? "" : fmt::format("{} {}: ", name_of(fault.kind), fault.code);
    found.push_back({fault.time, std::string(name_of(fault.kind)), device, {}, code + fault.text});
  }
  return found;
}

void Feed::end(const std::string& recording, Time deadline) {
  hub_.flush(now() + (deadline - now()) / 4);
  std::unique_lock lock{mutex_};
  const TimeRange extent{origin(), ended_.emplace(now())};
  changed_.notify_all();
  if (hub_.is_watched()) changed_.wait_for(lock, (deadline - now()) * 3 / 4, [&] { return is_verdict_final_; });
  lock.unlock();
  hub_.announce(Topic::ended, json_of_type("ended", [&](JsonWriter& json) {
                  json.object("extent", [&] { write_range(json, extent, origin()); });
                  json.text_or_null("recording", recording);
                }));
  hub_.flush(deadline);
}

void Feed::hang_up() {
  constexpr Duration kLongestHangUp = 100ms;
  hub_.close_all("warpglass has ended");
  for (const Time deadline = now() + kLongestHangUp; hub_.is_watched() && now() < deadline;)
    std::this_thread::sleep_for(1ms);
}

// Gives how long it took.
Duration Feed::judge(Finality finality) {
  const Time start = now();
  auto made = guarded<Verdict>([&]() -> Result<Verdict> {
    const auto rows = history();
    return rows ? make_verdict(**rows, finality, greeting_.options.title) : rows.error();
  });
  hub_.announce(Topic::verdict, made ? std::move(made->message) : error_message("null", "failed", made.error()));
  const std::lock_guard lock{mutex_};
  if (made) verdict_.emplace(std::make_shared<const Verdict>(std::move(*made)));
  if (!made) verdict_.emplace(made.error());
  is_verdict_wanted_ = false;
  is_verdict_final_ = finality == Finality::final;
  changed_.notify_all();
  return now() - start;
}

void Feed::keep_judging(const std::stop_token& stop) {
  lower_this_threads_priority();
  std::unique_lock lock{mutex_};
  while (!is_verdict_final_ && changed_.wait(lock, stop, [&] { return hub_.is_watched(); }) && !stop.stop_requested()) {
    const Finality finality = ended_ ? Finality::final : Finality::forming;
    const bool is_wanted = ended_ || is_verdict_wanted_;
    lock.unlock();
    const Duration pause = is_wanted || hub_.has_subscriber(Channel::profiler)
                               ? std::max(kVerdictInterval, kRestsForEachAnalysis * judge(finality))
                               : kSubscriberCheckInterval;
    lock.lock();
    changed_.wait_for(lock, stop, pause, [&] { return ended_.has_value(); });
  }
}

bool Feed::has_verdict() const {
  const std::lock_guard lock{mutex_};
  return verdict_.has_value();
}

Result<std::shared_ptr<const Verdict>> Feed::verdict() {
  std::unique_lock lock{mutex_};
  is_verdict_wanted_ = true;
  if (!changed_.wait(lock, stop_.get_token(), [&] { return verdict_.has_value(); })) return History::stopped();
  return *verdict_;
}

Result<std::string> Feed::diff() {
  if (!compared_[0]) return Error{"there is nothing to compare with", "give two recordings: warpglass serve A B"};
  std::array<std::vector<RunSummary>, 2> sides;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const auto judged = compared_[side]->verdict();
    if (!judged) return judged.error();
    if (!(*judged)->summary) return (*judged)->summary.error();
    sides[side].push_back(*(*judged)->summary);
  }
  const auto comparison = compare_runs(std::move(sides[0]), std::move(sides[1]), std::nullopt);
  return comparison ? Result<std::string>{diff_json_report(*comparison)} : comparison.error();
}

}  // namespace warpglass::feed
