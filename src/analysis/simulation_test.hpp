#pragma once

#include "analysis/analysis.hpp"
#include "support/simulated_run.hpp"

namespace warpglass::test {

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
