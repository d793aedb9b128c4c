#include "sensors/drm/card.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "sensors/pci.hpp"

namespace warpglass::drm {
namespace {

bool is_card(std::string_view name) {
  return name.starts_with("card") && name.size() > 4 &&
         name.find_first_not_of("0123456789", 4) == std::string_view::npos;
}

// Only an APU has a north bridge's voltage.
bool is_apu(const std::string& device) {
  const std::vector<std::string> monitors = list_directory(device + "/hwmon");
  return !monitors.empty() && attribute_text(device + "/hwmon/" + monitors.front() + "/in1_label") == "vddnb";
}

std::optional<DeviceIdentity> identify(const Sysroot& root, const std::string& folder) {
  const std::string device = folder + "/device";
  const std::string events = attribute_text(device + "/uevent");
  DeviceIdentity card{.pci_address = lowercased(value_after(events, "PCI_SLOT_NAME=")),
                      .driver = std::string(value_after(events, "DRIVER=")),
                      .node = std::string(file_name_of(folder))};
  const bool is_amd = card.driver == "amdgpu" || card.driver == "radeon";
  if (!is_amd && card.driver != "i915" && card.driver != "xe") return std::nullopt;
  card.vendor = is_amd ? Vendor::amd : Vendor::intel;
  card.uuid = card.pci_address.empty() ? "DRM-" + card.node : uuid_from_address(card.pci_address);
  card.is_integrated = is_amd ? is_apu(device) : card.pci_address.starts_with("0000:00:");
  card.name = attribute_text(device + "/product_name");
  if (card.name.empty()) card.name = pci_name(value_after(events, "PCI_ID="));
  // A driver that came with the kernel has no version of its own.
  card.driver_version = attribute_text(root / ("/sys/module/" + card.driver + "/version"));
  if (card.driver_version.empty()) card.driver_version = attribute_text(root / "/proc/sys/kernel/osrelease");
  return card;
}

}  // namespace

CardReader::CardReader(Card card)
    : card_(std::move(card)),
      device_(card_.folder + "/device"),
      hwmon_(Hwmon::of_device(device_)),
      clients_(card_.open_files, card_.identity, device_),
      namer_(card_.root, "/dev/kfd") {}

void CardReader::read(Round& round) {
  if (is_asleep(device_)) {
    round.state = DeviceState::asleep;
    return;
  }
  if (!path_exists(file("uevent"))) {
    round.state = DeviceState::lost;
    round.trouble = {"the kernel no longer lists it"};
    return;
  }
  hwmon_.read(round);
  if (!card_.identity.is_integrated) read_pcie(device_, round);
  if (round.is_due_for_rate() && (round.interest().processes || needs_usage_for_sensors())) {
    Usage usage = clients_.read(round.time);
    std::set<std::int64_t> clients;
    for (const DeviceProcess& process : usage.processes) clients.insert(process.pid);
    take_usage(usage, round);
    if (round.interest().processes) {
      namer_.describe(usage.processes, clients);
      round.processes = std::move(usage.processes);
    }
  }
  read_sensors(round);
}

Survey survey_cards(const Sysroot& root) {
  const std::string cards = root / "/sys/class/drm/";
  const auto open_files = std::make_shared<OpenFiles>(root);
  Survey survey;
  for (const std::string& name : list_directory(cards)) {
    const auto identity = is_card(name) ? identify(root, cards + name) : std::nullopt;
    if (!identity) continue;
    const Card card{root, *identity, cards + name, open_files};
    const auto open = [card] { return card.identity.vendor == Vendor::amd ? amd_reader(card) : intel_reader(card); };
    survey.devices.push_back({.identity = *identity, .method = "sysfs", .open = open});
  }
  std::stable_sort(survey.devices.begin(), survey.devices.end(), [](const FoundDevice& a, const FoundDevice& b) {
    return a.identity.pci_address < b.identity.pci_address;
  });
  for (std::size_t place = 0; place < survey.devices.size(); ++place) {
    survey.devices[place].identity.index = static_cast<std::int64_t>(place);
  }
  return survey;
}

}  // namespace warpglass::drm
