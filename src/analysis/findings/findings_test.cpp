#include "analysis/findings/findings_test.hpp"

#include <random>

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST_F(FindingsTest, AHostStallNamesTheUsersFrameAndNotTheLibrarys) {
  const StackId stack =
      program.stack({{"load_batch", "/app/train.py", 41}, {"resize", "/env/site-packages/PIL/Image.py", 9}});
  repeat(kSteps, [&] {
    program.work(30ms, stack);
    program.copy(kPinnedUpload, 1 << 20, 20us);
    compute();
  });
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_NEAR(speedup(), 3, 0.05);
  EXPECT_EQ(place(), "load_batch (train.py:41)");
}

TEST_F(FindingsTest, AnImportedTracesFramesGiveThePlaceToo) {
  repeat(kSteps, [&] {
    program.within(SpanKind::frame, "train.py(12): fetch", [&] {
      program.within(SpanKind::frame, "torch/utils/data/dataloader.py(620): __next__", [&] { program.work(30ms); });
    });
    compute();
  });
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_EQ(place(), "fetch (train.py:12)");
  EXPECT_THAT(first().advice, HasSubstr("num_workers"));
}

TEST_F(FindingsTest, HostWorkThatTheQueueHidesIsHealthy) {
  repeat(kSteps, [&] {
    program.work(9ms);
    compute();
  });
  EXPECT_THAT(causes(), IsEmpty());
  EXPECT_THAT(analysis.verdict, HasSubstr("healthy"));
}

TEST_F(FindingsTest, AnUnevenStallInEveryStepIsOneFinding) {
  for (int step = 0; step < kSteps; ++step) {
    program.work(step % 5 == 0 ? 70ms : 40ms);
    compute();
  }
  EXPECT_THAT(causes(), ElementsAre("host-stall"));
}

TEST_F(FindingsTest, AServerThatWaitsForRequestsIsNotStalled) {
  const StackId stack = in("serve", 20);
  repeat(kSteps, [&] {
    program.work(200ms, stack, "waiting in accept4");
    compute();
    program.wait();
  });
  EXPECT_THAT(causes(), IsEmpty());
  EXPECT_THAT(analysis.verdict, HasSubstr("waiting for requests"));
  EXPECT_LT(analysis.steps.value_or(Steps{}).times.mean, 11ms);
}

TEST_F(FindingsTest, ALoopThatWaitsForItsLoadersWorkersIsStalled) {
  const StackId stack =
      program.stack({{"main", "/app/train.py", 7}, {"_try_get_data", "torch/utils/data/dataloader.py", 1}});
  for (int step = 0; step < kSteps; ++step) {
    program.wait();
    if (step % 4 == 0) program.work(100ms, stack, "waiting in epoll_wait");
    compute();
  }
  EXPECT_THAT(causes(), ElementsAre("host-stall"));
}

TEST_F(FindingsTest, ACheckpointIsAPeriodicStallWithItsCopies) {
  const StackId stack = in("save", 90);
  for (int step = 1; step <= 44; ++step) {
    compute();
    if (step % 10 != 0) continue;
    program.copy({CopyDirection::device_to_host, CopyEnd::device, CopyEnd::pageable}, 200 << 20, 50ms);
    program.work(50ms, stack);
  }
  ASSERT_THAT(causes(), ElementsAre("periodic-stall"));
  EXPECT_NEAR(speedup(), 2, 0.05);
  EXPECT_EQ(place(), "save (train.py:90)");
}

TEST_F(FindingsTest, ShortKernelsAreLaunchBoundEvenWithAWaitInEachStep) {
  repeat(kSteps, [&] {
    repeat(100, [&] {
      program.work(36us);
      program.kernel("tiny", 4us);
    });
    program.kernel("sample", 4us);
    read_scalar();
  });
  ASSERT_THAT(causes(), ElementsAre("launch-bound"));
  EXPECT_NEAR(speedup(), 8.8, 0.3);
}

TEST_F(FindingsTest, AGraphOfShortKernelsIsNotLaunchBound) {
  repeat(kSteps, [&] { program.graph("tiny", 100, 3us); });
  EXPECT_THAT(causes(), IsEmpty());
}

// Without the wait, the 100 short launches would be queued while the long kernel runs.
TEST_F(FindingsTest, LaunchesThatAWaitLaysBareAreBlamedOnTheWait) {
  repeat(kSteps, [&] {
    program.kernel("long", 6ms);
    read_scalar();
    repeat(100, [&] {
      program.work(36us);
      program.kernel("tiny", 4us);
    });
  });
  ASSERT_THAT(causes(), ElementsAre("blocking-sync"));
  EXPECT_NEAR(speedup(), 10.0 / 6.5, 0.05);
}

TEST_F(FindingsTest, HostWorkThatOnlyAScalarReadExposesIsBlamedOnTheRead) {
  repeat(kSteps, [&] {
    compute();
    read_scalar();
    program.work(6ms);
  });
  ASSERT_THAT(causes(), ElementsAre("blocking-sync"));
  EXPECT_NEAR(speedup(), 1.6, 0.05);
}

TEST_F(FindingsTest, WithoutItsWaitsAHostMustStillLaunch) {
  repeat(1000, [&] {
    for (const char* kernel : {"residual", "norm", "update"}) {
      program.work(16us);
      program.kernel(kernel, 2us);
    }
    program.work(50us);
    read_scalar();
  });
  ASSERT_THAT(causes(), ElementsAre("blocking-sync"));
  EXPECT_NEAR(speedup(), 2, 0.1);
}

TEST_F(FindingsTest, OneWaitAfterLongKernelsCostsNothing) {
  repeat(kSteps, [&] {
    compute();
    read_scalar();
  });
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(FindingsTest, PageableCopiesAreJudgedAgainstPinnedOnes) {
  program.device().measured.upload_bytes_per_second = 50'000'000'000;
  repeat(kSteps, [&] {
    program.copy(kPageableUpload, 100'000'000, 20ms);
    compute();
  });
  ASSERT_THAT(causes(), ElementsAre("pageable-copy"));
  EXPECT_NEAR(speedup(), 30.0 / 12, 0.05);
}

TEST_F(FindingsTest, PinnedCopiesThatComputeCouldHideDoNotOverlap) {
  repeat(kSteps, [&] {
    program.copy(kPinnedUpload, 250'000'000, 5ms);
    compute();
  });
  ASSERT_THAT(causes(), ElementsAre("no-overlap"));
  EXPECT_NEAR(speedup(), 1.5, 0.05);
}

TEST_F(FindingsTest, ACpuCannotHideItsCopies) {
  program.device().name = "cpu-haswell";
  repeat(kSteps, [&] {
    program.copy(kPinnedUpload, 250'000'000, 5ms);
    compute();
  });
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(FindingsTest, SmallCopiesAreOneCauseEvenWhenEachWaits) {
  repeat(kSteps, [&] {
    repeat(500, [&] {
      program.work(10us);
      program.copy(kPageableUpload, 1024, 2us);
      program.wait();
    });
    compute();
  });
  ASSERT_THAT(causes(), ElementsAre("small-copies"));
  EXPECT_NEAR(speedup(), 2, 0.05);
}

TEST_F(FindingsTest, FreeingAndAllocatingInEachStepIsChurn) {
  repeat(kSteps, [&] {
    program.call("cudaMalloc", 3ms);
    compute();
    program.wait("cudaFree");
    program.call("cudaFree", 2ms);
  });
  ASSERT_THAT(causes(), ElementsAre("allocator-churn"));
  EXPECT_NEAR(speedup(), 1.5, 0.05);
}

TEST_F(FindingsTest, PagesThatMoveInEachStepAreMigration) {
  const NameId name = program.name(copy_name({.direction = CopyDirection::host_to_device, .is_migration = true}));
  repeat(kSteps, [&] {
    compute();
    for (Duration at{}; at < 5ms; at += 100us) {
      program.place({.start = program.device_time() - 10ms + at,
                     .duration = 10us,
                     .bytes = 1 << 16,
                     .name = name,
                     .kind = SpanKind::copy});
    }
  });
  ASSERT_THAT(causes(), ElementsAre("page-migration"));
  EXPECT_NEAR(speedup(), 2, 0.05);
}

TEST_F(FindingsTest, MemoryThatEveryStepAddsToWillRunOut) {
  program.device().limits.memory_bytes = 1030 << 20;
  const StackId stack = in("remember", 55);
  for (int step = 1; step <= kSteps; ++step) {
    program.work(10ms, stack);
    program.allocate(step, 1 << 20);
    compute();
  }
  ASSERT_THAT(causes(), ElementsAre("memory-growth"));
  EXPECT_THAT(first().summary, HasSubstr("1.00 MiB a step, and will run out in about 10.0 s"));
  EXPECT_EQ(place(), "remember (train.py:55)");
}

TEST_F(FindingsTest, APoolThatFillsAndStaysIsNoLeak) {
  for (int step = 1; step <= kSteps; ++step) {
    if (step < 12) program.allocate(step, 1 << 30);
    compute();
  }
  EXPECT_THAT(causes(), IsEmpty());
}

class ThrottlingTest : public FindingsTest {
 protected:
  void run_with(double reasons) {
    program.read(Time{}, {{Sensor::sm_clock, 1800}, {Sensor::throttle_reasons, 0}});
    repeat(kSteps, [&] {
      compute();
      program.read(program.device_time(), {{Sensor::sm_clock, 1200}, {Sensor::throttle_reasons, reasons}});
    });
  }
};

TEST_F(ThrottlingTest, HeatIsAFinding) {
  run_with(0x20);
  ASSERT_THAT(causes(), ElementsAre("throttled"));
  EXPECT_NEAR(speedup(), 1.5, 0.05);
}

TEST_F(ThrottlingTest, APowerCapIsACeiling) {
  run_with(0x4);
  EXPECT_THAT(causes(), IsEmpty());
}

class PowerTest : public FindingsTest {
 protected:
  // Twenty seconds of work, with the power read every 50 ms.
  void run_with(FunctionRef<double(double)> watts_at) {
    repeat(400, [&] {
      program.kernel("encode", 25ms);
      program.kernel("decode", 25ms);
      const double noise = static_cast<double>(random() % 11) - 5;
      program.read(program.device_time(), {{Sensor::power, watts_at(seconds(program.device_time() - Time{})) + noise}});
    });
  }

  std::minstd_rand random;
};

TEST_F(PowerTest, ARegularSwingIsAFindingWithItsFrequency) {
  run_with([](double time) { return std::fmod(time, 0.8) < 0.6 ? 650 : 250; });
  ASSERT_THAT(causes(), ElementsAre("power-oscillation"));
  EXPECT_NEAR(analysis.power_oscillation->frequency_hz, 1.25, 0.01);
  EXPECT_NEAR(analysis.power_oscillation->high - analysis.power_oscillation->low, 400, 15);
  EXPECT_THAT(first().summary, HasSubstr(" W at 1.25 Hz"));
  EXPECT_FALSE(first().speedup);
}

TEST_F(PowerTest, ShortLullsAreFoundAtTheirOwnRateAndNotAMultiple) {
  run_with([](double time) { return std::fmod(time, 2) < 1.85 ? 650 : 150; });
  ASSERT_THAT(causes(), ElementsAre("power-oscillation"));
  EXPECT_NEAR(analysis.power_oscillation->frequency_hz, 0.5, 0.01);
}

TEST_F(PowerTest, ARippleIsNoFinding) {
  run_with([](double time) { return std::fmod(time, 0.8) < 0.6 ? 650 : 530; });
  EXPECT_THAT(causes(), IsEmpty());
  EXPECT_TRUE(analysis.power_oscillation);
}

TEST_F(PowerTest, SwingsThatKeepNoTimeAreNoFinding) {
  double watts = 650;
  run_with([&](double) { return watts = random() % 8 == 0 ? 900 - watts : watts; });
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(PowerTest, OneStepUpIsNoFinding) {
  run_with([](double time) { return time < 8 ? 100 : 650; });
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(FindingsTest, AStartOfSecondsIsSlowButRanksAfterTheSteps) {
  program.call("cuModuleLoadData", 8s);
  repeat(kSteps, [&] {
    program.work(20ms);
    compute();
  });
  EXPECT_THAT(causes(), ElementsAre("host-stall", "slow-start"));
}

TEST_F(FindingsTest, ImportingAFrameworkIsNoSlowStart) {
  program.work(8s, in("<module>", 1));
  repeat(kSteps, [&] { compute(); });
  EXPECT_THAT(causes(), IsEmpty());
}

class RanksTest : public FindingsTest {
 protected:
  // The second rank's host has a clock that is `skew` ahead.
  void run_with(Duration first_work, Duration second_work, Duration transfer, Duration skew) {
    SimulatedProgram other{recording, 1, "other", Time{skew}};
    std::minstd_rand random;
    repeat(kSteps, [&] {
      const Duration jitter = 1us * (random() % 500);
      const Duration slowest = std::max(first_work, second_work);
      program.kernel("layers", first_work + jitter);
      program.kernel("ncclDevKernel_AllReduce", slowest - first_work + transfer);
      other.kernel("layers", second_work + jitter);
      other.kernel("ncclDevKernel_AllReduce", slowest - second_work + transfer);
    });
  }
};

TEST_F(RanksTest, TheLateRankIsFoundThoughItsClockSaysItIsEarly) {
  run_with(10ms, 20ms, 100us, -73ms);
  ASSERT_THAT(causes(), ElementsAre("straggler"));
  EXPECT_THAT(first().summary, HasSubstr("rank 1"));
  EXPECT_NEAR(speedup(), 2, 0.1);
  EXPECT_EQ(analysis.ranks.ranks.at(1).clock_offset, 73ms);
}

TEST_F(RanksTest, EvenRanksThatOnlyCommunicateForLongHaveNoStraggler) {
  run_with(10ms, 10ms, 5ms, 3ms);
  ASSERT_THAT(causes(), ElementsAre("exposed-communication"));
  EXPECT_NEAR(speedup(), 1.5, 0.05);
}

TEST_F(FindingsTest, AnAllocationThatEndsTheRunIsAFailedCall) {
  repeat(kSteps, [&] { compute(); });
  program.work(20ms, in("grow", 33));
  program.call("cudaMalloc", 10us, 2);
  program.process().exit_code = 1;
  ASSERT_THAT(causes(), ElementsAre("failed-call"));
  EXPECT_EQ(first().summary, "cudaMalloc failed: out of memory (error 2), at or just after grow (train.py:33).");
}

TEST_F(FindingsTest, ASampleWithinAnotherCallIsNotTheFailedCallsLine) {
  program.call("clFinish", 10ms);
  recording.sink().add(
      Event{.start = Time{5ms}, .track = TrackId{1}, .name = program.name(kWaitingSample), .stack = in("finish", 80)});
  program.call("clEnqueueNDRangeKernel", 1us, -54);
  ASSERT_THAT(causes(), ElementsAre("failed-call"));
  EXPECT_FALSE(first().where);
}

TEST_F(FindingsTest, ErrorsThatAFrameworkExpectsAreNoFailure) {
  program.call("cudaMalloc", 10us, 2);
  program.call("cudaEventQuery", 1us, 600);
  repeat(kSteps, [&] { compute(); });
  program.process().exit_code = 0;
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(FindingsTest, ARefusedLaunchIsAFailureThoughTheRunEndsWell) {
  program.call("clEnqueueNDRangeKernel", 1us, -54);
  program.process().exit_code = 0;
  EXPECT_THAT(causes(), ElementsAre("failed-call"));
}

TEST_F(FindingsTest, AKilledRunWithAnUnfinishedLaunchHung) {
  repeat(kSteps, [&] { compute(); });
  program.call("cudaLaunchKernel", 4us);
  program.work(20s, in("reduce", 70), "waiting in futex");
  program.process().exit_signal = 9;
  ASSERT_THAT(causes(), ElementsAre("hang"));
  EXPECT_EQ(place(), "reduce (train.py:70)");
  EXPECT_THAT(first().evidence, Contains(HasSubstr("1 unfinished launch")));
}

TEST_F(FindingsTest, AnInterruptedRunWhoseHostWasComputingDidNot) {
  repeat(kSteps, [&] { compute(); });
  program.work(20s, in("plot", 80));
  program.process().exit_signal = 2;
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(FindingsTest, SensorsAndStacksAloneGiveAVerdict) {
  for (Duration at{}; at < 2s; at += 100ms) program.read(Time{at}, {{Sensor::busy, 25}});
  program.work(2s, in("tokenise", 15));
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_NEAR(speedup(), 4, 0.01);
  EXPECT_EQ(place(), "tokenise (train.py:15)");
}

}  // namespace
}  // namespace warpglass::test
