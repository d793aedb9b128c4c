#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "analysis/health/fault_cause.hpp"
#include "analysis/health/rules.hpp"
#include "analysis/health/xid_table.hpp"
#include "base/units.hpp"

namespace warpglass::health {
namespace {

using namespace std::chrono_literals;
using enum HealthStatus;

constexpr std::int64_t kCleanupXid = 45;
constexpr std::int64_t kRemapXid = 63;
constexpr std::int64_t kContainedXid = 94;
// The driver has given its verdict by then, and what follows from a fault has followed.
constexpr Duration kAftermath = 1min;

struct Consequence {
  HealthStatus status;
  Duration lasts;
};

Consequence consequence_of(Blame blame) {
  if (blame == Blame::nobody || blame == Blame::program) return {healthy, 10min};
  if (blame == Blame::watch) return {warning, 1h};
  return {blame == Blame::lost ? offline : critical, 24h};
}

// "... changed from 0x0 (None) to 0x2 (Node Reboot Required)"
std::optional<std::int64_t> verdict_in(std::string_view text) {
  constexpr std::string_view kLead = " to 0x";
  const std::size_t at = text.find(kLead);
  std::int64_t verdict = 0;
  if (at == std::string_view::npos) return std::nullopt;
  const auto parsed = std::from_chars(text.data() + at + kLead.size(), text.data() + text.size(), verdict, 16);
  return parsed.ec == std::errc{} ? std::optional{verdict} : std::nullopt;
}

// The sensor's value, if it was read once the fault had had its effect.
std::optional<double> reading_after(const Facts& facts, Sensor sensor, const FaultEvent& event) {
  const SensorReading& reading = facts.device.readings[sensor];
  return reading && reading->time - event.time > kAftermath ? std::optional{reading->value} : std::nullopt;
}

Blame blame_for(const FaultEvent& event) {
  if (event.kind == FaultKind::sxid) return event.is_fatal == true ? Blame::reset : Blame::watch;
  if (event.kind != FaultKind::xid) return Blame::watch;
  if (event.code == kRecoveryActionXid) {
    const auto verdict = verdict_in(event.text);
    return !verdict ? Blame::watch : *verdict == 0 ? Blame::nobody : Blame::reset;
  }
  const Blame blame = xid_with_code(event.code).blame;
  if (event.is_fatal == false && blame == Blame::reset) return Blame::watch;
  return event.is_fatal == true && blame == Blame::watch ? Blame::reset : blame;
}

// What the device says now counts for more than what its log said then.
bool has_recovered(const Facts& facts, const FaultEvent& event, Blame blame) {
  if (blame == Blame::reset) return reading_after(facts, Sensor::recovery_action, event) == 0;
  if (blame == Blame::lost) return reading_after(facts, Sensor::temperature, event).has_value();
  return event.kind == FaultKind::xid && event.code == kRemapXid &&
         reading_after(facts, Sensor::remap_pending, event) == 0;
}

std::string action_for(const Facts& facts, const FaultEvent& event, Blame blame) {
  const DeviceIdentity& device = facts.device.identity;
  if (event.kind == FaultKind::sxid) {
    return blame == Blame::reset
               ? "Drain the host, and reset all its GPUs and NVSwitches (sudo nvidia-smi -r) or reboot it"
               : "None unless it repeats; then read the fabric manager's log";
  }
  if (event.kind != FaultKind::xid)
    return "Restart the program that was running. If it repeats with others, update the kernel and the firmware";
  if (event.code == kRecoveryActionXid && blame == Blame::reset)
    return recovery_action(verdict_in(event.text).value_or(1), device);
  if (event.code == kCleanupXid) return "None if a program was killed; if not, check the fabric manager";
  if (event.code == kRemapXid) return "No hurry; the new row is used after a reset. " + reset_action(device);
  if (event.code == kContainedXid) return "Restart the program that was hit; the others are unharmed";
  switch (blame) {
    case Blame::nobody:
      return "None";
    case Blame::program:
      return "Restart the program, and look for its bug with compute-sanitizer. The GPU needs nothing";
    case Blame::watch:
      return "None unless it repeats; then run nvidia-bug-report.sh and send its file to the vendor";
    case Blame::reset:
      return reset_action(device) + ". If it comes back, run nvidia-bug-report.sh and send its file to the vendor";
    case Blame::cabling:
      return "Shut the host down, and check the card's power cables";
    case Blame::replace:
      return replace_action();
    case Blame::lost:
      break;
  }
  return reboot_action() + ". If it comes back, check the card's seating, power and cooling";
}

std::string summary_of(const FaultEvent& event) {
  if (event.kind == FaultKind::hang) return "An engine hung, and the driver stopped its work";
  if (event.kind == FaultKind::reset) return "The driver reset the GPU";
  const char* gravity = !event.is_fatal ? "" : *event.is_fatal ? " (fatal)" : " (not fatal)";
  if (event.kind == FaultKind::sxid) return fmt::format("SXid {}: an NVSwitch error{}", event.code, gravity);
  return fmt::format("Xid {}: {}{}", event.code, xid_with_code(event.code).meaning, gravity);
}

// The events of one cause that have not expired. The gravest speaks for them.
struct Group {
  const FaultEvent* event = nullptr;
  Blame blame{};
  bool has_recovered = false;
  Time expires;
  std::int64_t count = 0;
  std::vector<std::string> followers;
};

std::vector<Group> live_groups(const Facts& facts) {
  std::vector<Group> groups;
  for (const FaultEvent& event : facts.device.faults) {
    const Blame logged = blame_for(event);
    const bool is_over = has_recovered(facts, event, logged);
    const Blame blame = !is_over ? logged : logged == Blame::watch ? Blame::nobody : Blame::watch;
    Group group{&event, blame, is_over, event.time + consequence_of(blame).lasts, event.count};
    if (group.expires <= facts.machine.time) continue;
    const auto same = std::find_if(groups.begin(), groups.end(),
                                   [&](const Group& other) { return cause_of(*other.event) == cause_of(event); });
    if (same == groups.end()) {
      groups.push_back(group);
      continue;
    }
    group.count = same->count += event.count;
    if (blame >= same->blame || event.code == kRecoveryActionXid) *same = group;
  }
  return groups;
}

// Moves what only followed from another fault under that one.
void gather_followers(std::vector<Group>& groups) {
  for (Group& follower : groups) {
    const FaultEvent& event = *follower.event;
    if (event.kind != FaultKind::xid || (event.code != kCleanupXid && !event.caused_by)) continue;
    Group* root = nullptr;
    for (Group& other : groups) {
      const bool fits =
          event.caused_by ? other.event->code == *event.caused_by : other.event->time <= event.time + kAftermath;
      if (&other != &follower && other.count > 0 && fits && other.blame >= follower.blame &&
          (!root || other.blame > root->blame))
        root = &other;
    }
    if (!root) continue;
    root->followers.push_back(
        fmt::format("Followed by Xid {}, {}", event.code, count_of(follower.count, "time", "times")));
    follower.count = 0;
  }
  std::erase_if(groups, [](const Group& group) { return group.count == 0; });
}

Symptom symptom_of(const Facts& facts, const Group& group) {
  const FaultEvent& event = *group.event;
  HealthFinding finding{.cause = cause_of(event),
                        .status = consequence_of(group.blame).status,
                        .summary = summary_of(event),
                        .evidence = {event.text},
                        .action = action_for(facts, event, group.blame),
                        .expires = group.expires,
                        .count = group.count};
  if (group.count > 1) finding.summary += fmt::format(", {} times", format_count(group.count));
  if (event.pid)
    finding.evidence.push_back(
        fmt::format("In process {}{}{}", *event.pid, event.process_name.empty() ? "" : ", ", event.process_name));
  if (event.mig_instance) finding.evidence.push_back(fmt::format("In MIG instance {}", *event.mig_instance));
  finding.evidence.insert(finding.evidence.end(), group.followers.begin(), group.followers.end());
  if (group.has_recovered) {
    finding.evidence.emplace_back("The GPU has answered since, and its driver asks for nothing");
    finding.action = "None unless it repeats";
  }
  return {std::move(finding), Area::errors};
}

void judge_state(const Facts& facts, Symptoms& symptoms) {
  const DeviceSnapshot& device = facts.device;
  const auto add = [&](const char* cause, HealthStatus status, const char* summary, const std::string& action) {
    HealthFinding finding{cause, status, summary, {}, device.trouble.fix.empty() ? action : device.trouble.fix};
    if (!device.trouble.message.empty()) finding.evidence.push_back(device.trouble.message);
    symptoms.push_back({std::move(finding), Area::errors});
  };
  if (device.state == DeviceState::lost) add("device-lost", offline, "The GPU no longer answers", reboot_action());
  if (device.state == DeviceState::stale) {
    add("driver-hung", error, "A call to the driver has not returned",
        "Look for the driver's errors in dmesg. If it lasts, reboot the host");
  }
  if (device.state == DeviceState::failing) {
    add("driver-error", error, "The driver fails when asked about this GPU",
        "Run warpglass doctor, and look for the driver's errors in dmesg");
  }
  if (const auto verdict = facts[Sensor::recovery_action]; verdict > 0) {
    symptoms.push_back({{"recovery-needed", critical, "The driver says that the GPU needs recovery",
                         facts.evidence({Sensor::recovery_action}),
                         recovery_action(static_cast<std::int64_t>(*verdict), device.identity)},
                        Area::errors});
  }
}

}  // namespace

std::string cause_of(const FaultEvent& event) {
  const bool has_code = event.kind == FaultKind::xid || event.kind == FaultKind::sxid;
  return has_code ? fmt::format("{}-{}", name_of(event.kind), event.code) : fmt::format("gpu-{}", name_of(event.kind));
}

std::string reset_action(const DeviceIdentity& device) {
  if (device.vendor != Vendor::nvidia || device.kind == DeviceKind::cpu) return reboot_action();
  const std::string which = device.pci_address.empty() ? std::to_string(device.index) : device.pci_address;
  // The driver refuses while any process has the GPU open, if only to read its sensors.
  return "Stop its programs and monitors, warpglass too, and reset the GPU: sudo nvidia-smi -r -i " + which;
}

std::string reboot_action() { return "Drain the host and reboot it"; }

std::string replace_action() {
  return "Take the GPU out of service, run NVIDIA's field diagnostic, and have it replaced (RMA)";
}

std::string recovery_action(std::int64_t verdict, const DeviceIdentity& device) {
  enum Verdict : std::int64_t { reboot = 2, drain_peers, drain_and_reset, recover_imex };
  if (verdict == reboot) return reboot_action();
  if (verdict == drain_peers) return "Stop the programs that move data between this GPU and its peers, and check again";
  if (verdict == drain_and_reset) return "Start no more work on it, and let what runs finish. " + reset_action(device);
  return verdict == recover_imex ? "Recover the IMEX domain: restart nvidia-imex on its hosts" : reset_action(device);
}

void judge_faults(const Facts& facts, Symptoms& symptoms) {
  std::vector<Group> groups = live_groups(facts);
  gather_followers(groups);
  for (const Group& group : groups) symptoms.push_back(symptom_of(facts, group));
  judge_state(facts, symptoms);
}

}  // namespace warpglass::health
