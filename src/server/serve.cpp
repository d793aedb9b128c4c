#include "server/serve.hpp"

#include <malloc.h>

#include "base/local_socket.hpp"
#include "base/proc.hpp"
#include "capture/signal_inbox.hpp"
#include "net/http_server.hpp"
#include "sensors/counters/counter_source.hpp"
#include "sensors/monitor.hpp"
#include "server/routes.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr Duration kObserveInterval = 1s;
constexpr Duration kLongestStart = 2s;
constexpr Duration kLongestFinish = 1s;
constexpr Duration kTrimInterval = 1min;
constexpr std::size_t kTokenLetters = 32;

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

std::string address_to_open(const std::string& address, std::uint16_t port, const std::string& token) {
  const bool is_any = address == "0.0.0.0" || address == "::";
  return net::Url{.host = is_any ? host_name() : address, .port = port}.origin() + "/?token=" + token;
}

// Log rotators and profilers send the others, which must not end a service.
bool is_ended_within(const SignalInbox& signals, Duration pause) {
  const auto signal = signals.wait(std::max(pause, Duration{}));
  return signal && *signal != SIGUSR1 && *signal != SIGUSR2;
}

// So that the first scrape has readings, rates among them. False when a signal came first.
bool wait_for_devices(const Monitor& monitor, const SignalInbox& signals) {
  for (const Time deadline = now() + kLongestStart; now() < deadline && !monitor.wait_for_rounds(2, now() + 50ms);) {
    if (is_ended_within(signals, {})) return false;
  }
  return true;
}

void keep_watch(Watch& watch, FunctionRef<void()> observe, const SignalInbox& signals) {
  Time next_look = now() + kObserveInterval;
  Time next_trim = now() + kTrimInterval;
  for (Duration pause{}; !is_ended_within(signals, std::min(pause, next_look - now())); pause = watch.step(now())) {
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

Status serve(const ServeOptions& options, FunctionRef<Status(const std::string&)> on_ready,
             const FlightRecorder::Tell& tell) {
  if (Status root = Sysroot::from_environment().check(); !root) return root;
  const auto token = random_letters(kTokenLetters);
  if (!token) return token.error();
  // Under `warpglass env`, the drivers would load a tracer into us, and we would wake it.
  for (const char* name : {"CUDA_INJECTION64_PATH", "OPENCL_LAYERS", "WARPGLASS_WAKEABLE"}) unsetenv(name);

  const SignalInbox signals;
  Watch watch{options.watch, tell};
  auto server = net::HttpServer::listen(options.address, static_cast<std::uint16_t>(options.port));
  if (!server) return server.error();
  const Monitor monitor{monitor_options(options)};
  MonitorFeed feed{monitor, watch.sensors(), watch.host()};
  if (!wait_for_devices(monitor, signals)) return {};
  const auto observe = [&] {
    feed.drain();
    watch.observe(read_clocks(), monitor.snapshot());
  };
  observe();

  const Access access{.token = *token,
                      .cookie = "warpglass-" + std::to_string(server->port()),
                      .is_loopback = options.address.starts_with("127.") || options.address == "::1",
                      .allowed_hosts = options.allowed_hosts};
  server->serve([routes = Routes{watch, access, options.has_dcgm_names}](const net::Request& request) {
    return routes.answer(request, now());
  });
  if (Status told = on_ready(address_to_open(options.address, server->port(), *token)); !told) return told;
  if (const Status folder = options.watch.flight.folder.check(); !folder) tell("warning", folder.error());

  keep_watch(watch, observe, signals);
  feed.finish();
  watch.finish(now() + kLongestFinish);
  return {};
}

}  // namespace warpglass
