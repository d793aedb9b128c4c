#pragma once

#include "analysis/analysis.hpp"
#include "support/simulated_run.hpp"

namespace warpglass::test {

// Every microsecond has one cause.
inline void expect_balanced_books(const Analysis& analysis) {
  for (const IdleFacts& device : analysis.idle) {
    Duration whole{};
    Duration steady{};
    device.whole_span.for_each([&](IdleCause, Duration time) { whole += time; });
    device.idle.for_each([&](IdleCause, const IdleShare& share) { steady += share.time; });
    EXPECT_EQ(whole, analysis.totals.device(device.device)->time.idle);
    const Judged judged = analysis.judged.value_or(Judged{});
    if (device.device == judged.device) {
      EXPECT_EQ(steady, judged.time.idle);
    }
  }
}

class SimulationTest : public testing::Test {
 protected:
  static void repeat(std::int64_t times, FunctionRef<void()> body) {
    for (; times > 0; --times) body();
  }
  Analysis analysed() { return must(analyse(recording.read())); }

  MemoryRecording recording;
  SimulatedProgram program{recording};
};

}  // namespace warpglass::test
