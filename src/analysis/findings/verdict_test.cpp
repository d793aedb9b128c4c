// What the verdict says beside its findings, and what it must not say.

#include "analysis/findings/findings_test.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class VerdictTest : public FindingsTest {
 protected:
  // A stall of 200 ms in each step, of which the first 60 ms are in a data loader.
  void stall_sampled_every(Duration period) {
    const StackId loader = program.stack({{"main", "/app/train.py", 7}, {"fetch", "utils/data/dataloader.py", 1}});
    const StackId own = in("augment", 30);
    const NameId running = program.name(kRunningSample);
    repeat(kSteps, [&] {
      for (Duration at = period / 2; at < 200ms; at += period) {
        recording.sink().add(Event{program.host_time() + at, TrackId{1}, running, at < 60ms ? loader : own});
      }
      program.work(200ms);
      compute();
      program.wait();
    });
  }
};

TEST_F(VerdictTest, SaysHowLittleOverlapAloneGainsFromALongStall) {
  repeat(kSteps, [&] {
    program.work(25ms);
    compute();
    program.wait();
  });
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_THAT(first().evidence, Contains(HasSubstr("overlap alone gains at most 1.4x; the full gain takes 3 workers")));
}

TEST_F(VerdictTest, PromisesNothingOfOverlapWhereTheGpuHardlyWorks) {
  repeat(kSteps, [&] {
    program.work(500ms);
    compute();
  });
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_THAT(first().evidence, Contains(HasSubstr("too short to hide it")));
}

TEST_F(VerdictTest, AStallThatComputeCouldHideNeedsNoWorkers) {
  repeat(kSteps, [&] {
    program.work(8ms);
    compute();
    program.wait();
  });
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_THAT(first().evidence, Not(Contains(HasSubstr("overlap alone"))));
}

TEST_F(VerdictTest, FewStackSamplesEachCountForMore) {
  stall_sampled_every(50ms);
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_THAT(first().evidence, Contains(HasSubstr("running on the CPU")));
}

TEST_F(VerdictTest, ManyStackSamplesEachCountForLess) {
  stall_sampled_every(1ms);
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_THAT(first().advice, Not(HasSubstr("num_workers")));
}

TEST_F(VerdictTest, AFolderThatIsNamedLikeOneOfGlibcsIsTheUsers) {
  EXPECT_TRUE(is_users_file("/home/ncsu/train.py"));
  EXPECT_TRUE(is_users_file("/home/ncsu/main.cpp"));
  EXPECT_FALSE(is_users_file("../csu/libc-start.c"));
  EXPECT_FALSE(is_users_file("sysdeps/unix/read.c"));
}

TEST_F(VerdictTest, AnotherThreadsLongWaitIsNotBlamedForSlowLaunches) {
  const TrackId other = recording.catalog().tracks.add({.process = ProcessId{1}, .number = 2});
  const Link link{1 << 30};
  const auto call = [&](std::string_view name, Time start, Duration duration, Link of) {
    recording.sink().add(Span{.start = start,
                              .duration = duration,
                              .link = of,
                              .track = other,
                              .name = program.name(name),
                              .kind = SpanKind::call});
  };
  call("cudaLaunchKernel", Time{}, 1us, link);
  program.place(
      {.start = Time{2us}, .duration = 1us, .link = link, .name = program.name("first"), .kind = SpanKind::kernel});
  call("cudaEventSynchronize", Time{2us}, 1s, Link{});
  repeat(3000, [&] {
    program.work(36us);
    program.kernel("tiny", 4us);
  });
  EXPECT_THAT(causes(), ElementsAre("launch-bound"));
}

TEST_F(VerdictTest, LibrariesThatStartUpInFreesAreNoChurn) {
  program.call("cudaDeviceGetStreamPriorityRange", 20s);
  for (int layer = 0; layer < 12; ++layer) {
    program.kernel("layer" + std::to_string(layer), 1ms);
    program.call(layer == 3 ? "cudaFree" : "cudaMalloc", layer == 3 ? 6s : 200ms);
  }
  ASSERT_THAT(causes(), ElementsAre("slow-start"));
  EXPECT_THAT(first().summary, HasSubstr("Starting up took 26.0 s"));
  EXPECT_THAT(first().evidence, Contains("one call of cudaDeviceGetStreamPriorityRange took 20.0 s"));
}

TEST_F(VerdictTest, CommunicationThatTakesMostOfAStepLeadsThoughOverlapGainsLittle) {
  repeat(kSteps, [&] {
    program.work(15ms);
    compute();
    program.kernel("ncclDevKernel_AllReduce", 60ms);
    program.wait();
  });
  ASSERT_THAT(causes(), ElementsAre("exposed-communication", "host-stall"));
  EXPECT_THAT(first().evidence, Contains(HasSubstr("only by sending less")));
}

TEST_F(VerdictTest, ASmallFindingDoesNotHideCopiesThatSetThePace) {
  repeat(kSteps, [&] {
    program.work(20ms);
    program.copy(kPinnedUpload, 4'000'000'000, 80ms);
    program.kernel("reduce", 2ms);
    program.wait();
  });
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_THAT(analysis.verdict,
              HasSubstr("Moving data sets the pace: the GPU spent 78% of each 102 ms step on copies"));
}

TEST_F(VerdictTest, ASmallFindingDoesNotHideWorkThatWasQueuedAndDidNotRun) {
  std::int64_t links = 1 << 30;
  repeat(kSteps, [&] {
    program.work(20ms);
    compute();
    const Link link{++links};
    recording.sink().add(Span{.start = program.host_time(),
                              .duration = 4us,
                              .link = link,
                              .track = TrackId{1},
                              .name = program.name("cudaLaunchKernel"),
                              .kind = SpanKind::call});
    program.place({.start = program.device_time() + 60ms,
                   .duration = 10ms,
                   .link = link,
                   .name = program.name("late"),
                   .kind = SpanKind::kernel});
    program.work(5us);
    program.call("cudaStreamSynchronize", 80ms);
  });
  ASSERT_THAT(causes(), ElementsAre("host-stall"));
  EXPECT_THAT(analysis.verdict, HasSubstr("For 60% of the time the GPU's work was queued and did not run"));
}

TEST_F(VerdictTest, ARunWithNoGpuWorkSaysWhatItDid) {
  recording.catalog().sources.add({.kind = SourceKind::process});
  program.work(1s, in("forward", 12));
  EXPECT_THAT(analysed().verdict,
              HasSubstr("not seen to use CUDA or OpenCL. The host ran most in forward (train.py:12)"));
  recording.catalog().report({ProblemKind::untraced, 1, "there is no CUPTI"});
  EXPECT_THAT(analysed().verdict, Not(HasSubstr("not seen")));
  program.process().exit_code = 3;
  EXPECT_THAT(analysed().verdict, HasSubstr("The program failed with status 3."));
  repeat(7, [&] { program.call("cudaLaunchKernel", 4us); });
  EXPECT_THAT(analysed().verdict, HasSubstr("The trace lacks the kernels of 7 launches."));
}

TEST_F(VerdictTest, TheHostsProcessorIsNeverJudgedAsAGpu) {
  program.device().uuid = "CPU";
  for (Duration at{}; at < 2s; at += 100ms) program.read(Time{at}, {{Sensor::busy, 25}});
  EXPECT_THAT(causes(), IsEmpty());
  EXPECT_EQ(label_of(analysis.totals.devices.at(0)), "CPU");
}

TEST_F(VerdictTest, ALoneSampleDoesNotOutweighAWholeSeries) {
  program.read(Time{}, {{Sensor::engine_active, 20}});
  for (Duration at{}; at < 2s; at += 100ms) program.read(Time{at}, {{Sensor::busy, 95}});
  EXPECT_THAT(causes(), IsEmpty());
  EXPECT_THAT(analysis.verdict, HasSubstr("busy for 95%"));
}

TEST_F(VerdictTest, StepsThatNothingMarksMayBeLayers) {
  repeat(kSteps, [&] { compute(); });
  EXPECT_TRUE(analysed().steps.value_or(Steps{}).may_be_layers);
  repeat(std::int64_t{10} * kSteps, [&] {
    program.copy(kPinnedUpload, 1 << 20, 20us);
    compute();
  });
  EXPECT_FALSE(analysed().steps.value_or(Steps{.may_be_layers = true}).may_be_layers);
}

class UntracedTest : public FindingsTest {
 protected:
  // A device that is busy all the time, with these readings.
  std::vector<std::string_view> causes_of(double sms, double fp32, double tensor, double threads, double issue) {
    MemoryRecording sampled;
    SimulatedProgram device{sampled};
    for (Duration at{}; at < 1s; at += 100ms) {
      Sample sample{.start = Time{at}, .duration = 100ms};
      device.read(Time{at}, {{Sensor::busy, 100}});
      sample.source = sampled.catalog().sources.last_id();
      for (const auto& reading : {std::pair{Sensor::sm_active, sms},
                                  {Sensor::fp32_active, fp32},
                                  {Sensor::tensor_active, tensor},
                                  {Sensor::issue_active, issue},
                                  {Sensor::warp_instructions, 1e9},
                                  {Sensor::thread_instructions, threads * 1e9}}) {
        sample.values.push_back(
            {sampled.catalog().series_named(sample.source, info_of(reading.first).name), reading.second});
      }
      sampled.sink().add(sample);
    }
    return causes(sampled);
  }
};

TEST_F(UntracedTest, FewActiveSmsAreASmallGrid) {
  ASSERT_THAT(causes_of(35, 10, 0, 32, 20), ElementsAre("small-grid"));
  EXPECT_NEAR(speedup(), 1 / 0.35, 0.01);
  EXPECT_THAT(causes_of(45, 10, 0, 32, 20), IsEmpty());
  EXPECT_THAT(analysis.verdict, HasSubstr("its samples show nothing wrong"));
}

TEST_F(UntracedTest, ABusyFp32PipeBesideIdleTensorCoresIsAFinding) {
  EXPECT_THAT(causes_of(100, 45, 0.8, 32, 60), ElementsAre("tensor-cores-unused"));
  EXPECT_THAT(causes_of(100, 35, 0.8, 32, 60), IsEmpty());
  EXPECT_THAT(causes_of(100, 45, 1.5, 32, 60), IsEmpty());
}

TEST_F(UntracedTest, ThinWarpsDivergeWhereInstructionsAreTheLimit) {
  ASSERT_THAT(causes_of(100, 10, 0, 20, 45), ElementsAre("divergence"));
  EXPECT_NEAR(speedup(), 1.6, 0.01);
  EXPECT_THAT(causes_of(100, 10, 0, 26, 45), IsEmpty());
  EXPECT_THAT(causes_of(100, 10, 0, 20, 35), IsEmpty());
}

}  // namespace
}  // namespace warpglass::test
