#include "analysis/simulation_test.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class TotalsTest : public SimulationTest {
 protected:
  void place(SpanKind kind, std::string_view name, Duration start, Duration duration) {
    program.place({.start = Time{start}, .duration = duration, .name = program.name(name), .kind = kind});
  }
};

auto only_caveat(CaveatKind kind, std::int64_t count) {
  return ElementsAre(testing::AllOf(Field(&Caveat::kind, kind), Field(&Caveat::count, count)));
}

TEST_F(TotalsTest, ComputeHidesCommunicationAndBothHideCopies) {
  place(SpanKind::copy, copy_name(kPinnedUpload), 0us, 100us);
  place(SpanKind::kernel, "ncclDevKernel_AllReduce", 10us, 50us);
  place(SpanKind::kernel, "gemm", 20us, 10us);
  place(SpanKind::set, kSetName, 130us, 5us);
  const TimeAccount time = analysed().totals.devices.at(0).time;
  EXPECT_EQ(time.compute, 15us);
  EXPECT_EQ(time.exposed_communication, 40us);
  EXPECT_EQ(time.exposed_copy, 50us);
  EXPECT_EQ(time.idle, 30us);
  EXPECT_EQ(time.span(), 135us);
}

TEST_F(TotalsTest, KernelsThatOverlapOnOneStreamAreBothKeptAndTheirTimeIsAUnion) {
  place(SpanKind::kernel, "first", 0us, 10us);
  place(SpanKind::kernel, "dependent", 8us, 10us);
  const DeviceTotals device = analysed().totals.devices.at(0);
  EXPECT_EQ(device.kernels, 2);
  EXPECT_EQ(device.time.compute, 18us);
}

TEST_F(TotalsTest, AKernelThatRunsSecondsPastLaterOnesIsFlagged) {
  place(SpanKind::kernel, "misreported", 0us, 3s);
  place(SpanKind::kernel, "real", 10us, 5ms);
  const Analysis analysis = analysed();
  EXPECT_THAT(analysis.caveats, only_caveat(CaveatKind::overrun, 1));
  EXPECT_EQ(analysis.kernels.table.at(0).name, "real");
}

TEST_F(TotalsTest, UncoveredTimeIsUnknownAndNeverIdle) {
  program.cover(CoverageState::on, {Time{0us}, Time{1000us}});
  program.cover(CoverageState::off, {Time{5us}, Time{40us}});
  program.cover(CoverageState::losing, {Time{30us}, Time{70us}});
  place(SpanKind::kernel, "a", 0us, 10us);
  place(SpanKind::kernel, "b", 100us, 10us);
  const TimeAccount time = analysed().totals.devices.at(0).time;
  EXPECT_EQ(time.compute, 20us);
  EXPECT_EQ(time.unknown, 60us);
  EXPECT_EQ(time.idle, 30us);
}

TEST_F(TotalsTest, WorkStampedBeforeTracingBeganIsKeptAndReported) {
  program.cover(CoverageState::on, {Time{1ms}, Time{2ms}});
  place(SpanKind::kernel, "early", 0us, 10us);
  place(SpanKind::kernel, "timely", 1500us, 10us);
  const Analysis analysis = analysed();
  EXPECT_EQ(analysis.totals.devices.at(0).kernels, 2);
  EXPECT_THAT(analysis.caveats, only_caveat(CaveatKind::early_work, 1));
}

TEST_F(TotalsTest, AllTheKernelsOfOneGraphLaunchBelongToItsRange) {
  program.within(SpanKind::range, "replay", [&] { program.graph("node", 50, 10us); });
  const Analysis analysis = analysed();
  EXPECT_EQ(analysis.totals.ranges.at(0).device, 500us);
  EXPECT_THAT(analysis.caveats, testing::IsEmpty());
}

TEST_F(TotalsTest, GraphLaunchesWithoutTheirKernelsAreIncompleteAndNotIdle) {
  for (int step = 0; step < 20; ++step) {
    program.kernel("sample", 10us);
    program.graph("lost", 0, 0us);
    program.work(10ms);
  }
  const Analysis analysis = analysed();
  EXPECT_THAT(analysis.caveats, only_caveat(CaveatKind::incomplete, 20));
  EXPECT_THAT(analysis.caveats.at(0).detail, HasSubstr("incomplete"));
  EXPECT_EQ(analysis.totals.devices.at(0).time.idle, 0us);
  EXPECT_THAT(analysis.findings, testing::IsEmpty());
}

TEST_F(TotalsTest, EqualCopiesInARowWithinOneGraphLaunchAreDoubtful) {
  const NameId name = program.name(copy_name({CopyDirection::on_device, CopyEnd::device, CopyEnd::device}));
  Time start;
  for (const int link : {1, 1, 2, 3}) {
    program.place({.start = start += 20us,
                   .duration = 10us,
                   .link = Link{link},
                   .bytes = 4000,
                   .name = name,
                   .graph = 1,
                   .kind = SpanKind::copy});
  }
  const Analysis analysis = analysed();
  EXPECT_THAT(analysis.caveats, only_caveat(CaveatKind::doubtful_bytes, 4000));
  EXPECT_EQ(analysis.totals.copies.at(0).bytes, 16000);
  EXPECT_DOUBLE_EQ(analysis.totals.copies.at(0).bytes_per_second().value_or(0), 4e8);
}

TEST_F(TotalsTest, RangesNestAndNumberedOnesAreOne) {
  for (const char* step : {"step 1", "step 2"}) {
    program.within(SpanKind::range, step, [&] {
      program.work(1ms);
      program.within(SpanKind::range, "layer_1", [&] { program.kernel("gemm", 50us); });
    });
  }
  const std::vector<RangeTotals> ranges = analysed().totals.ranges;
  ASSERT_THAT(ranges, ElementsAre(Field(&RangeTotals::name, "step N"), Field(&RangeTotals::name, "layer_1")));
  EXPECT_EQ(ranges[0].count, 2);
  EXPECT_EQ(ranges[0].self, ranges[0].total - ranges[1].total);
  EXPECT_EQ(ranges[0].device, 100us);
  EXPECT_EQ(ranges[1].depth, 1);
}

TEST_F(TotalsTest, MemoryHasAPeakAndWhatWasNeverFreedHasAPlace) {
  const StackId stack = program.stack({{"main", "/app/run.py", 9}, {"empty", "/env/site-packages/torch/a.py", 1}});
  for (const auto& [address, bytes] : {std::pair{9, -700}, {1, 100}, {2, 50}, {1, -100}, {3, 20}}) {
    program.work(1ms);
    program.allocate(address, bytes, stack);
  }
  const MemoryTotals memory = analysed().totals.memory.at(0);
  EXPECT_EQ(memory.peak_bytes, 150);
  EXPECT_EQ(memory.never_freed_bytes, 70);
  EXPECT_EQ(memory.never_freed_blocks, 2);
  EXPECT_EQ(describe(memory.holders.at(0).where), "main (run.py:9)");
}

TEST_F(TotalsTest, EnergyComesFromItsCounterAcrossARestartOrElseFromPower) {
  program.read(Time{0s}, {{Sensor::power, 100}});
  program.read(Time{2s}, {{Sensor::power, 300}});
  const auto energy = [&] { return energy_of(analysed().totals.sources, DeviceId{1}).value_or(Energy{}); };
  EXPECT_DOUBLE_EQ(energy().joules, 400);
  EXPECT_TRUE(energy().from_power);

  Time time{2s};
  for (const double joules : {1000, 1050, 5, 30}) program.read(time += 1s, {{Sensor::energy, joules}});
  EXPECT_DOUBLE_EQ(energy().joules, 75);
  EXPECT_FALSE(energy().from_power);
}

TEST_F(TotalsTest, ADeviceWithSamplesIsListedOnlyWhenNoneDidWork) {
  SimulatedProgram{recording, 1}.read(Time{0s}, {{Sensor::power, 70}});
  EXPECT_THAT(analysed().totals.devices, ElementsAre(Field(&DeviceTotals::id, DeviceId{2})));
  program.kernel("gemm", 1ms);
  EXPECT_THAT(analysed().totals.devices, ElementsAre(Field(&DeviceTotals::id, DeviceId{1})));
}

TEST(Places, TheUsersFilesAreToldFromEveryoneElses) {
  for (const char* file : {"train.py", "/home/a/torch/train.py", "models/net.py", "/src/app.cu", "/home/a/app"}) {
    EXPECT_TRUE(is_users_file(file)) << file;
  }
  for (const char* file : {"torch/nn/modules/module.py", "threading.py", "/opt/env/lib/python3.12/queue.py", "",
                           "/v/site-packages/x/y.py", "/lib/x86_64-linux-gnu/libc.so.6", "/opt/env/bin/python3.12",
                           "<frozen runpy>", "/usr/include/c++/12/thread", "libcuda.so.1"}) {
    EXPECT_FALSE(is_users_file(file)) << file;
  }
}

}  // namespace
}  // namespace warpglass::test
