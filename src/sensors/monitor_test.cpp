#include "sensors/monitor.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fstream>

#include "base/files.hpp"
#include "stand_ins/sysroot_fixture.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class Monitoring : public SysrootFixture {
 protected:
  void watch(MonitorOptions options = {.opencl = OpenClUse::never}) {
    monitor.emplace(std::move(options));
    ASSERT_TRUE(monitor->wait_for_rounds(1, now() + 1min));
    machine = monitor->snapshot();
  }
  void until(FunctionRef<bool()> condition) {
    for (const Time deadline = now() + 1min; machine = monitor->snapshot(), !condition();
         std::this_thread::sleep_for(10ms)) {
      if (now() > deadline) throw std::runtime_error("what the test waited for never came");
    }
  }
  const DeviceSnapshot& at(std::size_t place) const { return machine.devices.at(place); }
  std::vector<std::string> listing() const {
    std::vector<std::string> lines;
    for (const DeviceSnapshot& one : machine.devices)
      lines.push_back(fmt::format("{} {}", title_of(one.identity), name_of(one.state)));
    return lines;
  }
  void log(const std::string& line) const { std::ofstream{root.path("dev/kmsg"), std::ios::app} << line << "\n"; }

  std::optional<Monitor> monitor;
  MachineSnapshot machine;
};

TEST_F(Monitoring, ListsEachCardOnceWhoeverSeesIt) {
  set("OCL_ICD_VENDORS", stand_in_path("libopencl_driver.so"));
  add_card("amdgpu");
  add_card("nvidia", "0000:10:00.0", "sys/class/drm/card1/device/");
  add_card("amdgpu", "0000:03:00.0", "sys/class/drm/card0-DP-1/device/");
  write("proc/", {{"stat", "cpu  1 0 0 1 0 0 0 0\n"}});
  watch({});
  EXPECT_THAT(listing(), ElementsAre("GPU 0 active", "GPU 1 active", "Device 2 active", "CPU active"));
  EXPECT_EQ(at(1).identity.driver, "amdgpu");
  EXPECT_EQ(at(2).identity.name, "Tensor Board");
  EXPECT_EQ(at(2).readings.value(Sensor::memory_total), 1 << 30);
  EXPECT_TRUE(at(2).readings.lacks(Sensor::power, Absent::unsupported));
}

TEST_F(Monitoring, GivesMigInstancesTheirOwnSensorsOnly) {
  set("STAND_IN_MIG", "1");
  watch();
  EXPECT_THAT(listing(), ElementsAre("GPU 0 active", "GPU 0 MIG 1 active", "GPU 0 MIG 2 active"));
  EXPECT_TRUE(at(0).readings.lacks(Sensor::memory_used, Absent::no_permission));
  EXPECT_FALSE(at(0).identity.is_integrated);
  EXPECT_EQ(at(1).identity.mig_parent_uuid, uuid_of(0));
  EXPECT_EQ(at(1).identity.mig_profile, "3g.40gb");
  EXPECT_TRUE(at(1).readings.lacks(Sensor::busy, Absent::unsupported));
  EXPECT_TRUE(at(1).readings.lacks(Sensor::power, Absent::on_parent));
  until([&] { return at(1).readings.value(Sensor::sm_active).has_value(); });
  EXPECT_EQ(at(1).readings[Sensor::sm_active]->origin, Origin::gpm);
}

TEST_F(Monitoring, PrefersCountersToGpm) {
  const auto feed = [](const Gpu&, Mailbox& mailbox, const StopSignal& stop) {
    while (stop.sleep_until(now() + 10ms)) {
      Reading reading{.range = {now() - 10ms, now()}};
      reading.values[Sensor::sm_active] = 40;
      reading.values[Sensor::dram_read] = reading.values[Sensor::dram_write] = 10;
      mailbox.post(reading);
    }
  };
  watch({.counters = feed, .opencl = OpenClUse::never});
  until([&] { return at(0).readings[Sensor::dram] && at(0).readings[Sensor::dram]->origin == Origin::counters; });
  EXPECT_EQ(at(0).readings.value(Sensor::sm_active), 40);
  EXPECT_EQ(at(0).readings.value(Sensor::dram), 20);
}

TEST_F(Monitoring, KeepsALostGpuListedWhileTheOthersGoOn) {
  set("STAND_IN_GPUS", "4");
  set("STAND_IN_FAIL", "nvmlDeviceGetHandleByIndex_v2:15:gpu=1,nvmlDevice*:15:gpu=2:after=100");
  watch();
  until([&] { return at(2).state == DeviceState::lost; });
  EXPECT_THAT(listing(), ElementsAre("GPU 0 active", "GPU 1 lost", "GPU 2 lost", "GPU 3 active"));
  EXPECT_TRUE(at(2).readings.lacks(Sensor::power_limit, Absent::device_lost));
  EXPECT_EQ(at(2).identity.uuid, uuid_of(2));
  set("STAND_IN_FAIL", "");
  until([&] { return at(2).readings.value(Sensor::power_limit) == 700; });
}

TEST_F(Monitoring, MarksAHungGpuStaleAndEndsWithoutIt) {
  set("STAND_IN_GPUS", "3");
  set("STAND_IN_FAIL", "nvmlDeviceGetUUID:hang:gpu=0,nvmlDeviceGetTemperature:hang:gpu=1:after=1");
  watch();
  until([&] { return at(1).state == DeviceState::stale; });
  EXPECT_THAT(listing(), ElementsAre("GPU 0 stale", "GPU 1 stale", "GPU 2 active"));
  EXPECT_TRUE(at(1).readings.lacks(Sensor::power, Absent::stale));
  monitor.reset();
}

TEST_F(Monitoring, FollowsACardIntoSleepAndOut) {
  add_card("amdgpu");
  write(kDevice, {{"gpu_busy_percent", "7"}, {"power/runtime_status", "suspended"}});
  set("STAND_IN_GPUS", "0");
  watch();
  EXPECT_TRUE(at(0).readings.lacks(Sensor::busy, Absent::asleep));
  write(kDevice, {{"power/runtime_status", "active"}});
  until([&] { return at(0).readings.value(Sensor::busy) == 7; });
  EXPECT_TRUE(at(0).readings.lacks(Sensor::fan_speed, Absent::unsupported));
}

TEST_F(Monitoring, CountsAFaultOnceThoughTheLogAndNvmlBothTellOfIt) {
  set("STAND_IN_GPUS", "2");
  set("STAND_IN_READINGS", "xid=31:gpu=1");
  write("dev/", {{"kmsg", ""}});
  watch();
  until([&] { return !at(1).faults.empty(); });
  log("4,1,5,-;NVRM: Xid (PCI:0000:11:00): 31, pid=7, name=python, MMU Fault");
  log("4,2,6,-;NVRM: Xid (PCI:0000:99:00): 31, pid=8, name=neighbour, MMU Fault");
  until([&] { return at(1).faults.back().pid == 7; });
  EXPECT_EQ(at(1).faults.size(), 1);
  EXPECT_EQ(at(1).faults[0].count, 1);
  EXPECT_TRUE(at(0).faults.empty());
  EXPECT_EQ(machine.devices.size(), 2) << "another container's GPU is not ours to list";

  log("4,3,7,-;NVRM: loading NVIDIA UNIX x86_64 Kernel Module  580.178.04");
  until([&] { return at(1).faults.empty(); });
}

TEST_F(Monitoring, DatesOldLinesOfTheLog) {
  write("", {{"dev/kmsg", "4,1,400000000,-;NVRM: Xid (PCI:0000:10:00): 13, Graphics Exception\n"},
             {"proc/uptime", "1000.00 1.0\n"}});
  watch();
  EXPECT_NEAR(seconds(machine.time - at(0).faults.at(0).time), 630, 30);
}

TEST_F(Monitoring, FeedsASink) {
  watch();
  MonitorFeed feed{*monitor, recording.sink(), host};
  until([&] {
    feed.drain();
    return values(sensors(), Sensor::memory_clock).size() >= 2;
  });
  feed.finish();
  EXPECT_EQ(values(sensors(), Sensor::memory_clock).back(), 2619);
  EXPECT_EQ(catalog.devices[device(0)].name, "NVIDIA H100 80GB HBM3");
  EXPECT_EQ(coverage(sensors(), CoverageState::on).size(), 1);
}

TEST_F(Monitoring, LeavesTheFirstIndexToAGpuWhoseDriverIsSlow) {
  set("STAND_IN_FAIL", "nvmlDeviceGetCount_v2:hang");
  write("proc/", {{"stat", "cpu  1 0 0 1 0 0 0 0\n"}});
  monitor.emplace(MonitorOptions{.opencl = OpenClUse::never});
  until([&] { return !machine.devices.empty(); });
  const MonitorFeed feed{*monitor, recording.sink(), host};
  EXPECT_EQ(catalog.devices[catalog.device_with_uuid(host, uuid_of(0), 0)].index, 0);
}

TEST_F(Monitoring, LeavesEachBoardItsIndexBesideMigInstances) {
  set("STAND_IN_GPUS", "2");
  set("STAND_IN_MIG", "1");
  watch();
  const MonitorFeed feed{*monitor, recording.sink(), host};
  EXPECT_EQ(catalog.devices[catalog.device_with_uuid(host, uuid_of(1), 9)].index, 1);
}

TEST_F(Monitoring, ARunRecordsACardAndAnIntegratedGpuOnceItIsUsed) {
  add_card("amdgpu");
  write(kHwmon, {{"power1_average", "49000000"}});
  add_card("i915", "0000:00:02.0", "sys/class/drm/card1/device/");
  write("sys/class/drm/card1/", {{"gt_act_freq_mhz", "300"}});
  start({.counter_rate_hz = 0});
  const DeviceId card = catalog.device_with_uuid(host, "PCI-0000:03:00.0", 9);
  EXPECT_NE(catalog.devices[card].index, 9);
  const DeviceId integrated = catalog.device_with_uuid(host, "PCI-0000:00:02.0", 9);
  EXPECT_FALSE(is_set(source(SourceKind::sensors, integrated)));
  sampler->watch_device(integrated, "");
  sampler->finish();
  EXPECT_EQ(values(source(SourceKind::sensors, card), Sensor::power).at(0), 49);
  EXPECT_EQ(values(source(SourceKind::sensors, integrated), Sensor::sm_clock).at(0), 300);
}

TEST(Pacing, ReadsEachSensorAtItsOwnPeriod) {
  const Interest interest{.period = 300ms};
  int fast = 0;
  int steady = 0;
  for (Duration elapsed{}; elapsed < 30s; elapsed += interest.period) {
    fast += Round{interest, elapsed}.is_due(kFastPeriod);
    steady += Round{interest, elapsed}.is_due(kSteadyPeriod);
  }
  EXPECT_EQ(fast, 100);
  EXPECT_EQ(steady, 30);
}

TEST(Pacing, BacksOffFromWhatKeepsFailing) {
  CircuitBreaker breaker;
  std::vector<double> tries;
  for (Time time; time < Time{100s}; time += 100ms) {
    if (!breaker.allows(time)) continue;
    tries.push_back(std::round(seconds(time - Time{})));
    breaker.note(true, time);
  }
  EXPECT_THAT(tries, ElementsAre(0, 0, 0, 1, 3, 7, 15, 31, 61, 91));
  breaker.note(false, Time{100s});
  EXPECT_FALSE(breaker.is_open());
}

// With WARPGLASS_UPDATE_GOLDEN=1 it writes the table instead.
TEST(SensorTable, IsWhatTheManualShows) {
  std::string table = "| Name | Unit | Kind | Range | Meaning |\n|---|---|---|---|---|\n";
  for (const SensorInfo& info : kSensors) {
    const std::string range = info.range.most > 1e6 ? fmt::format("from {}", info.range.least)
                                                    : fmt::format("{} to {}", info.range.least, info.range.most);
    table += fmt::format("| `{}` | {} | {} | {} | {} |\n", info.name, info.unit, name_of(info.kind), range, info.help);
  }
  const std::string path = source_path("docs/sensors.md");
  const std::string page = contents_of(path);
  const std::size_t start = page.find("| Name | Unit |");
  ASSERT_NE(start, std::string::npos);
  if (environment_variable("WARPGLASS_UPDATE_GOLDEN")) std::ofstream{path} << page.substr(0, start) << table;
  EXPECT_EQ(contents_of(path).substr(start), table);
}

}  // namespace
}  // namespace warpglass::test
