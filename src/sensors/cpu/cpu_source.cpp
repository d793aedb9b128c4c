#include "sensors/cpu/cpu_source.hpp"

#include <unistd.h>

#include <cmath>

#include "sensors/cpu/process_tree.hpp"

namespace warpglass {
namespace {

constexpr Duration kPeriod = std::chrono::milliseconds{100};
// The kernel counts in ticks of 10 ms, and over a much shorter time one tick would read as several cores.
constexpr Duration kShortestInterval = std::chrono::milliseconds{20};

}  // namespace

void sample_cpu(std::int64_t pid, Mailbox& mailbox, const StopSignal& stop) {
  mailbox.post(Method{"/proc at 10 Hz"});
  const Duration tick = Duration{std::chrono::seconds{1}} / sysconf(_SC_CLK_TCK);
  ProcessTree tree{pid};
  Time start = now();
  for (bool running = true; running;) {
    running = stop.sleep_until(start + kPeriod);
    std::this_thread::sleep_for(start + kShortestInterval - now());
    const auto ticks = tree.take_ticks();
    if (!ticks) {
      mailbox.post(Absence{Sensor::cpu, "the process has gone"});
      return;
    }
    Reading reading{.range = {start, now()}};
    reading.values[Sensor::cpu] = std::round(100 * fraction(*ticks * tick, reading.range.length()));
    mailbox.post(reading);
    start = reading.range.end;
  }
}

}  // namespace warpglass
