// Prints the nanoseconds of a range, and of two readings of the clock.

#include <algorithm>
#include <cstdio>
#include <thread>

#include "base/time.hpp"
#include "warpglass/warpglass.h"

namespace {

// The best of several bursts, each small enough for the event buffer.
template <class Body>
double nanoseconds_of(Body body) {
  constexpr int kBursts = 20;
  constexpr int kRepeats = 50'000;
  warpglass::Duration best = warpglass::Duration::max();
  for (int burst = 0; burst < kBursts; ++burst) {
    const warpglass::Time start = warpglass::now();
    for (int count = 0; count < kRepeats; ++count) body();
    best = std::min(best, warpglass::now() - start);
    std::this_thread::sleep_for(std::chrono::milliseconds{30});
  }
  return static_cast<double>(best.count()) / kRepeats;
}

}  // namespace

int main() {
  const warpglass_name name = warpglass_name_of("range");
  const double range = nanoseconds_of([=] { warpglass_range_end(warpglass_range_begin(name)); });
  const double clocks = nanoseconds_of([] { return warpglass::now() - warpglass::now(); });
  std::printf("%f %f\n", range, clocks);
}
