#include "analysis/health/health.hpp"

#include <fmt/format.h>

#include "analysis/health/pick.hpp"
#include "analysis/health/xid_table.hpp"
#include "sensors/faults/fault_log.hpp"
#include "support/environment.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using enum Sensor;
using enum HealthStatus;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Values = std::map<Sensor, double>;

MachineSnapshot machine_in(std::string_view text) {
  SavedLog log;
  // In pieces, as a pipe may give it.
  for (std::size_t at = 0; at < text.size(); at += 7) log.feed(text.substr(at, 7));
  return must(log.finish());
}

DeviceHealth health_in(std::string_view text) { return HealthJudge{}.judge(machine_in(text)).at(0); }

std::string xid(int code, std::string_view text = "details") {
  return fmt::format("NVRM: Xid (PCI:0000:9b:00): {}, {}\n", code, text);
}

std::vector<std::string> causes(const DeviceHealth& health) {
  std::vector<std::string> all;
  for (const HealthFinding& finding : health.findings) all.push_back(finding.cause);
  return all;
}

TEST(KernelLog, IsReadBehindEveryPrefixAndInEveryForm) {
  for (const char* line :
       {"4,77,5000,-;NVRM: Xid (PCI:0000:9b:00): 31, pid=7, name=python, Ch 8\n",
        "[ 12.5] NVRM: Xid (0000:9B:00): 31, pid=7, Ch 8\r\n",
        "Feb 23 16:24:18 host kernel: NVRM: Xid (PCI:0000:9b:00 GPU-I:05 GPU-CI:01): 31, pid=7, name=python, Ch 8",
        "\x1b[32m[ 12.5] \x1b[0m\x1b[33mNVRM\x1b[0m: Xid (PCI:9b:00): 31, pid=7, name=python, Ch 8\n"}) {
    const MachineSnapshot machine = machine_in(line);
    ASSERT_EQ(machine.devices.size(), 1) << line;
    EXPECT_EQ(machine.devices[0].identity.pci_address, "0000:9b:00.0");
    EXPECT_EQ(machine.devices[0].faults.at(0).code, 31);
    EXPECT_EQ(machine.devices[0].faults.at(0).pid, 7);
  }
  EXPECT_EQ(machine_in("NVRM: Xid (PCI:0000:9b:00 GPU-I:05): 94, x").devices.at(0).faults.at(0).mig_instance, 5);
  EXPECT_EQ(machine_in(xid(31, "pid='<unknown>', name=<unknown>, Ch 8")).devices.at(0).faults.at(0).pid, std::nullopt);
}

TEST(KernelLog, FindsNothingInWhatOnlyLooksLikeAFault) {
  for (const char* line :
       {"NVRM: Xid (PCI:0000:9b:00): , x", "NVRM: Xid (PCI:zz): 79", "NVRM: Xid (PCI:0000:9b:00): 99999999999999999999",
        "app: Xid (PCI:0000:9b:00): 79", "NVRM: fallen off the bus", "amdgpu: GPU reset begin"}) {
    EXPECT_THAT(machine_in(line).devices, IsEmpty()) << line;
  }
  EXPECT_THAT(error_of(SavedLog{}.finish()), HasSubstr("empty"));
}

TEST(KernelLog, TakesAGpuOffTheBusAsOneXid79) {
  const std::string three =
      "[ 1.0] NVRM: The NVIDIA GPU 0000:9b:00.0\n NVRM: (PCI ID: 10de:26b5) installed in this system has\n"
      " NVRM: fallen off the bus and is not responding to commands.\n";
  for (const std::string& text :
       {three, xid(79, "GPU has fallen off the bus.") + "NVRM: GPU 0000:9b:00.0: GPU has fallen off the bus.\n"}) {
    const DeviceHealth health = health_in(text);
    EXPECT_EQ(health.status, offline);
    EXPECT_EQ(health.score, 0);
    ASSERT_THAT(causes(health), ElementsAre("xid-79"));
    EXPECT_EQ(health.findings[0].count, 1);
    EXPECT_THAT(health.findings[0].action, HasSubstr("reboot"));
  }
}

TEST(KernelLog, KeepsTheRootOfAFlood) {
  std::string text = xid(95);
  for (int pid = 0; pid < 1000; ++pid)
    text += fmt::format("NVRM: Xid (PCI:0000:9b:00 GPU-I:{}): 45, pid={}, Ch 1\n", pid, pid);
  const DeviceHealth health = health_in(text);
  EXPECT_THAT(causes(health), ElementsAre("xid-95"));
  EXPECT_THAT(health.findings[0].evidence.back(), HasSubstr("Followed by Xid 45"));
  EXPECT_EQ(health_in(xid(45)).status, healthy);
  EXPECT_THAT(causes(health_in(xid(48) + xid(43, "Ch 8 caused by previous Xid 48"))), ElementsAre("xid-48"));
}

TEST(KernelLog, GivesEachFaultItsStatus) {
  const std::map<HealthStatus, std::vector<int>> codes{
      {healthy, {8, 13, 31, 32, 43, 68, 69, 93, 137}},
      {warning, {38, 44, 63, 92, 94, 121, 156, 157, 999}},
      {critical, {46, 48, 54, 62, 64, 74, 95, 109, 110, 119, 120, 136, 140, 143, 158}}};
  for (const auto& [status, all] : codes) {
    for (const int code : all) EXPECT_EQ(health_in(xid(code)).status, status) << code;
  }
  EXPECT_THAT(health_in(xid(64)).findings[0].action, HasSubstr("RMA"));
  EXPECT_EQ(health_in(xid(145, "RLW_RXPIPE Nonfatal XC0 i0 Link 00 (0x04080006)")).status, warning);
  EXPECT_EQ(health_in(xid(149, "NETIR_LINK_EVT  Fatal   XC0 i0 Link -1 (0x025001c6)")).status, critical);
  EXPECT_EQ(health_in("nvidia-nvswitch3: SXid (PCI:0000:05:00.0): 12028, Non-fatal, Link 32 egress").status, warning);
  EXPECT_EQ(health_in("nvidia-nvswitch3: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 30 LTSSM Fault Up").status,
            critical);
  EXPECT_THAT(causes(health_in("amdgpu 0000:03:00.0: amdgpu: GPU reset begin!")), ElementsAre("gpu-reset"));
  EXPECT_THAT(causes(health_in("i915 0000:00:02.0: [drm] GPU HANG: ecode 12:1:85dffffb")), ElementsAre("gpu-hang"));
}

TEST(KernelLog, BelievesAnUnknownXidThatCallsItselfFatal) {
  EXPECT_EQ(health_in(xid(999, "UNIT Fatal XC0")).status, critical);
}

TEST(KernelLog, DoesAsXid154Says) {
  const std::string reboot = xid(154, "GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)");
  EXPECT_EQ(health_in(reboot).status, critical);
  EXPECT_THAT(health_in(reboot).findings[0].action, HasSubstr("reboot"));
  EXPECT_EQ(
      health_in(reboot + xid(154, "GPU recovery action changed from 0x2 (Node Reboot Required) to 0x0 (None)")).status,
      healthy);
}

TEST(KernelLog, HasEveryKnownXidInTheManual) {
  const std::string page = contents_of(source_path("docs/health.md"));
  const std::string table = page.substr(page.find("| Xid |"));
  for (const health::Xid& known : health::known_xids())
    EXPECT_THAT(table, testing::ContainsRegex(fmt::format(" {}[, ]", known.code)));
}

// H100s at full tilt, and within their limits.
class Judging : public testing::Test {
 protected:
  Judging() { have(1); }

  void have(int count) {
    values.resize(count, {{busy, 100},
                          {power, 699},
                          {power_limit, 700},
                          {temperature, 75},
                          {thermal_margin, 12},
                          {sm_clock, 1700},
                          {throttle_reasons, kThrottledByPowerCap},
                          {memory_total, 100},
                          {memory_free, 5},
                          {pcie_width, 16},
                          {pcie_width_max, 16},
                          {pcie_generation, 5},
                          {pcie_generation_max, 5},
                          {ecc_uncorrected, 0}});
    while (std::ssize(machine.devices) < count) {
      const auto index = std::ssize(machine.devices);
      machine.devices.push_back(
          {.identity = {.vendor = Vendor::nvidia, .index = index, .uuid = fmt::format("GPU-{}", index), .name = "H100"},
           .state = DeviceState::active});
    }
  }
  // Changes device 0, and judges each second for so long.
  const DeviceHealth& after(Duration length, const Values& changes = {}) {
    for (const auto& [sensor, value] : changes) values[0][sensor] = value;
    for (const Time end = machine.time + length; machine.time < end;) {
      machine.time += 1s;
      for (std::size_t at = 0; at < values.size(); ++at) {
        for (const auto& [sensor, value] : values[at])
          machine.devices[at].readings[sensor] = Measurement{value, machine.time};
      }
      verdicts = judge->judge(machine);
    }
    return verdicts.at(0);
  }
  void report(std::int64_t code) {
    machine.devices[0].faults.push_back({.kind = FaultKind::xid, .code = code, .time = machine.time});
  }
  std::string pick(std::size_t count, const std::optional<std::string>& allowed = {}) {
    after(1s);
    const auto picked = pick_devices(machine, verdicts, {.count = count, .allowed = allowed});
    return picked ? visible_devices_of(*picked) : picked.error().message;
  }

  MachineSnapshot machine;
  std::vector<Values> values;
  std::optional<HealthJudge> judge{std::in_place};
  std::vector<DeviceHealth> verdicts;
};

TEST_F(Judging, CostsACardNothingForWorkingHard) {
  EXPECT_EQ(after(1s, {{power, 904}}).score, 1);
  const DeviceHealth health = after(15min, {{power, 699}});
  EXPECT_EQ(health.status, healthy);
  EXPECT_EQ(health.score, 1);
  EXPECT_THAT(health.findings, IsEmpty());
}

TEST_F(Judging, WeighsThePartsAndCapsByStatus) {
  EXPECT_EQ(after(1s, {{memory_free, 0}}).score, 0.9);
  EXPECT_EQ(after(1min, {{power, 1100}}).score, 0.8);
  after(2min, {{power, 70}, {busy, 0}, {temperature, 30}, {memory_free, 100}});
  report(48);
  EXPECT_EQ(after(1s).score, 0.3);
  EXPECT_THAT((std::vector{band_of(0.9), band_of(0.7), band_of(0.5), band_of(0.49)}),
              ElementsAre("excellent", "good", "degraded", "poor"));
}

TEST_F(Judging, FiresEachRuleAndNotItsNearMiss) {
  struct Case {
    const char* cause;
    HealthStatus status;
    Values fires;
    Values misses;
  };
  const std::vector<Case> cases{
      {"thermal-margin", warning, {{thermal_margin, 4}}, {{thermal_margin, 5}}},
      {"thermal-margin", critical, {{thermal_margin, 0}}, {}},
      {"thermal-throttling", warning, {{throttle_reasons, 0x20}}, {{throttle_reasons, 0x117}}},
      {"thermal-throttling", warning, {{thermal_throttle_time, 110}}, {{thermal_throttle_time, 109}}},
      {"hardware-slowdown", warning, {{throttle_reasons, 0x80}}, {}},
      {"hardware-slowdown", critical, {{hardware_throttle_time, 130}}, {{hardware_throttle_time, 100.5}}},
      {"memory-worn", critical, {{remap_failed, 1}}, {{rows_remapped_uncorrected, 511}}},
      {"memory-worn", critical, {{retired_pages, 63}}, {{retired_pages, 62}}},
      {"remap-pending", warning, {{remap_pending, 1}}, {{rows_remapped_corrected, 3}}},
      {"ecc-uncorrected", critical, {{ecc_uncorrected, 1}}, {}},
      {"ecc-corrected", warning, {{ecc_corrected, 161}}, {{ecc_corrected, 160}}},
      {"recovery-needed", critical, {{recovery_action, 1}}, {{recovery_action, 0}}},
      {"pcie-degraded", warning, {{pcie_width, 8}}, {{pcie_width, 8}, {busy, 3}}},
      {"pcie-degraded", warning, {{pcie_generation, 1}}, {{pcie_generation, 1}, {busy, 0}}},
      {"pcie-errors", warning, {{pcie_replays, 132}}, {{pcie_replays, 131}}},
      {"nvlink-down", warning, {{nvlinks_up, 99}}, {}},
      {"nvlink-errors", warning, {{nvlink_errors, 6101}}, {{nvlink_errors, 6100}}},
  };
  for (const Sensor total :
       {thermal_throttle_time, hardware_throttle_time, ecc_corrected, pcie_replays, nvlink_errors, nvlinks_up})
    values[0][total] = 100;
  const Values usual = values[0];
  const auto judged = [&](const Values& changes) {
    judge.emplace();
    values[0] = usual;
    machine.devices[0].readings = {};
    after(1s);
    return after(1s, changes);
  };
  for (const Case& one : cases) {
    const DeviceHealth health = judged(one.fires);
    EXPECT_THAT(causes(health), ElementsAre(one.cause));
    EXPECT_EQ(health.status, one.status) << one.cause;
    EXPECT_LT(health.score, 0.7);
    EXPECT_THAT(causes(judged(one.misses)), IsEmpty()) << one.cause;
  }
}

TEST_F(Judging, SeesEachSignOfWornMemory) {
  for (const Values& sign : {Values{{sram_worn, 1}}, Values{{sram_worn, 0}, {rows_remapped_uncorrected, 512}}})
    EXPECT_THAT(causes(after(2min, sign)), ElementsAre("memory-worn"));
  machine.devices[0].identity.vendor = Vendor::amd;
  EXPECT_THAT(causes(after(2min, {{rows_remapped_uncorrected, 0}, {retired_pages, 63}})), IsEmpty());
}

TEST_F(Judging, CallsHeatCriticalOnlyAtAGpusOwnLimit) {
  values[0].erase(thermal_margin);
  EXPECT_EQ(after(1s, {{temperature, 100}}).status, healthy);
  EXPECT_EQ(after(1s, {{temperature, 106}}).status, warning);
  machine.devices[0].identity.kind = DeviceKind::cpu;
  EXPECT_EQ(after(1s, {{thermal_margin, 0}}).status, warning);
  EXPECT_EQ(verdicts[0].parts.temperature, 0.5);
  EXPECT_EQ(after(1s, {{thermal_margin, -4}}).parts.temperature, 0.1);
}

TEST_F(Judging, CallsAHardwareSlowdownCriticalOnceItLasts) {
  EXPECT_EQ(after(30s, {{throttle_reasons, kThrottledByHardware}}).status, warning);
  EXPECT_EQ(verdicts[0].parts.throttling, 0.5);
  EXPECT_EQ(after(1s).status, critical);
}

TEST_F(Judging, CallsOldErrorsWarningsAndNewOnesCritical) {
  EXPECT_EQ(after(1s, {{pcie_fatal, 1}, {ecc_uncorrected, 1}, {recovery_action, 0}}).status, warning);
  EXPECT_THAT(causes(verdicts[0]), ElementsAre("ecc-uncorrected", "pcie-errors"));
  EXPECT_EQ(after(1s, {{pcie_fatal, 2}}).status, critical);
  EXPECT_THAT(causes(verdicts[0]), ElementsAre("pcie-errors", "ecc-uncorrected"));
  EXPECT_EQ(after(9min).status, critical);
  EXPECT_EQ(after(2min).status, warning);
}

TEST_F(Judging, CountsErrorsAnewAfterTheDriverRestarts) {
  after(1s, {{ecc_corrected, 5000}});
  after(1s, {{ecc_corrected, 0}});
  EXPECT_THAT(causes(after(1s, {{ecc_corrected, 61}})), ElementsAre("ecc-corrected"));
}

TEST_F(Judging, ComparesNvLinksWithTwinsUnlessNoneIsPluggedIn) {
  have(3);
  values[1][nvlinks_up] = values[2][nvlinks_up] = 18;
  EXPECT_THAT(causes(after(1s, {{nvlinks_up, 0}})), IsEmpty());
  machine.devices[2].identity.name = "A100";
  EXPECT_THAT(causes(after(1s, {{nvlinks_up, 17}})), IsEmpty());
  machine.devices[2].identity.name = "H100";
  EXPECT_THAT(causes(after(1s)), ElementsAre("nvlink-down"));
}

TEST_F(Judging, BlamesNoTwinForItsPlaceInTheServerOrItsPowerCap) {
  have(3);
  EXPECT_THAT(causes(after(1min, {{temperature, 95}, {sm_clock, 900}})), IsEmpty());
  EXPECT_THAT(causes(after(1min, {{sm_clock, 1275}, {throttle_reasons, 0}})), IsEmpty());
}

TEST_F(Judging, LetsAGpuThatAnswersAgainOutliveItsLog) {
  report(79);
  report(63);
  EXPECT_EQ(after(1min, {{remap_pending, 0}}).status, offline);
  EXPECT_EQ(after(1s).status, warning);
  EXPECT_EQ(verdicts[0].findings.at(1).status, healthy);
}

TEST_F(Judging, KeepsACriticalFaultForADay) {
  report(48);
  const Time reported = machine.time;
  EXPECT_EQ(after(1s).findings.at(0).expires, reported + 24h);
}

TEST_F(Judging, HoldsAFindingForAMinuteAndThenLetsItGo) {
  after(1s, {{thermal_margin, 2}});
  EXPECT_EQ(verdicts[0].findings.at(0).expires, std::nullopt);
  after(59s, {{thermal_margin, 20}});
  EXPECT_EQ(verdicts[0].findings.at(0).expires, machine.time + 1s);
  EXPECT_EQ(after(2s).status, healthy);
}

TEST_F(Judging, CountsAProgramsFaultsAndForgetsThem) {
  report(31);
  after(5min);
  report(31);
  EXPECT_EQ(after(1s).findings.at(0).count, 2);
  EXPECT_EQ(verdicts[0].status, healthy);
  EXPECT_THAT(after(10min).findings, IsEmpty());
}

TEST_F(Judging, PrefersTheDriversVerdictToItsLog) {
  report(119);
  EXPECT_EQ(after(2h).status, critical);
  report(119);
  EXPECT_EQ(after(30s, {{recovery_action, 0}}).status, critical);
  EXPECT_EQ(after(1min).status, warning);
  EXPECT_EQ(after(1h).status, healthy);
}

TEST_F(Judging, FollowsTheRemapAfterAnUncorrectableError) {
  EXPECT_EQ(after(1s, {{ecc_uncorrected, 2}, {rows_remapped_uncorrected, 1}, {remap_pending, 1}}).status, critical);
  EXPECT_EQ(after(2min, {{remap_pending, 0}}).status, healthy);
  EXPECT_EQ(after(1s, {{ecc_uncorrected, 3}}).status, critical);
}

TEST_F(Judging, BlamesNoLinkOfAnIntegratedGpuNorOneReadBeforeTheLoad) {
  after(1s, {{busy, 0}, {pcie_generation, 1}});
  values[0].erase(pcie_width);
  EXPECT_THAT(causes(after(1s, {{busy, 100}})), IsEmpty());
  machine.devices[0].identity.is_integrated = true;
  EXPECT_THAT(causes(after(5s, {{pcie_width, 1}})), IsEmpty());
}

TEST_F(Judging, SeesACardGrowHotterAtTheSamePower) {
  after(20min, {{power, 350}, {temperature, 50}});
  EXPECT_THAT(causes(after(20min, {{power, 699}, {temperature, 70}})), IsEmpty());
  EXPECT_THAT(causes(after(5min, {{power, 350}, {temperature, 60}})), IsEmpty());
  EXPECT_THAT(causes(after(1min, {{temperature, 65}})), ElementsAre("hotter-than-before"));
}

TEST_F(Judging, ComparesTwinsUnderLikeLoadOnly) {
  have(4);
  for (int twin = 1; twin < 4; ++twin) {
    values[twin][temperature] = 50;
    values[twin][power] = 300;
  }
  EXPECT_THAT(causes(after(1min)), IsEmpty());
  EXPECT_THAT(causes(after(29s, {{power, 300}})), IsEmpty());
  EXPECT_THAT(causes(after(2s)), ElementsAre("hotter-than-twins"));
  EXPECT_THAT(causes(after(2min, {{temperature, 50}, {sm_clock, 900}, {throttle_reasons, 0}})),
              ElementsAre("slower-than-twins"));
  EXPECT_EQ(verdicts[1].status, healthy);
}

TEST_F(Judging, TellsStatesApart) {
  values[0].clear();
  for (const auto& [state, status] : {std::pair{DeviceState::starting, unknown},
                                      {DeviceState::asleep, unknown},
                                      {DeviceState::stale, error},
                                      {DeviceState::failing, error},
                                      {DeviceState::lost, offline}}) {
    machine.devices[0].state = state;
    EXPECT_EQ(after(1s).status, status);
    EXPECT_EQ(verdicts[0].score.has_value(), status != unknown);
  }
}

TEST_F(Judging, PicksTheHealthiestAndThenTheLeastLoaded) {
  have(4);
  values[1][busy] = values[2][busy] = 0;
  values[1][remap_pending] = 1;
  values[2][remap_failed] = 1;
  values[3][busy] = 10;
  EXPECT_EQ(pick(3), "3,0,1");
  EXPECT_EQ(pick(1, "1,GPU-0"), "0");
  EXPECT_EQ(pick(4), "4 GPUs are wanted, and 3 are fit for work");
  machine.devices[0].identity.name = "A100";
  EXPECT_EQ(pick(2), "GPU-3,GPU-0");
}

TEST_F(Judging, GivesAMigInstanceItsBoardsHealthAndItsPlace) {
  have(2);
  machine.devices[1].identity = {
      .vendor = Vendor::nvidia, .kind = DeviceKind::mig_instance, .uuid = "MIG-1", .mig_parent_uuid = "GPU-0"};
  EXPECT_EQ(pick(1), "MIG-1");
  after(1s, {{remap_failed, 1}});
  EXPECT_EQ(verdicts[1].status, critical);
}

}  // namespace
}  // namespace warpglass::test
