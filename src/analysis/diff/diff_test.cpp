#include <random>

#include "analysis/diff/comparison.hpp"
#include "support/simulated_run.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;
using namespace test;
using testing::Contains;
using testing::HasSubstr;

struct Plan {
  int steps = 40;
  Duration forward = 4ms;
  Duration loading{};
  double step_noise = 0.05;
  std::function<void(SimulatedProgram&, Catalog&)> edit = [](SimulatedProgram&, Catalog&) {};
};

class Diff : public testing::Test {
 protected:
  // Every run is a few percent faster or slower as a whole, and so is every step.
  Result<RunSummary> try_run(const Plan& plan) {
    MemoryRecording recording;
    SimulatedProgram program{recording};
    program.device().name = "Card";
    const double pace = 1 + plan.step_noise * 0.3 * normal(random);
    const auto noisy = [&](Duration duration) {
      return scaled(duration, pace * std::exp(plan.step_noise * normal(random)));
    };
    for (int step = 0; step < plan.steps; ++step) {
      program.work(noisy(plan.loading));
      program.kernel("forward", noisy(plan.forward));
      program.kernel("backward", noisy(5ms));
      program.kernel("update", noisy(1ms));
      program.wait();
    }
    plan.edit(program, recording.catalog());
    return summarise_run(must(analyse(recording.read())), "run.warp");
  }
  RunSummary run(const Plan& plan = {}) { return must(try_run(plan)); }
  Comparison gate(const Plan& a, const Plan& b) { return must(compare_runs({run(a)}, {run(b)}, 0.1)); }

  std::mt19937 random{7};
  std::normal_distribution<double> normal;
};

TEST_F(Diff, PassesTwentyPairsOfIdenticalRuns) {
  for (int pair = 0; pair < 20; ++pair) EXPECT_TRUE(gate({}, {}).gate->passed);
}

TEST_F(Diff, FailsTwentyPercentAndNamesTheKernel) {
  for (int pair = 0; pair < 20; ++pair) {
    const Comparison comparison = gate({}, {.forward = 6ms});
    EXPECT_FALSE(comparison.gate->passed);
    EXPECT_EQ(comparison.direction, Direction::slower);
    EXPECT_EQ(comparison.kernels[0].name, "forward");
    EXPECT_NEAR(comparison.kernels[0].seconds(), 2e-3, 0.5e-3);
    EXPECT_NEAR(comparison.kernels[0].b.count, 1, 0.01);
  }
}

TEST_F(Diff, NamesTheIdleCauseAndTheFinding) {
  const Comparison worse = gate({}, {.loading = 10ms});
  EXPECT_EQ(worse.parts[0].name, "idle");
  EXPECT_EQ(worse.idle[0].name, "host-stall");
  ASSERT_EQ(worse.findings.size(), 1);
  EXPECT_FALSE(worse.findings[0].a);
  EXPECT_EQ(worse.findings[0].b.value().cause, Cause::host_stall);
  double explained = 0;
  for (const SpendingChange& part : worse.parts) explained += part.seconds();
  EXPECT_NEAR(explained, worse.b.seconds - worse.a.seconds, 1e-8);

  const Comparison better = gate({.loading = 10ms}, {});
  EXPECT_TRUE(better.gate->passed);
  EXPECT_EQ(better.direction, Direction::faster);
  EXPECT_FALSE(better.findings.at(0).b);
}

TEST_F(Diff, HasAnIntervalThatCoversTheNoiseBetweenRuns) {
  int covered = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const auto runs = [&] {
      return std::vector{run({.steps = 12}), run({.steps = 12}), run({.steps = 12}), run({.steps = 12})};
    };
    const RatioInterval interval = must(compare_runs(runs(), runs(), {})).interval.value();
    covered += interval.low < 1 && interval.high > 1 ? 1 : 0;
    EXPECT_LT(interval.high / interval.low, 1.25);
  }
  EXPECT_GE(covered, 35);
}

TEST(RatioInterval, FollowsStudentsTable) {
  for (const auto& row : {std::pair{1.0, 12.706}, {2.0, 4.303}, {5.0, 2.571}, {9.0, 2.262}, {30.0, 2.042}}) {
    EXPECT_NEAR(std::log(ratio_interval(1, {1, row.first}, {0, 1}).high), row.second, 0.01);
  }
}

TEST_F(Diff, PassesWhatMayBeNoiseUnlessItIsHuge) {
  RunSummary noisy = run({.forward = 6ms});
  noisy.batch_means = {1, 5, 1, 9};
  const SlowdownGate unsure = must(compare_runs({run()}, {noisy}, 0.1)).gate.value();
  EXPECT_TRUE(unsure.passed && unsure.over_limit);
  noisy.step->seconds *= 2;
  EXPECT_FALSE(must(compare_runs({run()}, {noisy}, 0.1)).gate->passed);
}

TEST_F(Diff, HasItsThresholdsWhereTheManualSays) {
  const RunSummary steady = run({.step_noise = 0});
  const auto slower = [&](double factor, double limit, bool is_noisy = false) {
    RunSummary other = steady;
    other.step->seconds *= factor;
    if (is_noisy) other.batch_means = {1, 50, 1, 90};
    return must(compare_runs({steady}, {other}, limit));
  };
  EXPECT_EQ(slower(1.008, 0.1).direction, Direction::unchanged);
  EXPECT_EQ(slower(1.012, 0.1).direction, Direction::slower);
  EXPECT_TRUE(slower(1.09, 0.1).gate->passed);
  EXPECT_FALSE(slower(1.11, 0.1).gate->passed);
  EXPECT_TRUE(slower(1.45, 0.02, true).gate->passed);
  EXPECT_FALSE(slower(1.55, 0.02, true).gate->passed);
  EXPECT_TRUE(slower(1.9, 0.2, true).gate->passed);
  EXPECT_FALSE(slower(2.1, 0.2, true).gate->passed);
}

TEST_F(Diff, PassesARunThatOtherLoadSlowedForAWhile) {
  RunSummary disturbed = run({.forward = 7ms, .step_noise = 0});
  disturbed.batch_means = {10, 10, 14, 14, 14, 14, 14, 14, 13, 13};
  const Comparison comparison = must(compare_runs({run({.step_noise = 0})}, {disturbed}, 0.1));
  EXPECT_EQ(comparison.direction, Direction::slower);
  EXPECT_TRUE(comparison.gate->passed && comparison.gate->over_limit);
}

TEST_F(Diff, RefusesToGateOnEmptyCutOffOrOtherGpuInput) {
  EXPECT_THAT(error_of(try_run({.steps = 0})), HasSubstr("no GPU work"));
  const RunSummary cut = run({.edit = [](auto&, Catalog& catalog) { catalog.report({ProblemKind::truncated, 1}); }});
  const RunSummary failed = run({.edit = [](SimulatedProgram& program, auto&) { program.process().exit_code = 3; }});
  const RunSummary other = run({.edit = [](SimulatedProgram& program, auto&) { program.device().name = "Other"; }});
  EXPECT_THAT(error_of(compare_runs({run()}, {run(), cut}, 0.1)), HasSubstr("cut off"));
  EXPECT_THAT(error_of(compare_runs({failed}, {run()}, 0.1)), HasSubstr("status 3"));
  EXPECT_THAT(error_of(compare_runs({run()}, {other}, 0.1)), HasSubstr("GPUs differ"));
  EXPECT_THAT(must(compare_runs({run()}, {other}, {})).notes, Contains(HasSubstr("GPUs differ")));
}

TEST_F(Diff, ComparesWholeRunsWhenOneHasNoSteps) {
  const Comparison comparison = gate({.steps = 1, .step_noise = 0}, {.steps = 10, .step_noise = 0});
  EXPECT_FALSE(comparison.by_step);
  EXPECT_FALSE(comparison.interval);
  EXPECT_NEAR(comparison.ratio, 10, 0.1);
  EXPECT_FALSE(comparison.gate->passed);
}

TEST_F(Diff, JoinsRepeatsThatOnlyOneRunShows) {
  const auto layers = [&](int in_each_step, bool marks_its_end) {
    MemoryRecording recording;
    SimulatedProgram program{recording};
    for (int step = 0; step < 20; ++step) {
      for (int layer = 0; layer < in_each_step; ++layer) {
        program.kernel("product", 2ms);
        program.kernel("activation", 1ms);
      }
      if (marks_its_end) program.kernel("checksum", 10us);
    }
    return must(summarise_run(must(analyse(recording.read())), "layers.warp"));
  };
  EXPECT_NEAR(must(compare_runs({layers(6, false)}, {layers(6, true)}, {})).ratio, 1, 0.01);
  EXPECT_NEAR(must(compare_runs({layers(6, true)}, {layers(6, false)}, {})).ratio, 1, 0.01);
  EXPECT_NEAR(must(compare_runs({layers(6, true)}, {layers(12, true)}, {})).ratio, 2, 0.01);
}

}  // namespace
}  // namespace warpglass
