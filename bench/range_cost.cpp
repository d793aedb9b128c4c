// Prints how many ranges it made, and then the nanoseconds of each of these: a range, the same without the header's
// inline check, two readings of the clock, and two of the processor's counter.

#include <algorithm>
#include <array>
#include <cstdio>
#include <thread>

#include "base/time.hpp"
#include "warpglass/warpglass.h"
#include "wire/cycles.hpp"

namespace {

constexpr int kBursts = 21;
constexpr int kRepeats = 50'000;

// The median of several bursts. Between them the recorder catches up, as it could not with 20 million ranges a second.
template <class Body>
double nanoseconds_of(Body body) {
  std::array<warpglass::Duration, kBursts> lengths{};
  for (warpglass::Duration& length : lengths) {
    const warpglass::Time start = warpglass::now();
    for (int count = 0; count < kRepeats; ++count) body();
    length = warpglass::now() - start;
    std::this_thread::sleep_for(std::chrono::milliseconds{30});
  }
  std::sort(lengths.begin(), lengths.end());
  return static_cast<double>(lengths[kBursts / 2].count()) / kRepeats;
}

}  // namespace

int main() {
  using warpglass::wire::read_cycles;
  const warpglass_name name = warpglass_name_of("range");
  const double range = nanoseconds_of([=] { warpglass_range_end(warpglass_range_begin(name)); });
  const double calls = nanoseconds_of([=] { (warpglass_range_end)((warpglass_range_begin)(name)); });
  const double clocks = nanoseconds_of([] { return warpglass::now() - warpglass::now(); });
  const double cycles = nanoseconds_of([] {
    const auto start = read_cycles();
    return read_cycles() - start;
  });
  std::printf("%d %f %f %f %f\n", 2 * kBursts * kRepeats, range, calls, clocks, cycles);
}
