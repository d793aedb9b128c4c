#include "server/served_run.hpp"

#include "sensors/counters/sampling_plan.hpp"
#include "sensors/counters/share_client.hpp"
#include "sensors/monitor.hpp"
#include "server/chart_route.hpp"
#include "server/feed/feed.hpp"
#include "server/watch_routes.hpp"

namespace warpglass {
namespace {

constexpr Duration kHealthInterval = std::chrono::seconds{1};
constexpr Duration kLongestFirstLook = std::chrono::milliseconds{300};
constexpr Duration kLongestGoodbye = std::chrono::seconds{4};

// It only judges health: the recorder has the samples and the tracers, and its recording has the incidents.
WatchOptions health_only() {
  WatchOptions options{.overhead_pct = std::nullopt};
  options.flight.folder.quota_bytes = 0;
  return options;
}

// Without the recorder's counters the monitor would sample NVML's GPM, and the two can disturb each other.
void follow_the_recorder(const Gpu& gpu, Mailbox& mailbox, const StopSignal& stop) {
  const auto group = group_from_environment();
  do {
    static_cast<void>(follow_counters(gpu.uuid, kAtRest, group, mailbox, stop));
  } while (stop.sleep_until(now() + kHealthInterval));
}

}  // namespace

ServedRun::ServedRun(Site site, const std::string& title, std::int64_t history_bytes)
    : feed_(std::make_unique<feed::Feed>(feed::FeedOptions{
          feed::Mode::run, title, {title}, site.access().read_only_token, static_cast<std::size_t>(history_bytes)})),
      watch_(health_only(), [](std::string_view, const Error&) {}),
      site_(std::move(site)) {
  watch_.observe(read_clocks(), {.time = now()});
}

ServedRun::~ServedRun() = default;

void ServedRun::open(std::vector<Mount> mounts) {
  SiteContent content{{opener_of(*feed_)}, std::move(mounts)};
  WatchRoutes{.are_metrics_open = false}.add(watch_, content);
  add_chart_routes({feed_.get()}, false, content);
  site_.serve(std::move(content));
  watcher_ = std::jthread{[this](const std::stop_token& stop) {
    static_cast<void>(feed::guarded<std::monostate>([&] {
      watch_machine(stop);
      return Status{};
    }));
  }};
}

void ServedRun::watch_machine(const std::stop_token& stop) {
  const Monitor monitor{{.period = kHealthInterval, .counters = follow_the_recorder, .opencl = OpenClUse::never}};
  monitor.wait_for_rounds(1, now() + kLongestFirstLook);
  std::mutex mutex;
  std::condition_variable_any never;
  for (std::unique_lock lock{mutex}; !stop.stop_requested();
       never.wait_for(lock, stop, kHealthInterval, [] { return false; })) {
    watch_.observe(read_clocks(), monitor.snapshot());
    watch_.step(now());
    const auto view = watch_.view();
    feed_->show_health(health_json(*view), view->machine);
  }
}

void ServedRun::end(const std::string& path) { feed_->end(path, now() + kLongestGoodbye); }

}  // namespace warpglass
