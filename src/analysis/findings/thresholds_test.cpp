// Each threshold of the rules, with a run just on either side of it.

#include "analysis/findings/findings_test.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Causes = std::vector<std::string_view>;

class ThresholdTest : public FindingsTest {
 protected:
  Causes of_run(FunctionRef<void(SimulatedProgram&)> write) {
    MemoryRecording other;
    SimulatedProgram run{other};
    write(run);
    return causes(other);
  }
  // Steps of the host's work, what `between` adds, and 20 ms of kernels that the host waits for.
  static void write_steps(SimulatedProgram& run, Duration host, FunctionRef<void(int)> between) {
    for (int step = 1; step <= kSteps; ++step) {
      run.work(host);
      between(step);
      run.kernel("encode", 10ms);
      run.kernel("decode", 10ms);
      run.wait();
    }
  }
  Causes of_steps(Duration host, FunctionRef<void(SimulatedProgram&, int)> between) {
    return of_run([&](SimulatedProgram& run) { write_steps(run, host, [&](int step) { between(run, step); }); });
  }
  // Kernels that never repeat, each after what `before` adds.
  Causes of_kernels(int count, FunctionRef<void(SimulatedProgram&)> before) {
    return of_run([&](SimulatedProgram& run) {
      for (int kernel = 0; kernel < count; ++kernel) {
        before(run);
        run.kernel("k" + std::to_string(kernel), 1ms);
      }
    });
  }
};

TEST_F(ThresholdTest, AGainOfATenth) {
  EXPECT_THAT(of_steps(1800us, [](auto&, int) {}), IsEmpty());
  EXPECT_THAT(of_steps(2200us, [](auto&, int) {}), ElementsAre("host-stall"));
}

TEST_F(ThresholdTest, HealthyIsBusyFor85Percent) {
  const auto verdict_with = [&](Duration each) {
    EXPECT_THAT(of_steps(each, [&](SimulatedProgram& run, int) { run.call("cudaFree", each); }), IsEmpty());
    return analysis.verdict;
  };
  EXPECT_THAT(verdict_with(1500us), HasSubstr("healthy"));
  EXPECT_THAT(verdict_with(2ms), HasSubstr("No single cause"));
}

TEST_F(ThresholdTest, AMillisecondWithoutACallIsAStall) {
  const auto with = [&](Duration host) {
    return of_run([&](SimulatedProgram& run) {
      repeat(kSteps, [&] {
        run.work(host);
        run.kernel("encode", 4ms);
        run.wait();
      });
    });
  };
  EXPECT_THAT(with(800us), Not(Contains("host-stall")));
  EXPECT_THAT(with(1200us), ElementsAre("host-stall"));
}

TEST_F(ThresholdTest, WithoutStepsGapsAndFreesMustBeTen) {
  const auto stall = [](SimulatedProgram& run) { run.work(5ms); };
  EXPECT_THAT(of_kernels(9, stall), IsEmpty());
  EXPECT_THAT(of_kernels(10, stall), ElementsAre("host-stall"));
  const auto with_frees = [&](int frees) {
    return of_kernels(20, [&](SimulatedProgram& run) { run.call(frees-- > 0 ? "cudaFree" : "cudaMalloc", 5ms); });
  };
  EXPECT_THAT(with_frees(9), IsEmpty());
  EXPECT_THAT(with_frees(12), ElementsAre("allocator-churn"));
}

TEST_F(ThresholdTest, AShortCycleOfStallsBeforeUploadsIsALoader) {
  const auto every = [&](int period) {
    return of_steps({}, [&](SimulatedProgram& run, int step) {
      if (step % period == 0) run.work(100ms);
      run.copy(kPinnedUpload, 1 << 20, 20us);
    });
  };
  EXPECT_THAT(every(4), ElementsAre("host-stall"));
  EXPECT_THAT(every(5), ElementsAre("periodic-stall"));
}

TEST_F(ThresholdTest, AWaitIsPartOfLaunchBoundOnlyAmongTwentyLaunches) {
  const auto every = [&](int launches) {
    return of_run([&](SimulatedProgram& run) {
      repeat(kSteps, [&] {
        for (int launch = 0; launch < launches; ++launch) {
          run.work(launch == 0 ? 200us : 36us);
          run.kernel(launch == 0 ? "embed" : "tiny", 4us);
        }
        run.wait();
      });
    });
  };
  EXPECT_THAT(every(15), Contains("blocking-sync"));
  EXPECT_THAT(every(25), ElementsAre("launch-bound"));
}

TEST_F(ThresholdTest, PinnedCopiesReachTheirBusOrTwiceThePageableRate) {
  const auto pinned_rate = [&](std::int64_t major, Duration for_100_mb) {
    const Causes found = of_steps({}, [&](SimulatedProgram& run, int) {
      run.device().limits.compute_major = major;
      run.copy(kPageableUpload, 100'000'000, for_100_mb);
    });
    EXPECT_THAT(found, ElementsAre("pageable-copy"));
    return first().evidence.back();
  };
  EXPECT_THAT(pinned_rate(7, 50ms), HasSubstr("12.0 GB/s"));
  EXPECT_THAT(pinned_rate(8, 50ms), HasSubstr("24.0 GB/s"));
  EXPECT_THAT(pinned_rate(9, 50ms), HasSubstr("50.0 GB/s"));
  EXPECT_THAT(pinned_rate(7, 10ms), HasSubstr("20.0 GB/s"));
  EXPECT_NEAR(speedup(), 30.0 / 25, 0.01);
}

TEST_F(ThresholdTest, SmallCopiesAreManyFromSixteen) {
  const auto with = [&](int copies) {
    return of_run([&](SimulatedProgram& run) {
      run.kernel("before", 100us);
      repeat(copies, [&] {
        run.work(200us);
        run.copy(kPinnedUpload, 1024, 2us);
      });
      run.kernel("after", 100us);
    });
  };
  EXPECT_THAT(with(15), Not(Contains("small-copies")));
  EXPECT_THAT(with(16), Contains("small-copies"));
}

TEST_F(ThresholdTest, OverlapHidesNoMoreThanThereIsCompute) {
  ASSERT_THAT(of_steps({}, [](SimulatedProgram& run, int) { run.copy(kPinnedUpload, 1 << 30, 60ms); }),
              ElementsAre("no-overlap"));
  EXPECT_NEAR(speedup(), 80.0 / 60, 0.01);
  ASSERT_THAT(of_steps({}, [](SimulatedProgram& run, int) { run.kernel("ncclDevKernel_AllReduce", 60ms); }),
              ElementsAre("exposed-communication"));
  EXPECT_NEAR(speedup(), 80.0 / 60, 0.01);
}

TEST_F(ThresholdTest, PagesThatMoveOnceMustStillBePrefetched) {
  program.kernel("first", 100ms);
  program.kernel("second", 100ms);
  const NameId name = program.name(copy_name({.direction = CopyDirection::host_to_device, .is_migration = true}));
  program.place({.start = Time{1ms}, .duration = 100ms, .bytes = 600'000'000, .name = name, .kind = SpanKind::copy});
  ASSERT_THAT(causes(), ElementsAre("page-migration"));
  EXPECT_NEAR(speedup(), 200.0 / 150, 0.01);
}

TEST_F(ThresholdTest, AStragglerCausesSevenTenthsOfTheDelay) {
  const auto late_in = [&](int tenths) {
    MemoryRecording job;
    std::array ranks{SimulatedProgram{job, 0}, SimulatedProgram{job, 1}};
    for (int step = 0; step < 2 * kSteps; ++step) {
      for (const int rank : {0, 1}) {
        const bool is_late = (step % 10 < tenths) == (rank == 1);
        ranks[rank].kernel("layers", is_late ? 20ms : 10ms);
        ranks[rank].kernel("ncclDevKernel_AllReduce", is_late ? 100us : 10100us);
      }
    }
    return causes(job);
  };
  EXPECT_THAT(late_in(6), Not(Contains("straggler")));
  EXPECT_THAT(late_in(8), Contains("straggler"));
}

TEST_F(ThresholdTest, GrowthCountsFromFourMibAndRanksByWhenItRunsOut) {
  // Steps of 25 ms, of which a stall takes a fifth.
  const auto growing = [&](std::int64_t bytes, std::chrono::hours until_full, Duration host = 5ms) {
    return of_steps(host, [&](SimulatedProgram& run, int step) {
      run.device().limits.memory_bytes = bytes * (until_full / 25ms);
      run.allocate(step, bytes);
    });
  };
  EXPECT_THAT(growing(128 << 10, 1h), ElementsAre("host-stall"));
  EXPECT_THAT(growing(192 << 10, 20h), ElementsAre("memory-growth", "host-stall"));
  EXPECT_THAT(growing(1 << 20, 30h), ElementsAre("host-stall", "memory-growth"));
  EXPECT_THAT(growing(1 << 20, 24h * 25), ElementsAre("host-stall", "memory-growth"));
  EXPECT_THAT(growing(1 << 20, 24h * 35), ElementsAre("host-stall"));
  // Of a device whose size is not known.
  EXPECT_THAT(growing(1 << 20, 0h), ElementsAre("memory-growth", "host-stall"));
  EXPECT_THAT(growing(1 << 20, 0h, 10ms), ElementsAre("host-stall", "memory-growth"));
}

TEST_F(ThresholdTest, ThrottlingCountsInAFifthOfTheReadingsOrWithNoFallInFourFifths) {
  const auto throttled_in = [&](int steps, double clock) {
    return of_steps({}, [&](SimulatedProgram& run, int step) {
      const bool is_hot = step > kSteps - steps;
      run.read(run.host_time(),
               {{Sensor::sm_clock, is_hot ? clock : 1800}, {Sensor::throttle_reasons, is_hot ? 0x20 : 0}});
    });
  };
  EXPECT_THAT(throttled_in(5, 300), IsEmpty());
  EXPECT_THAT(throttled_in(7, 300), ElementsAre("throttled"));
  EXPECT_THAT(throttled_in(22, 1800), IsEmpty());
  ASSERT_THAT(throttled_in(26, 1800), ElementsAre("throttled"));
  EXPECT_FALSE(first().speedup);
}

TEST_F(ThresholdTest, PowerSwingsByFiftyWattsAndAQuarter) {
  const auto between = [&](double low, double high) {
    return of_run([&](SimulatedProgram& run) {
      for (int reading = 0; reading < 200; ++reading)
        run.read(Time{50ms * reading}, {{Sensor::power, reading % 16 < 8 ? low : high}});
    });
  };
  EXPECT_THAT(between(60, 105), IsEmpty());
  EXPECT_THAT(between(60, 115), ElementsAre("power-oscillation"));
  EXPECT_THAT(between(470, 600), IsEmpty());
  EXPECT_THAT(between(430, 600), ElementsAre("power-oscillation"));
}

TEST_F(ThresholdTest, AStartIsSlowFromFiveSecondsInTheDriverOrFifteenInAll) {
  const auto after = [&](Duration importing, Duration loading, Duration host = {}) {
    return of_run([&](SimulatedProgram& run) {
      run.work(importing, run.stack({{"<module>", "/app/train.py", 1}}));
      run.call("cuModuleLoadData", loading);
      write_steps(run, host, [](int) {});
    });
  };
  EXPECT_THAT(after({}, 4s), IsEmpty());
  EXPECT_THAT(after({}, 6s), ElementsAre("slow-start"));
  EXPECT_THAT(after(13s, 1s), IsEmpty());
  EXPECT_THAT(after(16s, 1s), ElementsAre("slow-start"));
  EXPECT_NEAR(speedup(), 17.6 / 0.6, 1.5);
  EXPECT_THAT(after({}, 6s, 3ms), ElementsAre("slow-start", "host-stall"));
  EXPECT_THAT(after({}, 6s, 5ms), ElementsAre("host-stall", "slow-start"));
}

TEST_F(ThresholdTest, AHangLastsThreeSecondsAndTenSteps) {
  const auto silent_for = [&](Duration silence, Duration step) {
    return of_run([&](SimulatedProgram& run) {
      repeat(kSteps, [&] { run.kernel("encode", step); });
      run.wait();
      run.call("cudaLaunchKernel", 4us);
      run.work(silence, run.stack({{"reduce", "/app/train.py", 70}}), "waiting in futex");
      run.process().exit_signal = 9;
    });
  };
  EXPECT_THAT(silent_for(2500ms, 10ms), IsEmpty());
  EXPECT_THAT(silent_for(3500ms, 10ms), ElementsAre("hang"));
  EXPECT_THAT(silent_for(9s, 1s), IsEmpty());
  EXPECT_THAT(silent_for(11s, 1s), ElementsAre("hang"));
}

TEST_F(ThresholdTest, AKilledHostHungIfItWasBlockedAndNotIfItSlept) {
  const auto killed = [&](std::string_view state) {
    return of_run([&](SimulatedProgram& run) {
      write_steps(run, {}, [](int) {});
      run.work(20s, run.stack({{"main", "/app/train.py", 70}}), state);
      run.process().exit_signal = 9;
    });
  };
  EXPECT_THAT(killed("waiting in futex"), ElementsAre("hang"));
  EXPECT_THAT(killed("waiting in clock_nanosleep"), IsEmpty());
}

TEST_F(ThresholdTest, AFailedAllocationThatIsRetriedIsNoFailureHoweverTheRunEnds) {
  program.call("cudaMalloc", 10us, 2);
  program.call("cudaMalloc", 10us);
  program.call("cudaStreamSynchronize", 1us, 4);
  program.process().exit_code = 1;
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(ThresholdTest, ASampledDeviceIsStalledFrom2To85PercentBusy) {
  const auto busy = [&](double percent) {
    return of_run([&](SimulatedProgram& run) {
      for (Duration at{}; at < 2s; at += 100ms) run.read(Time{at}, {{Sensor::busy, percent}});
    });
  };
  EXPECT_THAT(busy(1.5), IsEmpty());
  EXPECT_THAT(busy(3), ElementsAre("host-stall"));
  EXPECT_THAT(busy(82), ElementsAre("host-stall"));
  EXPECT_THAT(busy(88), IsEmpty());
}

}  // namespace
}  // namespace warpglass::test
