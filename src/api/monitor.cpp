#include "sensors/monitor.hpp"

#include <unistd.h>

#include "api/boundary.hpp"
#include "api/health_changes.hpp"
#include "api/machine.hpp"

namespace warpglass::api {
namespace {

// A monitor with its judge. Any thread may ask it.
class JudgedMonitor {
 public:
  explicit JudgedMonitor(MonitorOptions options) : monitor_(std::move(options)) {}

  void wait_for_devices(int rounds) const { monitor_.wait_for_rounds(rounds, now() + kLongestWaitForDevices); }

  MachineHealth health() {
    const std::lock_guard lock{mutex_};
    MachineHealth health{.machine = monitor_.snapshot()};
    health.devices = judge_.judge(health.machine);
    if (!monitor_.wait_for_rounds(0, now())) health.failures.push_back(silent_driver());
    return health;
  }

 private:
  Monitor monitor_;
  std::mutex mutex_;
  HealthJudge judge_;
};

}  // namespace
}  // namespace warpglass::api

using namespace warpglass;

// NOLINTBEGIN(readability-identifier-naming): the names are C's.
struct warpglass_monitor {
  warpglass_monitor(std::shared_ptr<api::JudgedMonitor> started, Duration period)
      : judged(std::move(started)),
        changes(std::make_shared<api::HealthChanges>(judged->health())),
        watcher([weak = std::weak_ptr{judged}, listeners = changes, period](const StopSignal& stop) {
          // It holds the monitor only while it asks, so that stopping lets go of the drivers there and then.
          while (stop.sleep_until(now() + period)) {
            auto monitor = weak.lock();
            if (!monitor) return;
            MachineHealth health = monitor->health();
            monitor.reset();
            listeners->note(std::move(health));
          }
        }) {}

  // A forked child has none of the threads, and their locks may be held for ever.
  const pid_t process = getpid();
  std::shared_ptr<api::JudgedMonitor> judged;
  std::shared_ptr<api::HealthChanges> changes;
  Worker watcher;
};

struct warpglass_subscription {
  pid_t process;
  std::shared_ptr<api::HealthChanges> changes;
  std::uint64_t id;
};
// NOLINTEND(readability-identifier-naming)

namespace {

warpglass_status with_monitor(const warpglass_monitor* monitor, FunctionRef<Status()> body) noexcept {
  return api::guarded([&]() -> Status {
    if (monitor == nullptr) return Error{"the monitor is null"};
    if (monitor->process != getpid()) return Error{"a monitor does not survive a fork", "start another in the child"};
    return body();
  });
}

}  // namespace

warpglass_status warpglass_monitor_start(const warpglass_monitor_options* options, warpglass_monitor** monitor) {
  return api::guarded([&]() -> Status {
    if (monitor == nullptr) return Error{"the place for the monitor is null"};
    // Loading every OpenCL driver into someone's program could start CUDA in it.
    MonitorOptions wanted{.opencl = OpenClUse::never};
    const Duration least = wanted.period;
    if (const std::int64_t period = api::options_from(options).period_ns; period != 0) wanted.period = Duration{period};
    if (wanted.period < least || wanted.period > std::chrono::hours{1})
      return Error{"the period must be from 100 ms to an hour"};
    if (Status root = wanted.root.check(); !root) return root;
    auto judged = std::make_shared<api::JudgedMonitor>(wanted);
    // Rates need a second round, which is worth waiting for when it comes soon.
    judged->wait_for_devices(wanted.period == least ? 2 : 1);
    *monitor = new warpglass_monitor{std::move(judged), wanted.period};
    return {};
  });
}

void warpglass_monitor_stop(warpglass_monitor* monitor) {
  if (monitor == nullptr || monitor->process != getpid()) return;
  monitor->changes->remove_all();
  delete monitor;
}

warpglass_status warpglass_monitor_snapshot(warpglass_monitor* monitor, warpglass_machine** machine) {
  return with_monitor(monitor, [&]() -> Status {
    if (machine == nullptr) return Error{"the place for the machine is null"};
    *machine = new api::PublicMachine{monitor->judged->health()};
    return {};
  });
}

warpglass_status warpglass_monitor_subscribe(warpglass_monitor* monitor, warpglass_change_callback callback,
                                             void* context, warpglass_subscription** subscription) {
  return with_monitor(monitor, [&]() -> Status {
    if (callback == nullptr || subscription == nullptr)
      return Error{"the callback or the place for its subscription is null"};
    *subscription =
        new warpglass_subscription{monitor->process, monitor->changes, monitor->changes->add({callback, context})};
    return {};
  });
}

void warpglass_subscription_free(warpglass_subscription* subscription) {
  if (subscription == nullptr || subscription->process != getpid()) return;
  subscription->changes->remove(subscription->id);
  delete subscription;
}
