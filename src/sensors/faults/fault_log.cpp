#include "sensors/faults/fault_log.hpp"

#include <algorithm>

#include "base/uuid.hpp"

namespace warpglass {
namespace {

constexpr Duration kLongestPauseInBurst = std::chrono::minutes{1};

bool is_repeat(const FaultEvent& known, const FaultEvent& event) {
  if (known.kind != event.kind || known.code != event.code || event.time - known.time > kLongestPauseInBurst)
    return false;
  // NVML gives only the code.
  return known.origin != event.origin || (known.is_fatal == event.is_fatal && known.mig_instance == event.mig_instance);
}

DeviceIdentity identity_from_log(const std::string& address, const std::string& driver) {
  DeviceIdentity device{.vendor = Vendor::nvidia,
                        .uuid = uuid_from_address(address),
                        .name = "NVIDIA GPU",
                        .pci_address = address,
                        .driver = driver};
  if (driver == "nvswitch") {
    device.kind = DeviceKind::nvswitch;
    device.name = "NVIDIA NVSwitch";
  } else if (driver != "nvidia") {
    device.vendor = driver == "amdgpu" ? Vendor::amd : Vendor::intel;
    device.name = driver == "amdgpu" ? "AMD GPU" : "Intel GPU";
  }
  return device;
}

}  // namespace

void FaultLog::add(const LogNews& news) {
  if (news.has_nvidia_reloaded)
    std::erase_if(records_, [](const auto& record) { return record.second.driver == "nvidia"; });
  for (const LoggedFault& fault : news.faults) add(fault);
}

void FaultLog::add(const LoggedFault& fault) {
  if (records_.size() >= kMostDevices && !records_.contains(fault.pci_address)) return;
  std::vector<Entry>& entries = records_.try_emplace(fault.pci_address, Record{fault.driver}).first->second.entries;
  const FaultEvent& event = fault.event;
  const auto known =
      std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) { return is_repeat(entry.event, event); });
  Entry entry{event};
  if (known != entries.end()) {
    // A new recovery action takes the place of the one before.
    const bool says_more = event.origin == Origin::kernel_log && !fault.is_implied &&
                           (known->tellings[0] == 0 || event.code == kRecoveryActionXid);
    entry = {says_more ? event : known->event, known->tellings};
    entry.event.time = std::max(known->event.time, event.time);
    entries.erase(known);
  }
  ++entry.tellings[event.origin == Origin::nvml ? 2 : fault.is_implied ? 1 : 0];
  entry.event.count = *std::max_element(entry.tellings.begin(), entry.tellings.end());
  entries.push_back(std::move(entry));
  if (entries.size() <= kMostEvents) return;

  const auto alike = [&](const Entry& one) {
    return std::count_if(entries.begin(), entries.end(),
                         [&](const Entry& other) { return other.event.code == one.event.code; });
  };
  entries.erase(std::max_element(entries.begin(), entries.end(),
                                 [&](const Entry& a, const Entry& b) { return alike(a) < alike(b); }));
}

std::vector<FaultEvent> FaultLog::of(const std::string& pci_address) const {
  std::vector<FaultEvent> events;
  if (const auto record = records_.find(pci_address); record != records_.end()) {
    for (const Entry& entry : record->second.entries) events.push_back(entry.event);
  }
  return events;
}

std::vector<DeviceIdentity> FaultLog::devices() const {
  std::vector<DeviceIdentity> all;
  all.reserve(records_.size());
  for (const auto& [address, record] : records_) all.push_back(identity_from_log(address, record.driver));
  return all;
}

void SavedLog::feed(std::string_view bytes) {
  reader_.feed(bytes);
  faults_.add(reader_.take());
}

Result<MachineSnapshot> SavedLog::finish() {
  reader_.finish();
  faults_.add(reader_.take());
  if (reader_.lines() == 0) return Error{"the kernel log is empty", "dmesg may need root: sudo dmesg > FILE"};
  MachineSnapshot machine;
  if (!reader_.has_met_a_driver() && faults_.devices().empty()) {
    machine.notices.push_back({"no line of it comes from a GPU's driver, so it may not be the whole kernel log",
                               "save one as root, with dmesg or journalctl -k"});
  }
  for (DeviceIdentity& identity : faults_.devices()) {
    identity.index = kNoIndex;
    if (const std::string uuid = reader_.uuid_at(identity.pci_address); !uuid.empty()) identity.uuid = uuid;
    machine.devices.push_back(
        {.identity = identity, .state = DeviceState::unreachable, .faults = faults_.of(identity.pci_address)});
  }
  return machine;
}

}  // namespace warpglass
