#pragma once

#include "analysis/simulation_test.hpp"

namespace warpglass::test {

inline constexpr int kSteps = 30;

class FindingsTest : public SimulationTest {
 protected:
  std::vector<std::string_view> causes() { return causes(recording); }
  std::vector<std::string_view> causes(MemoryRecording& of) {
    analysis = must(analyse(of.read()));
    expect_balanced_books(analysis);
    std::vector<std::string_view> names;
    for (const Finding& finding : analysis.findings) names.push_back(name_of(finding.cause));
    return names;
  }
  const Finding& first() const { return analysis.findings.at(0); }
  double speedup() const { return first().speedup.value_or(0); }
  std::string place() const { return describe(first().where.value_or(CodeLine{})); }
  StackId in(const char* function, int line) {
    return program.stack({{"main", "/app/train.py", 7}, {function, "/app/train.py", line}});
  }
  void compute() {
    using namespace std::chrono_literals;
    program.kernel("encode", 5ms);
    program.kernel("decode", 5ms);
  }
  void read_scalar() {
    program.copy(kPinnedDownload, 4, std::chrono::microseconds{2});
    program.wait();
  }

  Analysis analysis;
};

}  // namespace warpglass::test
