#include <filesystem>

#include "base/local_socket.hpp"
#include "sensors/counters/counter_source.hpp"
#include "sensors/counters/sample_screen.hpp"
#include "sensors/counters/share_client.hpp"
#include "stand_ins/sampler_fixture.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;

constexpr const char* kCupti = "CUPTI PM sampling at 1000 Hz";
constexpr const char* kGpm = "NVML GPM at 10 Hz";
constexpr const char* kUtilization = "NVML utilisation at 5 Hz";

class Counters : public SamplerFixture {
 protected:
  // Returns why that method is in use.
  std::string wait_for_method(const std::string& method, int gpu = 0) {
    drain_until([&] { return catalog.sources[counters(gpu)].method == method; });
    return catalog.sources[counters(gpu)].why;
  }
  void wait_for_samples(std::size_t count) {
    drain_until([&] { return samples(counters()).size() >= count; });
  }
};

TEST_F(Counters, ArriveWithTheirOwnIntervalsOnTheRecordingsClock) {
  const Time before = now();
  start();
  EXPECT_EQ(wait_for_method(kCupti), "");
  wait_for_samples(250);
  sampler->finish();

  const auto all = samples(counters());
  EXPECT_GT(all.front().start, before);
  EXPECT_LT(all.back().start, now());
  EXPECT_THAT(
      all, Each(AllOf(testing::Field(&Sample::duration, 1ms), testing::Field(&Sample::values, testing::SizeIs(22)))));
  // The recording's first sample is torn, and these are of its second.
  EXPECT_EQ(values(counters(), Sensor::sm_active).front(), 17.63);
  EXPECT_EQ(values(counters(), Sensor::dram_write_bytes).front(), 2.709e8);
  EXPECT_EQ(catalog.count_of(ProblemKind::discarded_samples), 1);
  EXPECT_THAT(coverage(counters(), CoverageState::on),
              testing::ElementsAre(TimeRange{all.front().start - 1ms, all.back().end()}));
  EXPECT_THAT(coverage(counters(), CoverageState::losing), testing::IsEmpty());
}

TEST_F(Counters, AreReleasedAtTheEnd) {
  for (int run = 0; run < 2; ++run) {
    start();
    drain_until([&] { return !catalog.sources[catalog.sources.last_id()].method.empty(); });
    EXPECT_EQ(catalog.sources[catalog.sources.last_id()].method, kCupti);
    sampler->finish();
  }
}

TEST_F(Counters, ShowLostSamplesAsGaps) {
  set("STAND_IN_LOSSY", "1");
  start();
  wait_for_samples(200);
  sampler->finish();
  const auto gaps = coverage(counters(), CoverageState::losing);
  EXPECT_GE(gaps.size(), 2);
  EXPECT_EQ(gaps.at(0).length(), 10ms);
  EXPECT_THAT(samples(counters()), Each(testing::Field(&Sample::duration, 1ms)));
  EXPECT_THAT(problems(), HasSubstr("of no length"));
}

TEST_F(Counters, UseTheClockTriggerOnTuring) {
  set("STAND_IN_CHIP", "TU104");
  start({.counter_rate_hz = 2000});
  wait_for_samples(1);
  EXPECT_EQ(catalog.sources[counters()].method, "CUPTI PM sampling at about 2000 Hz");
  EXPECT_EQ(samples(counters()).front().duration, 500us);
}

TEST_F(Counters, OfOneGpuAmongManyStartWhenItIsUsedAndAreFoundByUuid) {
  set("STAND_IN_GPUS", "3");
  set("CUDA_VISIBLE_DEVICES", "2,0");
  set("STAND_IN_FAIL", "cuptiPmSamplingEnable:26:gpu=0");
  start();
  drain_until([&] { return is_set(device(2)); });
  EXPECT_FALSE(is_set(counters(2)));
  for (const int gpu : {2, 0, 2}) sampler->watch_device(device(gpu), "");
  EXPECT_EQ(wait_for_method(kCupti, 2), "");
  EXPECT_THAT(wait_for_method(kGpm, 0), AllOf(HasSubstr("DCGM"), HasSubstr("dcgmi profile --pause")));
  EXPECT_EQ(catalog.sources.id_limit(), 1 + 4);
}

// The counters of GPU 0 are held as `serve` holds them.
class SharedCounters : public Counters {
 protected:
  SharedCounters() {
    CounterOptions options;
    options.is_standing = true;
    holder.emplace([mailbox = mailbox, options](const StopSignal& stop) {
      sample_counters(list_gpus().front(), options, CuptiHint{}, *mailbox, stop);
    });
    wait_for_holder(kResting);
  }
  ~SharedCounters() override { end_holder(); }

  void end_holder() {
    if (!holder) return;
    holder->ask_to_stop();
    EXPECT_TRUE(holder->wait_until(now() + 1min));
    holder.reset();
  }
  template <class Kind, class Matches>
  Kind wait_for_message(Matches matches) {
    for (const Time deadline = now() + 1min; now() < deadline; std::this_thread::sleep_for(10ms)) {
      for (const Message& message : mailbox->take()) {
        if (const auto* found = std::get_if<Kind>(&message); found && matches(*found)) return *found;
      }
    }
    throw std::runtime_error("the holder never said it");
  }
  void wait_for_holder(const std::string& text) {
    wait_for_message<Method>([&](const Method& method) { return contains(method.name + method.why, text); });
  }

  const std::string kResting = "CUPTI PM sampling at 50 Hz";
  const std::string kShared = std::string(kCupti) + ", shared by process " + std::to_string(getpid());
  std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();
  std::optional<Worker> holder;
};

TEST_F(SharedCounters, RestWithFewMetricsUntilSomebodyWatches) {
  const auto resting = wait_for_message<Reading>([](const Reading& each) { return each.values[Sensor::sm_active]; });
  EXPECT_EQ(resting.range.length(), 20ms);
  EXPECT_FALSE(resting.values[Sensor::issue_active]);

  start();
  wait_for_method(kShared);
  wait_for_samples(250);
  const Time stopped = now();
  sampler->finish();
  EXPECT_THAT(samples(counters()), Each(testing::Field(&Sample::duration, 1ms)));
  EXPECT_GE(samples(counters()).back().end(), stopped);
  EXPECT_FALSE(values(counters(), Sensor::issue_active).empty());
  wait_for_holder(kResting);
}

TEST_F(SharedCounters, PassToAWatcherWhenTheHolderEnds) {
  start();
  wait_for_method(kShared);
  end_holder();
  EXPECT_EQ(wait_for_method(kCupti), "");
}

TEST_F(SharedCounters, AreFreeForAsLongAsALoanLasts) {
  start();
  wait_for_method(kShared);
  FileDescriptor loan = must(borrow_counters(uuid_of(0), std::nullopt));
  EXPECT_THAT(wait_for_method(""), HasSubstr("lent to process"));
  {
    // As another profiler would, which knows nothing of the sharing.
    const ScopedVariable elsewhere{kNamespaceVariable, "other-" + std::to_string(getpid())};
    Worker other{[mailbox = mailbox](const StopSignal& stop) {
      sample_counters(list_gpus().front(), 200, CuptiHint{}, *mailbox, stop);
    }};
    wait_for_holder("CUPTI PM sampling at 200 Hz");
    other.ask_to_stop();
    EXPECT_TRUE(other.wait_until(now() + 1min));
  }
  loan = {};
  wait_for_method(kShared);
}

TEST_F(SharedCounters, RefuseWhatTheyDoNotUnderstandAndGoOn) {
  const FileDescriptor caller = connect_locally(share::socket_name(uuid_of(0)));
  share::send(caller.get(), {share::Kind::readings, -1, "nonsense"});
  start();
  wait_for_method(kShared);
  EXPECT_EQ(must(share::receive(caller.get()))->kind, share::Kind::refused);
  EXPECT_THAT(share::decode({share::Kind::readings, 0, std::string(500, '\xff')}), testing::IsEmpty());
  EXPECT_THAT(share::decode({share::Kind::absence, 22, "past the table"}), testing::IsEmpty());
  EXPECT_FALSE(must(borrow_counters(uuid_of(7), std::nullopt)));
}

TEST_F(Counters, FallBackToGpmWithoutPermission) {
  set("STAND_IN_FAIL", "cuptiPmSampling*:35");
  start();
  EXPECT_THAT(wait_for_method(kGpm),
              AllOf(HasSubstr("RmProfilingAdminOnly"), HasSubstr("NVreg_RestrictProfilingToAdminUsers=0")));
  wait_for_samples(3);
  EXPECT_THAT(values(counters(), Sensor::sm_active), Each(testing::AnyOf(60.0, 56.7, 17.0, 91.1)));
  EXPECT_THAT(values(counters(), Sensor::dram), Each(testing::AnyOf(14.3, 12.3, 4.5, 20.0)));
}

TEST_F(Counters, FallBackTwiceInMidRun) {
  set("STAND_IN_FAIL", "cuptiPmSamplingDecodeData:8:after=2,nvmlGpmSampleGet:999:after=3");
  start();
  EXPECT_THAT(wait_for_method(kUtilization),
              AllOf(HasSubstr("in mid-run: cuptiPmSamplingDecodeData failed"), HasSubstr("NVML GPM: NVML error 999")));
  EXPECT_EQ(samples(counters()).front().duration, 1ms);
  EXPECT_EQ(values(counters(), Sensor::dram).size(), 2);
  EXPECT_EQ(coverage(counters(), CoverageState::on).size(), 2);
}

TEST_F(Counters, FallBackWhicheverCallFailsAndLeaveTheHardwareFree) {
  for (const std::string call :
       {"cuInit", "cuDeviceGetUuid_v2", "cuptiProfilerInitialize", "cuptiDeviceGetChipName",
        "cuptiProfilerHostInitialize", "cuptiProfilerHostConfigAddMetrics", "cuptiPmSamplingSetConfig",
        "cuptiPmSamplingGetCounterDataSize", "cuptiPmSamplingCounterDataImageInitialize", "cuptiPmSamplingStart",
        "cuptiPmSamplingGetCounterDataInfo", "cuptiPmSamplingCounterDataGetSampleInfo",
        "cuptiProfilerHostEvaluateToGpuValues"}) {
    const ScopedVariable failing{"STAND_IN_FAIL", call + ":999"};
    start();
    drain_until([&] { return catalog.sources[catalog.sources.last_id()].method == kGpm; });
    EXPECT_THAT(catalog.sources[catalog.sources.last_id()].why, testing::Not(HasSubstr("another program"))) << call;
    sampler->finish();
  }
}

TEST_F(Counters, AreLeftAloneAtRateZero) {
  set("STAND_IN_FAIL", "cu*:hang,nvmlGpm*:hang");
  start({.counter_rate_hz = 0});
  EXPECT_THAT(wait_for_method(kUtilization), HasSubstr("--counter-rate 0"));
  sampler->finish();
  EXPECT_EQ(problems(), "");
}

TEST_F(Counters, ThatHangDoNotHoldUpTheSensorsOrTheEnd) {
  set("STAND_IN_FAIL", "cuInit:hang");
  start();
  drain_until([&] { return samples(sensors()).size() >= 5; });
  sampler->finish();
  EXPECT_EQ(catalog.sources[counters()].why, "the counters had not finished starting");
  EXPECT_THAT(problems(), HasSubstr("counters of GPU 0: a call to the driver had not returned"));
}

TEST_F(Counters, OfAMigInstanceComeFromGpm) {
  const std::string uuid = "MIG-00000000-0000-0000-0000-000000000200";
  set("STAND_IN_MIG", "1");
  set("CUDA_VISIBLE_DEVICES", uuid);
  start();
  const DeviceId instance{1};
  drain_until([&] {
    return !samples(source(SourceKind::counters, instance)).empty() &&
           !samples(source(SourceKind::sensors, instance)).empty();
  });
  EXPECT_EQ(catalog.devices[instance].uuid, uuid);
  EXPECT_EQ(catalog.devices[instance].mig_parent_uuid, uuid_of(0));
  EXPECT_THAT(catalog.sources[source(SourceKind::counters, instance)].why, HasSubstr("MIG"));
  EXPECT_EQ(absence(source(SourceKind::sensors, instance), Sensor::busy), "not supported by this GPU");
  EXPECT_FALSE(values(source(SourceKind::sensors, instance), Sensor::memory_used).empty());
}

TEST_F(Counters, ThatLackedACuptiAreTriedAgainWhenTheProgramBringsOne) {
  // It takes a new process to have no CUPTI loaded.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    const TemporaryDirectory folder;
    const std::string path = folder.path("libcupti.so.13");
    set("WARPGLASS_CUPTI", path);
    start();
    std::cerr << wait_for_method(kGpm);
    std::filesystem::create_symlink(stand_in_path("libcupti.so.13"), path);
    sampler->watch_device(device(0), path);
    std::cerr << wait_for_method(kCupti);
    sampler->finish();
  };
  EXPECT_EXIT((run(), std::exit(0)), testing::ExitedWithCode(0), "no usable CUPTI.*fix: pip install");
}

TEST(SampleScreen, DiscardsStampsThatCannotBeTrue) {
  constexpr std::uint64_t kWall = 1'798'178'871'000'000'000;
  SampleScreen screen{{Time{100s}, wall_time_at(kWall)}};
  screen.begin_batch({Time{101s}, wall_time_at(kWall) + 1s});
  const auto is_kept = [&](std::uint64_t start_ns, std::uint64_t end_ns) {
    Mailbox mailbox;
    screen.post(start_ns, end_ns, {}, mailbox);
    return std::holds_alternative<Reading>(mailbox.take().at(0));
  };
  EXPECT_FALSE(is_kept(0, kWall + 1000)) << "no start";
  EXPECT_TRUE(is_kept(kWall + 1000, kWall + 2000));
  EXPECT_FALSE(is_kept(kWall, kWall + 1000)) << "stale";
  EXPECT_FALSE(is_kept(kWall + 2000, kWall + 60'000'000'000)) << "in the future";
  EXPECT_FALSE(is_kept(kWall + 2000, UINT64_MAX));
  EXPECT_TRUE(is_kept(kWall + 2000, kWall + 600'000'000)) << "long, as real ones sometimes are";
}

}  // namespace
}  // namespace warpglass::test
