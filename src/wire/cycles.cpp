#include "wire/cycles.hpp"

#include "base/files.hpp"

namespace warpglass::wire {

bool are_cycles_steady() {
  const auto source = read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource");
  return source && *source == "tsc\n";
}

CyclePair read_cycle_pair() {
  // The tightest of three, in case the thread is descheduled within one.
  CyclePair best;
  std::int64_t tightest = INT64_MAX;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const std::int64_t before = read_cycles();
    const Time time = now();
    const std::int64_t width = read_cycles() - before;
    if (width >= tightest) continue;
    tightest = width;
    best = {before + width / 2, nanoseconds(time)};
  }
  return best;
}

}  // namespace warpglass::wire
