// Each back end's reader, driven by hand. Most cases are inputs that have broken other monitors.

#include <fmt/format.h>
#include <sys/stat.h>

#include <cstring>

#include "base/files.hpp"
#include "sensors/cpu/cpu_backend.hpp"
#include "sensors/drm/card.hpp"
#include "sensors/drm/gpu_metrics.hpp"
#include "sensors/nvml/nvidia_backend.hpp"
#include "stand_ins/sysroot_fixture.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using enum Sensor;
using testing::ElementsAre;
using testing::IsEmpty;

class Backend : public SysrootFixture {
 protected:
  void open(const Survey& survey, std::size_t place = 0) {
    identity = survey.devices.at(place).identity;
    reader = survey.devices.at(place).open();
  }
  void open_nvidia(std::size_t place = 0) { open(NvidiaBackend{sysroot()}.survey(), place); }
  void open_card() { open(drm::survey_cards(sysroot())); }

  // A second after the last, with everything due.
  Round read() {
    Round round{interest, {}};
    round.time = time += 1s;
    reader->read(round);
    return round;
  }
  std::optional<double> value(Sensor sensor) { return read().readings.value(sensor); }
  std::vector<DeviceProcess> processes() { return read().processes.value(); }
  void be_the_host() { write("proc/2/", {{"comm", "kthreadd\n"}}); }

  Interest interest{.processes = true};
  DeviceIdentity identity;
  std::unique_ptr<DeviceReader> reader;
  Time time;
};

using Nvidia = Backend;

TEST_F(Nvidia, GivesTheRecordedH100InTheTablesUnits) {
  set("STAND_IN_READINGS", "field91=18,nvlinks_up=17,field138=3,field142=2");
  open_nvidia();
  EXPECT_EQ(identity.pci_address, "0000:10:00.0");
  EXPECT_EQ(identity.driver_version, "580.178.04");
  const SensorReadings readings = read().readings;
  EXPECT_EQ(readings.value(power_limit), 700);
  EXPECT_EQ(readings.value(memory_temperature), 50);
  EXPECT_EQ(readings.value(power_throttle_time), 0.608192384);
  EXPECT_EQ(readings.value(pcie_generation), 5);
  EXPECT_EQ(readings.value(nvlinks_up), 17);
  EXPECT_EQ(readings.value(nvlink_sent), 3072);
  EXPECT_EQ(readings.value(rows_remapped_corrected), 2);
  EXPECT_TRUE(readings.lacks(fan, Absent::unsupported));
}

TEST_F(Nvidia, AsksForThrottleTimesByTheNumbersOfItsDriver) {
  set("STAND_IN_READINGS", "field75=1000000000,field253=2000000000,field269=3000000000,field271=4000000000");
  for (const auto& [driver, thermal] : {std::pair{"575.57.08", 1}, {"580.178.04", 3}}) {
    set("STAND_IN_DRIVER", driver);
    open_nvidia();
    EXPECT_EQ(value(thermal_throttle_time), thermal);
    EXPECT_EQ(value(hardware_throttle_time), thermal + 1);
  }
}

TEST_F(Nvidia, SumsTheErrorsOfEveryNvLink) {
  set("STAND_IN_READINGS", "field91=18,field163=2");
  open_nvidia();
  EXPECT_EQ(value(nvlink_errors), 36);
}

TEST_F(Nvidia, AsksAgainNowAndThenForWhatWasUnsupported) {
  set("STAND_IN_FAIL", "nvmlDeviceGetUtilizationRates:3");
  open_nvidia();
  EXPECT_EQ(value(busy), std::nullopt);
  set("STAND_IN_FAIL", "");
  for (const Duration elapsed : {kSteadyPeriod, kRarePeriod}) {
    Round round{interest, elapsed};
    reader->read(round);
    EXPECT_EQ(round.has(busy), elapsed == kRarePeriod);
  }
}

TEST_F(Nvidia, ShowsTheDriversReserveApartFromWhatIsUsed) {
  set("STAND_IN_READINGS", "memory_used=0");
  open_nvidia();
  EXPECT_EQ(value(memory_used), 0);
  EXPECT_EQ(value(memory_reserved), 503'316'480);
  EXPECT_EQ(value(memory_free), 85'520'809'984 - 503'316'480);
}

TEST_F(Nvidia, ComparesMarginWithMarginAndDegreesWithDegrees) {
  set("STAND_IN_READINGS", "temperature=44");
  open_nvidia();
  EXPECT_EQ(value(thermal_margin), 34 + 2);
  set("STAND_IN_FAIL", "nvmlDeviceGetMarginTemperature:3");
  EXPECT_EQ(value(thermal_margin), 89 - 44);
}

TEST_F(Nvidia, DropsAndCountsImpossibleValuesAndBlanks) {
  open_nvidia();
  for (const char* junk : {"busy=2619", "busy=808334905", "busy=4294967295"}) {
    set("STAND_IN_READINGS", junk);
    const Round round = read();
    EXPECT_TRUE(round.readings.lacks(busy, Absent::impossible)) << junk;
    EXPECT_EQ(round.discarded, 1);
  }
  set("STAND_IN_READINGS", "field4=9223372036854775794,field186=2147483634,temperature=2147483632");
  set("STAND_IN_FAIL", "nvmlDeviceGetPowerUsage:3");
  const Round round = read();
  for (const Sensor sensor : {ecc_uncorrected, power, temperature}) EXPECT_FALSE(round.has(sensor));
}

TEST_F(Nvidia, RepairsANameThatIsNotUtf8) {
  set("STAND_IN_NAME", "\xF8RTX");
  open_nvidia();
  EXPECT_EQ(identity.name, "\uFFFDRTX");
}

TEST_F(Nvidia, ReadsProcessRecordsOfEverySize) {
  set("STAND_IN_PROCESSES", "11:300:5,12:200:0,13:100:7");
  for (const char* size : {"record_bytes=16", "record_bytes=24", "record_bytes=32"}) {
    set("STAND_IN_READINGS", size);
    open_nvidia();
    std::string seen;
    for (const DeviceProcess& one : processes())
      seen += fmt::format("{}:{}:{},", one.pid, *one.memory_bytes, *one.busy_pct);
    EXPECT_EQ(seen, "11:300:5,12:200:0,13:100:7,") << size;
  }
}

TEST_F(Nvidia, MakesRoomForManyProcesses) {
  std::string list = "1:1:1";
  for (int pid = 2; pid <= 300; ++pid) list += fmt::format(",{}:1:1", pid);
  set("STAND_IN_PROCESSES", list);
  open_nvidia();
  EXPECT_EQ(processes().size(), 300);
}

TEST_F(Nvidia, LeavesOutWslsMemoryAndAZombiesActivity) {
  set("STAND_IN_PROCESSES", "11:-1:5,12:200:808334905");
  open_nvidia();
  const Round round = read();
  EXPECT_EQ(round.processes->at(0).busy_pct, std::nullopt);
  EXPECT_EQ(round.processes->at(1).memory_bytes, std::nullopt);
  EXPECT_EQ(round.discarded, 1);
}

TEST_F(Nvidia, BorrowsNoNameFromAnotherPidNamespace) {
  set("STAND_IN_PROCESSES", "11:300:0,12:200:0");
  add_process(11, "unrelated");
  add_process(12, "train");
  link("proc/12/fd/5", "/dev/nvidiactl");
  open_nvidia();
  const auto seen = processes();
  EXPECT_TRUE(seen.at(0).is_foreign);
  EXPECT_EQ(seen.at(0).command, "");
  EXPECT_EQ(seen.at(0).memory_bytes, 300);
  EXPECT_EQ(seen.at(1).command, "train");
  EXPECT_EQ(seen.at(1).user, "root");
}

TEST_F(Nvidia, FollowsAPidThatEndsAndIsUsedAgain) {
  set("STAND_IN_PROCESSES", "11:300:0");
  be_the_host();
  add_process(11, std::string("first\0\xFF", 7));
  open_nvidia();
  EXPECT_EQ(processes().at(0).command, "first \uFFFD");
  add_process(11, "second", 200);
  EXPECT_EQ(processes().at(0).command, "second");
  std::filesystem::remove_all(root.path("proc/11"));
  EXPECT_TRUE(processes().at(0).is_foreign);
}

TEST_F(Nvidia, TakesAUnifiedBoardsMemoryFromTheHostAndItsProcesses) {
  write("proc/", {{"meminfo", "MemTotal:  1000 kB\nMemFree: 1 kB\nMemAvailable:  600 kB\n"}});
  set("STAND_IN_PROCESSES", "11:300:0,12:-1:0,13:50:0");
  for (const auto& [variable, setting] :
       {std::pair{"STAND_IN_FAIL", "nvmlDeviceGetMemoryInfo*:3"}, {"STAND_IN_NAME", "NVIDIA GB10"}}) {
    const ScopedVariable scoped{variable, setting};
    open_nvidia();
    EXPECT_TRUE(identity.is_integrated);
    EXPECT_EQ(value(memory_total), 1'024'000);
    EXPECT_EQ(value(memory_free), 614'400);
    EXPECT_EQ(value(memory_used), 350);
  }
  for (const char* failure : {"nvmlDeviceGetMemoryInfo*:15", "nvmlDeviceGetMemoryInfo*:4"}) {
    set("STAND_IN_FAIL", failure);
    open_nvidia();
    EXPECT_FALSE(identity.is_integrated);
    EXPECT_EQ(value(memory_total), std::nullopt);
  }
}

TEST_F(Nvidia, ReadsAJetsonFromSysfsWithOrWithoutNvml) {
  write("sys/", {{"devices/gpu.0/load", "455\n"},
                 {"class/thermal/thermal_zone1/type", "gpu-thermal\n"},
                 {"class/thermal/thermal_zone1/temp", "51500\n"}});
  set("STAND_IN_READINGS", "busy=0,temperature=0");
  set("STAND_IN_PROCESSES", "0:1:0,4000000000:1:0,12:5:0");
  open_nvidia();
  EXPECT_EQ(processes().size(), 1);
  EXPECT_EQ(value(busy), 45.5);
  set("STAND_IN_FAIL", "nvmlInit_v2:9");
  open_nvidia();
  EXPECT_EQ(value(temperature), 51.5);
}

TEST_F(Nvidia, StaysClosedWhileEveryGpuSleeps) {
  write("sys/bus/pci/",
        {{"drivers/nvidia/0000:10:00.0/x", ""}, {"devices/0000:10:00.0/power/runtime_status", "suspended\n"}});
  set("STAND_IN_FAIL", "nvml*:hang");
  open_nvidia();
  EXPECT_EQ(read().state, DeviceState::asleep);
}

TEST(Cgroups, NameTheContainerThePodAndTheJob) {
  const auto owners = [](const std::string& text) {
    DeviceProcess process;
    read_cgroup(text, process);
    return std::vector{process.container, process.pod, process.slurm_job};
  };
  const std::string id(64, 'a');
  const std::string pod = "0f1e2d3c-0000-1111-2222-333344445555";
  EXPECT_THAT(owners("0::/system.slice/docker-" + id + ".scope"), ElementsAre(id, "", ""));
  EXPECT_THAT(owners("4:memory:/kubepods/burstable/pod" + pod + "/" + id), ElementsAre(id, pod, ""));
  EXPECT_THAT(owners("0::/kubepods.slice/kubepods-pod0f1e2d3c_0000_1111_2222_333344445555.slice/cri-containerd-" + id +
                     ".scope"),
              ElementsAre(id, pod, ""));
  EXPECT_THAT(owners("0::/system.slice/slurmstepd.scope/job_4711/step_0/user/task_0"), ElementsAre("", "", "4711"));
  EXPECT_THAT(owners("0::/user.slice/job_1/podman.scope"), ElementsAre("", "", ""));
}

std::string metrics_table(std::uint16_t size, char format, char content, std::map<std::size_t, std::uint16_t> words) {
  std::string table(size, '\xFF');
  words[0] = size;
  for (const auto& [offset, word] : words) std::memcpy(&table[offset], &word, sizeof word);
  return table.replace(2, 2, {format, content});
}

using Amd = Backend;

TEST_F(Amd, FindsChannelsByLabelAndConvertsUnits) {
  add_card("amdgpu");
  write(kHwmon, {{"temp1_label", "junction\n"},
                 {"temp1_input", "90000\n"},
                 {"temp1_crit", "110000\n"},
                 {"temp2_label", "edge\n"},
                 {"temp2_input", "61500\n"},
                 {"temp2_crit", "100000\n"},
                 {"temp3_label", "mem\n"},
                 {"temp3_input", "0\n"},
                 {"power1_input", "41045000\n"},
                 {"power1_cap", "0\n"},
                 {"freq1_input", "798080000\n"},
                 {"fan1_input", "junk\n"}});
  open_card();
  const SensorReadings readings = read().readings;
  EXPECT_EQ(readings.value(temperature), 61.5);
  EXPECT_EQ(readings.value(hotspot_temperature), 90);
  EXPECT_EQ(readings.value(thermal_margin), 20);
  EXPECT_EQ(readings.value(power), 41.045);
  EXPECT_EQ(readings.value(sm_clock), 798.08);
  for (const Sensor sensor : {memory_temperature, power_limit, fan_speed, busy})
    EXPECT_TRUE(readings.lacks(sensor, Absent::unsupported));
}

TEST_F(Amd, RunsWithoutHwmonAndNeverReadsTheFileThatBlocks) {
  add_card("amdgpu");
  write(kDevice, {{"gpu_metrics", metrics_table(288, 1, 4, {{4, 66}, {10, 550}, {12, 97}})},
                  {"ras/umc_err_count", "ue: 1\nce: 7\n"}});
  ASSERT_EQ(mkfifo(root.path(kDevice + "pcie_bw").c_str(), 0600), 0);
  open_card();
  EXPECT_EQ(value(hotspot_temperature), 66);
  EXPECT_EQ(value(power), 550);
  EXPECT_EQ(value(busy), 97);
  EXPECT_EQ(value(memory_temperature), std::nullopt);
  EXPECT_EQ(value(ecc_corrected), 7);
}

TEST_F(Amd, BelievesTheHotspotBitOnlyNearTheLimit) {
  add_card("amdgpu");
  write(kDevice, {{"gpu_metrics", metrics_table(120, 1, 3, {{112, 0}, {114, 0}, {116, 16}, {118, 0}})}});
  write(kHwmon, {{"temp2_label", "junction"}, {"temp2_input", "54000"}, {"temp2_crit", "100000"}});
  open_card();
  EXPECT_EQ(value(throttle_reasons), 0);
  write(kHwmon, {{"temp2_input", "99000"}});
  EXPECT_EQ(value(throttle_reasons), kThrottledForHeat);
}

TEST(GpuMetrics, TrustTheHeaderAndKnowTheirVersions) {
  const std::string table = metrics_table(120, 2, 1, {{4, 2500}, {40, 3401}});
  EXPECT_EQ(drm::decode_gpu_metrics(table + std::string(3976, '\0')).values[power], 3.401);
  EXPECT_EQ(drm::decode_gpu_metrics(table).values[temperature], 25);
  EXPECT_EQ(drm::decode_gpu_metrics(metrics_table(120, 1, 9, {{4, 50}})).values[temperature], std::nullopt);
  for (std::size_t size = 0; size < table.size(); ++size)
    EXPECT_EQ(drm::decode_gpu_metrics(table.substr(0, size)).values[power], std::nullopt);
}

TEST_F(Amd, OpensNothingOfASleepingCard) {
  add_card("amdgpu");
  write(kDevice, {{"power/runtime_status", "suspended\n"}});
  std::filesystem::create_directories(root.path(kHwmon));
  for (const std::string& file : {kDevice + "gpu_metrics", kDevice + "gpu_busy_percent", kHwmon + "power1_average"}) {
    ASSERT_EQ(mkfifo(root.path(file).c_str(), 0600), 0);
  }
  open_card();
  EXPECT_EQ(read().state, DeviceState::asleep);
}

TEST_F(Amd, FindsRocmsProcesses) {
  add_card("amdgpu");
  be_the_host();
  add_process(40, "hip_program");
  write("sys/class/kfd/kfd/", {{"topology/nodes/1/properties", "location_id 768\ndomain 0\n"},
                               {"topology/nodes/1/gpu_id", "5151\n"},
                               {"proc/40/vram_5151", "4096\n"},
                               {"proc/41/vram_5151", "0\n"}});
  open_card();
  ASSERT_EQ(processes().size(), 1);
  EXPECT_EQ(processes()[0].memory_bytes, 4096);
  EXPECT_EQ(processes()[0].command, "hip_program");
}

class Intel : public Backend {
 protected:
  void add_client(int pid, int descriptor, const std::string& address, int id, const std::string& rest) {
    const std::string folder = fmt::format("proc/{}/", pid);
    if (!path_exists(root.path(folder + "fdinfo/" + std::to_string(descriptor))))
      link(folder + "fd/" + std::to_string(descriptor), "/dev/dri/renderD128");
    write(folder, {{fmt::format("fdinfo/{}", descriptor),
                    fmt::format("pos:\t0\ndrm-client-id:\t{}\ndrm-pdev:\t{}\n{}", id, address, rest)}});
    add_process(pid, "game");
  }
};

TEST_F(Intel, CountsAClientOnceForEachCard) {
  add_card("i915");
  const auto show = [&](int busy_ms) {
    const std::string usage = fmt::format(
        "drm-engine-render:\t{}000000 ns\ndrm-engine-video:\t{}000000 ns\ndrm-engine-capacity-video:\t2\n"
        "drm-total-local0:\t9 MiB\ndrm-resident-local0:\t2 MiB\n",
        busy_ms, busy_ms);
    add_client(7, 3, "0000:03:00.0", 1, usage);
    add_client(7, 4, "0000:03:00.0", 1, usage);
    add_client(6, 3, "0000:04:00.0", 1, usage);
  };
  show(1000);
  open_card();
  EXPECT_EQ(value(busy), std::nullopt);
  show(1400);
  const Round round = read();
  EXPECT_EQ(round.readings.value(busy), 40);
  EXPECT_EQ(round.readings.value(decoder_busy), 20);
  ASSERT_EQ(round.processes->size(), 1);
  EXPECT_EQ(round.processes->at(0).pid, 7);
  EXPECT_EQ(round.processes->at(0).memory_bytes, 2 << 20);
  show(1300);
  EXPECT_EQ(value(busy), 0) << "a counter that steps back is held";
  show(1500);
  EXPECT_EQ(value(busy), 10);
}

TEST_F(Intel, CountsXesCyclesAndNotAsMemory) {
  add_card("xe");
  add_client(7, 3, "0000:03:00.0", 1, "drm-cycles-ccs:\t100\ndrm-total-cycles-ccs:\t1000\ndrm-total-vram0:\t4 KiB\n");
  open_card();
  read();
  add_client(7, 3, "0000:03:00.0", 1, "drm-cycles-ccs:\t850\ndrm-total-cycles-ccs:\t2000\ndrm-total-vram0:\t4 KiB\n");
  const Round round = read();
  EXPECT_EQ(round.readings.value(busy), 75);
  EXPECT_EQ(round.readings.value(memory_used), 4096);
}

TEST_F(Intel, TakesPowerAndActivityFromCountsThatMove) {
  add_card("xe");
  const std::string gt = kDevice + "tile0/gt0/";
  write(kHwmon, {{"energy1_input", "5000000"}});
  write(gt, {{"gtidle/idle_residency_ms", "100"}, {"freq0/throttle/status", "1"}, {"freq0/throttle/reason_pl1", "1"}});
  open_card();
  read();
  const Round still = read();
  EXPECT_FALSE(still.has(power) || still.has(busy));
  write(kHwmon, {{"energy1_input", "47000000"}});
  write(gt, {{"gtidle/idle_residency_ms", "850"}});
  const SensorReadings readings = read().readings;
  EXPECT_EQ(readings.value(power), 42);
  EXPECT_EQ(readings.value(busy), 25);
  EXPECT_EQ(readings.value(throttle_reasons), kThrottledByPowerCap);
}

TEST_F(Intel, ReadsTheLinkOutsideTheCardsOwnSwitch) {
  const std::string slot = "sys/devices/pci0000:00/0000:00:01.0/";
  const std::string outer = slot + "0000:01:00.0/";
  const std::string gpu = outer + "0000:02:01.0/0000:03:00.0/";
  for (const std::string& folder : {slot, outer, outer + "0000:02:01.0/", gpu}) write(folder, {{"vendor", "0x8086"}});
  write(slot, {{"max_link_speed", "8.0 GT/s PCIe"}});
  write(outer,
        {{"current_link_speed", "8.0 GT/s PCIe"}, {"max_link_speed", "16.0 GT/s PCIe"}, {"current_link_width", "8"}});
  write(gpu, {{"current_link_speed", "2.5 GT/s PCIe"}, {"current_link_width", "1"}});
  add_card("xe", "0000:03:00.0", gpu);
  link(kCard + "device", root.path(gpu));
  open_card();
  EXPECT_EQ(value(pcie_width), 8);
  EXPECT_EQ(value(pcie_generation), 3);
  EXPECT_EQ(value(pcie_generation_max), 3);
}

using Cpu = Backend;

TEST_F(Cpu, IsADeviceToo) {
  EXPECT_THAT(survey_cpu(sysroot()).devices, IsEmpty());
  write("proc/",
        {{"stat", "cpu  100 0 0 100 0 0 0 0 0 0\n"}, {"cpuinfo", "vendor_id\t: AuthenticAMD\nmodel name\t: EPYC\n"}});
  write("sys/class/", {{"hwmon/hwmon0/name", "k10temp"},
                       {"hwmon/hwmon0/temp1_input", "50000"},
                       {"hwmon/hwmon1/name", "k10temp"},
                       {"hwmon/hwmon1/temp1_input", "70000"},
                       {"hwmon/hwmon2/name", "nvme"},
                       {"hwmon/hwmon2/temp1_input", "80000"},
                       {"powercap/intel-rapl:0/name", "package-0"},
                       {"powercap/intel-rapl:0/energy_uj", "0"}});
  open(survey_cpu(sysroot()));
  EXPECT_EQ(identity.name, "EPYC");
  EXPECT_EQ(value(temperature), 70);
  write("",
        {{"proc/stat", "cpu  120 0 10 160 10 0 0 0 0 0\n"}, {"sys/class/powercap/intel-rapl:0/energy_uj", "95000000"}});
  const SensorReadings readings = read().readings;
  EXPECT_EQ(readings.value(busy), 30);
  EXPECT_EQ(readings.value(power), 95);
}

}  // namespace
}  // namespace warpglass::test
