#include "stand_ins/sampler_fixture.hpp"

namespace warpglass::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Sensors : public SamplerFixture {
 protected:
  void wait_for_readings(int gpu, std::size_t count) {
    drain_until([&] { return values(sensors(gpu), Sensor::memory_clock).size() >= count; });
  }
};

TEST_F(Sensors, DescribeTheGpuAndComeInItsUnits) {
  start();
  wait_for_readings(0, 3);
  sampler->finish();

  const Device& gpu = catalog.devices[device(0)];
  EXPECT_EQ(gpu.name, "NVIDIA H100 80GB HBM3");
  EXPECT_EQ(gpu.limits.memory_bytes, 85'520'809'984);
  EXPECT_EQ(gpu.limits.compute_major, 9);
  const auto between = [](double low, double high) {
    return testing::AllOf(testing::Not(IsEmpty()), Each(testing::AllOf(testing::Ge(low), testing::Le(high))));
  };
  EXPECT_THAT(values(sensors(), Sensor::power), between(50, 750));
  EXPECT_THAT(values(sensors(), Sensor::power_limit), between(700, 700));
  EXPECT_THAT(values(sensors(), Sensor::temperature), between(35, 80));
  EXPECT_THAT(values(sensors(), Sensor::sm_clock), between(345, 1980));
  EXPECT_THAT(values(sensors(), Sensor::memory_clock), between(2619, 2619));
  EXPECT_THAT(values(sensors(), Sensor::memory_used), between(1e8, 8e10));
  EXPECT_THAT(values(sensors(), Sensor::throttle_reasons), between(0, 511));
  EXPECT_LT(values(sensors(), Sensor::busy).size(), values(sensors(), Sensor::power).size());
  EXPECT_THAT(coverage(sensors(), CoverageState::on),
              ElementsAre(TimeRange{samples(sensors()).front().start, samples(sensors()).back().start}));
}

TEST_F(Sensors, ReadEnergyAtBothEndsOfTheShortestRun) {
  start();
  wait_for_readings(0, 1);
  sampler->finish();
  const auto energy = values(sensors(), Sensor::energy);
  ASSERT_GE(energy.size(), 2);
  EXPECT_GE(energy.front(), 3227.723);
  EXPECT_GT(energy.back(), energy.front());
}

TEST_F(Sensors, LeaveOutWhatCannotBeReadAndSayWhy) {
  set("STAND_IN_FAIL", "nvmlDeviceGetTemperature:3,nvmlDeviceGetMemoryInfo_v2:4,nvmlDeviceGetFieldValues:3");
  start();
  wait_for_readings(0, 2);
  EXPECT_THAT(values(sensors(), Sensor::temperature), IsEmpty());
  EXPECT_EQ(absence(sensors(), Sensor::temperature), "not supported by this GPU");
  EXPECT_THAT(values(sensors(), Sensor::memory_used), IsEmpty());
  EXPECT_EQ(absence(sensors(), Sensor::memory_used), "no permission");
  EXPECT_GE(values(sensors(), Sensor::power).size(), 2) << "the mean stands in for the instant power";
}

TEST_F(Sensors, OfAHealthyGpuGoOnWhenAnotherIsLost) {
  set("STAND_IN_GPUS", "2");
  set("STAND_IN_FAIL", "nvmlDevice*:15:gpu=1:after=30");
  start();
  drain_until([&] { return contains(problems(), "GPU 1 was lost"); });
  const std::size_t before_loss = samples(sensors(1)).size();
  wait_for_readings(0, before_loss + 3);
  sampler->finish();

  EXPECT_GT(before_loss, 0);
  EXPECT_EQ(samples(sensors(1)).size(), before_loss);
  EXPECT_EQ(absence(sensors(1), Sensor::power), "the GPU is lost");
  EXPECT_EQ(absence(sensors(0), Sensor::power), "");
  EXPECT_LT(coverage(sensors(1), CoverageState::on).at(0).end, coverage(sensors(0), CoverageState::on).at(0).end);
}

TEST_F(Sensors, ThatHangHoldUpNeitherAnotherGpuNorTheEnd) {
  set("STAND_IN_GPUS", "2");
  set("STAND_IN_FAIL", "nvmlDeviceGetTemperature:hang:gpu=0");
  start();
  wait_for_readings(1, 3);
  sampler->finish();
  EXPECT_THAT(coverage(sensors(0), CoverageState::on), IsEmpty());
  EXPECT_THAT(problems(), HasSubstr("sensors of GPU 0: a call to the driver had not returned"));
}

TEST_F(Sensors, AreGivenUpWhenTheDriverNeverAnswers) {
  set("STAND_IN_FAIL", "nvmlInit_v2:hang");
  start();
  sampler->finish();
  EXPECT_TRUE(catalog.devices.empty());
  EXPECT_THAT(problems(), HasSubstr("the NVIDIA driver did not answer"));
}

TEST_F(Sensors, AreQuietlyAbsentWithoutADriver) {
  set("STAND_IN_FAIL", "nvmlInit_v2:9");
  start();
  sampler->watch_device(catalog.device_with_uuid(host, uuid_of(0), 0), "");
  sampler->finish();
  EXPECT_TRUE(catalog.sources.empty());
  EXPECT_EQ(problems(), "");
}

class Visibility : public SamplerFixture {
 protected:
  Visibility() { set("STAND_IN_GPUS", "4"); }

  std::vector<std::int64_t> indices_under(const std::optional<std::string>& list) {
    const ScopedVariable visible{"CUDA_VISIBLE_DEVICES", list};
    MemoryRecording own;
    Sampler{own.sink(), own.catalog().hosts.add({"test"}), {.counter_rate_hz = 0}}.finish();
    std::vector<std::int64_t> indices;
    for (const Device& gpu : own.catalog().devices) {
      EXPECT_EQ(gpu.uuid, uuid_of(static_cast<int>(gpu.index)));
      indices.push_back(gpu.index);
    }
    return indices;
  }
};

TEST_F(Visibility, GoesByIndexOrUuid) {
  EXPECT_THAT(indices_under(std::nullopt), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(indices_under("3,1"), ElementsAre(3, 1));
  EXPECT_THAT(indices_under(uuid_of(2) + "," + uuid_of(0)), ElementsAre(2, 0));
}

TEST_F(Visibility, EndsAtTheFirstEntryThatNamesNothing) {
  EXPECT_THAT(indices_under("1,7,2"), ElementsAre(1));
  EXPECT_THAT(indices_under("-1"), IsEmpty());
  EXPECT_THAT(indices_under(""), IsEmpty());
}

TEST_F(Visibility, FollowsCudasOrderWhereModelsDiffer) {
  set("STAND_IN_MIXED", "1");
  EXPECT_THAT(indices_under("0,1"), ElementsAre(3, 2));
}

TEST_F(Visibility, ReachesAHiddenGpuThatTheProgramUses) {
  set("CUDA_VISIBLE_DEVICES", "0,1");
  start();
  sampler->watch_device(catalog.device_with_uuid(host, uuid_of(3), 3), "");
  drain_until([&] { return !samples(sensors(3)).empty() && !samples(counters(3)).empty(); });
  EXPECT_THAT(catalog.sources[counters(3)].why, HasSubstr("CUDA hides this GPU"));
}

TEST_F(Visibility, IgnoresDevicesThatNvmlDoesNotList) {
  start();
  const std::size_t before = catalog.sources.id_limit();
  sampler->watch_device(catalog.device_with_uuid(host, "", 0), "");
  sampler->watch_device(catalog.device_with_uuid(host, uuid_of(8), 8), "");
  EXPECT_EQ(catalog.sources.id_limit(), before);
}

}  // namespace
}  // namespace warpglass::test
