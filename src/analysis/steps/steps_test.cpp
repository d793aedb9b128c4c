#include "analysis/simulation_test.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class StepsTest : public SimulationTest {
 protected:
  // 10 ms of work.
  void train(Duration layer = 1ms) {
    program.copy(kPinnedUpload, 1 << 20, 20us);
    repeat(4, [&] { program.kernel("forward", layer); });
    program.kernel("loss", 1ms);
    repeat(4, [&] { program.kernel("backward", layer); });
    program.kernel("adam_step", 1ms);
  }
  void stall(Duration time) {
    program.wait();
    program.work(time);
  }
  Steps steps(const AnalysisOptions& options = {}) {
    return must(analyse(recording.read(), options)).steps.value_or(Steps{});
  }
  static auto about(Duration time) {
    return testing::AllOf(testing::Gt(time * 98 / 100), testing::Lt(time * 102 / 100));
  }
};

TEST_F(StepsTest, AreFoundFromKernelsWithStartUpAndWarmUpSetApart) {
  repeat(300, [&] { program.kernel("fill", 2us); });
  repeat(2, [&] {
    stall(80ms);
    train();
  });
  repeat(20, [&] { train(); });
  const Steps found = steps();
  EXPECT_EQ(found.count, 20);
  EXPECT_EQ(found.warm_up, 2);
  EXPECT_THAT(found.times.mean, about(10ms));
}

TEST_F(StepsTest, AModelsHeadMakesTheWholeModelTheStep) {
  repeat(12, [&] {
    repeat(40, [&] {
      program.kernel("attention", 100us);
      program.kernel("mlp", 100us);
    });
    program.kernel("head", 100us);
  });
  EXPECT_THAT(steps().times.mean, about(8181us));
}

TEST_F(StepsTest, AnAutotunersTrialsAreStartUpThoughTheyOutweighTheSteps) {
  repeat(2000, [&] {
    program.kernel("clear_cache", 100us);
    program.kernel("forward", 1ms);
  });
  repeat(20, [&] { train(); });
  EXPECT_THAT(steps().times.mean, about(10ms));
}

TEST_F(StepsTest, AKernelThatRunsTwiceInAStepDoesNotHalveIt) {
  repeat(12, [&] {
    repeat(20, [&] { program.kernel("forward", 100us); });
    program.kernel("fill", 100us);
    repeat(18, [&] { program.kernel("backward", 100us); });
    program.kernel("adam_step", 100us);
    program.kernel("fill", 100us);
  });
  EXPECT_THAT(steps().times.mean, about(4141us));
}

TEST_F(StepsTest, NoKernelNeedsToRunJustOnceInAStep) {
  repeat(12, [&] {
    repeat(6, [&] { program.kernel("relax", 1ms); });
    repeat(3, [&] { program.kernel("restrict", 1ms); });
  });
  EXPECT_THAT(steps().times.mean, about(9ms));
}

TEST_F(StepsTest, AStallAfterEverySoManyIdenticalKernelsMarksTheStep) {
  repeat(20, [&] {
    stall(12ms);
    repeat(8, [&] { program.kernel("gemm", 1ms); });
  });
  EXPECT_THAT(steps().times.mean, about(20ms));
}

TEST_F(StepsTest, AGraphLaunchIsNeverCutIntoSteps) {
  repeat(200, [&] { program.kernel("node", 9us); });
  repeat(20, [&] { program.graph("node", 100, 9us); });
  EXPECT_THAT(steps().times.mean, about(1ms));
}

TEST_F(StepsTest, RangesAreFollowedThroughTheirLaunchesWhenTheHostRunsAhead) {
  for (int step = 0; step < 5; ++step) {
    program.within(SpanKind::range, "ProfilerStep#" + std::to_string(step), [&] { repeat(2, [&] { train(); }); });
  }
  program.kernel("afterwards", 1s);
  const Steps found = steps();
  EXPECT_EQ(found.range_name, "ProfilerStep#N");
  EXPECT_EQ(found.count, 5);
  EXPECT_THAT(found.times.mean, about(20ms));
}

TEST_F(StepsTest, WorkThatNeverRepeatsIsJudgedWhole) {
  for (int kernel = 0; kernel < 30; ++kernel) program.kernel("k" + std::to_string(kernel), 1ms);
  const Analysis analysis = analysed();
  EXPECT_FALSE(analysis.steps);
  EXPECT_THAT(analysis.verdict, HasSubstr("of this 30.0 ms run"));
}

TEST_F(StepsTest, OnePauseIsAnOutlierAndDoesNotCount) {
  repeat(15, [&] { train(); });
  stall(2s);
  repeat(15, [&] { train(); });
  const Steps found = steps();
  EXPECT_EQ(found.outliers, 1);
  EXPECT_THAT(found.times.mean, about(10ms));
  EXPECT_THAT(analysed().findings, testing::IsEmpty());
}

TEST_F(StepsTest, RecurringStallsCountOverWholeCycles) {
  for (int step = 1; step <= 47; ++step) {
    train();
    if (step % 10 == 0) stall(100ms);
  }
  EXPECT_THAT(steps().times.mean, about(20ms));
}

TEST_F(StepsTest, AStallWithKernelsOfItsOwnIsStillAnEventAmongSteps) {
  for (int step = 1; step <= 44; ++step) {
    program.kernel("encode", 5ms);
    program.kernel("decode", 5ms);
    if (step % 10 != 0) continue;
    program.kernel("summarise", 10us);
    stall(100ms);
  }
  EXPECT_THAT(steps().times.median, about(10ms));
}

TEST_F(StepsTest, TrainingAndValidationAreTwoKinds) {
  repeat(4, [&] {
    repeat(30, [&] { train(); });
    repeat(40, [&] { program.kernel("evaluate", 1ms); });
  });
  const Steps found = steps();
  ASSERT_EQ(found.kinds.size(), 2);
  EXPECT_THAT(found.kinds[0].mean, about(10ms));
  EXPECT_THAT(found.kinds[1].mean, about(50ms));
  EXPECT_FALSE(found.stalls);
}

TEST_F(StepsTest, TheSameKernelsAreOneKindHoweverLongTheyTake) {
  for (int step = 0; step < 30; ++step) train(step % 7 == 3 ? 10ms : 1ms);
  EXPECT_EQ(steps().kinds.size(), 1);
}

TEST_F(StepsTest, AChangeIsPlacedAndExplainedAndAPartCanBeAskedFor) {
  repeat(40, [&] { train(); });
  repeat(30, [&] {
    stall(5ms);
    train();
  });
  const StepChange change = steps().change.value_or(StepChange{});
  EXPECT_EQ(change.step, 39);
  EXPECT_THAT(explain(change), HasSubstr("the GPU was idle for 5.0"));
  EXPECT_THAT(steps({.to = 390ms}).times.mean, about(10ms));
  EXPECT_THAT(steps({.from = 420ms}).times.mean, about(15ms));
  EXPECT_THAT(error_of(analyse(recording.read(), {.from = 2s, .to = 1s})), HasSubstr("nothing lies from"));
  EXPECT_THAT(must(analyse(recording.read(), {.from = 1h})).verdict, HasSubstr("Nothing was recorded in that part"));
}

TEST_F(StepsTest, OnlyTheStepsWithinTracedWindowsCount) {
  repeat(6, [&] {
    const Time start = program.host_time();
    repeat(5, [&] { train(); });
    program.wait();
    program.cover(CoverageState::on, {start, program.host_time()});
    program.work(450ms);
  });
  const Analysis analysis = analysed();
  EXPECT_THAT(steps().times.mean, about(10ms));
  EXPECT_EQ(steps().uncovered, 5);
  EXPECT_THAT(analysis.findings, testing::IsEmpty());
  EXPECT_THAT(analysis.caveats.at(0).detail, HasSubstr("an estimate: 2,5"));
}

TEST_F(StepsTest, TotalsAreScaledOverALastStretchWithTheTracerOff) {
  repeat(10, [&] { train(); });
  const Time end = program.device_time() + 300ms;
  program.cover(CoverageState::off, {program.device_time(), end});
  program.read(end, {{Sensor::busy, 100}});
  EXPECT_NEAR(static_cast<double>(analysed().totals.devices.at(0).scaled_kernels()), 400, 2);
}

TEST_F(StepsTest, MoreStepsThanAreKeptAreStillCounted) {
  repeat(CutSteps::kMostEntries + 1000, [&] { program.kernel("tick", 9us); });
  const Steps found = steps();
  EXPECT_LE(std::ssize(found.counted), CutSteps::kMostEntries);
  EXPECT_NEAR(static_cast<double>(found.count), CutSteps::kMostEntries + 1000, 4);
  EXPECT_EQ(found.times.mean, 10us);
}

}  // namespace
}  // namespace warpglass::test
