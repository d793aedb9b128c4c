#include "server/serve.hpp"

#include <malloc.h>

#include "base/proc.hpp"
#include "capture/signal_inbox.hpp"
#include "sensors/counters/counter_source.hpp"
#include "sensors/monitor.hpp"
#include "server/chart_route.hpp"
#include "server/debug_link.hpp"
#include "server/feed/feed.hpp"
#include "server/watch_routes.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr Duration kObserveInterval = 1s;
constexpr Duration kLongestStart = 2s;
constexpr Duration kLongestFinish = 1s;
constexpr Duration kTrimInterval = 10s;
// By then the counters have started, and every rate has had its second reading.
constexpr Duration kSettling = 5s;

// Left alone, malloc gives each of our threads a heap of its own, and each heap stays as large as the largest verdict
// or excerpt that its thread ever made.
void keep_memory_small() {
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
}

// As under nohup. A blocked signal is delivered all the same.
bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

MonitorOptions monitor_options(const ServeOptions& options) {
  MonitorOptions monitor{.period = options.period};
  if (!options.has_counters) return monitor;
  CounterOptions counters;
  counters.is_standing = true;
  counters.group = options.counter_group;
  monitor.counters = [counters](const Gpu& gpu, Mailbox& mailbox, const StopSignal& stop) {
    sample_counters(gpu, counters, CuptiHint{}, mailbox, stop);
  };
  return monitor;
}

// So that the first scrape has readings, rates among them. False when a signal came first.
bool wait_for_devices(const Monitor& monitor, const SignalInbox& signals) {
  for (const Time deadline = now() + kLongestStart; now() < deadline && !monitor.wait_for_rounds(2, now() + 50ms);) {
    if (is_ended_within(signals, {})) return false;
  }
  return true;
}

void keep_watch(Watch& watch, MonitorFeed& readings, FunctionRef<void()> observe, const SignalInbox& signals) {
  Time next_look = now() + kObserveInterval;
  Time next_trim = now() + kTrimInterval;
  for (Duration pause{}; !is_ended_within(signals, std::min(pause, next_look - now())); pause = watch.step(now())) {
    if (watch.is_watched()) readings.drain();
    if (now() < next_look) continue;
    next_look = std::max(next_look + kObserveInterval, now());
    observe();
    if (now() < next_trim) continue;
    // A burst of tracing, or of counters for a watcher, would otherwise stay resident for ever.
    next_trim = now() + kTrimInterval;
    malloc_trim(0);
  }
}

}  // namespace

// Log rotators and profilers send the others, which must not end a service.
bool is_ended_within(const SignalInbox& signals, Duration pause) {
  const auto signal = signals.wait(std::max(pause, Duration{}));
  return signal && *signal != SIGUSR1 && *signal != SIGUSR2 && !(*signal == SIGHUP && is_ignored(SIGHUP));
}

Status serve(const ServeOptions& options, OnReady on_ready, const FlightRecorder::Tell& tell) {
  if (Status root = Sysroot::from_environment().check(); !root) return root;
  // Under `warpglass env`, the drivers would load a tracer into us, and we would wake it.
  for (const char* name : {"CUDA_INJECTION64_PATH", "OPENCL_LAYERS", "WARPGLASS_WAKEABLE"}) unsetenv(name);
  keep_memory_small();
  auto listening = Site::listen(options.site);
  if (!listening) return listening.error();

  const SignalInbox signals;
  feed::Feed live{{feed::Mode::machine,
                   host_name(),
                   {host_name()},
                   listening->access().read_only_token,
                   static_cast<std::size_t>(options.history_bytes)}};
  DebugLink debug{live};
  WatchOptions watched = options.watch;
  watched.debug.desk = debug.desk();
  Watch watch{watched, tell, &live.outlet()};
  const Monitor monitor{monitor_options(options)};
  MonitorFeed readings{monitor, watch.sensors(), watch.host()};
  if (!wait_for_devices(monitor, signals)) return {};
  Time settled = now() + kSettling;
  const auto observe = [&] {
    readings.drain();
    watch.observe(read_clocks(), monitor.snapshot());
    const auto view = watch.view();
    live.show_health(health_json(*view), view->machine);
    if (now() < settled) return;
    settled = Time::max();
    for (const Error& warning : blind_alerts(options.watch.alerts, view->machine)) tell("warning", warning);
  };
  observe();

  SiteContent content{{opener_of(live)}};
  WatchRoutes{.has_dcgm_names = options.has_dcgm_names}.add(watch, content);
  add_chart_routes({&live}, true, content);
  Site site = std::move(*listening);  // to close before what it serves does
  site.serve(std::move(content));
  if (Status told = on_ready(site.addresses()); !told) return told;
  if (const Status folder = options.watch.flight.folder.check(); !folder) tell("warning", folder.error());

  keep_watch(watch, readings, observe, signals);
  readings.finish();
  watch.finish(now() + kLongestFinish);
  return {};
}

}  // namespace warpglass
