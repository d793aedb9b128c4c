#include "sensors/nvml/nvidia_backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
#include "sensors/nvml/gauges.hpp"
#include "sensors/nvml/nvml_reader.hpp"
#include "sensors/pci.hpp"

namespace warpglass {
namespace {

constexpr Duration kLongestOpening = std::chrono::milliseconds{1500};

std::string pci_folder(const Sysroot& root, const std::string& address) {
  return root / ("/sys/bus/pci/devices/" + address);
}

// What the kernel module has taken, in NVML's order.
std::vector<std::string> bound_addresses(const Sysroot& root) {
  std::vector<std::string> addresses = list_directory(root / "/sys/bus/pci/drivers/nvidia");
  std::erase_if(addresses, [](const std::string& name) { return !contains(name, ":"); });
  return addresses;
}

DeviceIdentity unnamed_gpu(std::int64_t index) {
  return {.vendor = Vendor::nvidia,
          .index = index,
          .uuid = fmt::format("NVIDIA-{}", index),
          .name = "NVIDIA GPU",
          .driver = "nvidia"};
}

// From sysfs alone, and without their names, which take a while to look up.
std::vector<DeviceIdentity> gpus_at(const std::vector<std::string>& addresses) {
  std::vector<DeviceIdentity> gpus;
  for (const std::string& address : addresses) {
    DeviceIdentity& gpu = gpus.emplace_back(unnamed_gpu(std::ssize(gpus)));
    gpu.pci_address = address;
    gpu.uuid = uuid_from_address(address);
  }
  return gpus;
}

Survey unreadable_gpus(const Sysroot& root, const std::vector<std::string>& addresses, DeviceState state,
                       const Error& why) {
  Survey survey;
  for (DeviceIdentity& gpu : gpus_at(addresses)) {
    const std::string events = attribute_text(pci_folder(root, gpu.pci_address) + "/uevent");
    if (const std::string_view id = value_after(events, "PCI_ID="); !id.empty()) gpu.name = pci_name(id);
    survey.devices.push_back(unreadable_device(std::move(gpu), state, why));
  }
  return survey;
}

// Unified-memory boards have no memory of their own to tell of. A GB10 may answer all the same.
bool shares_host_memory(const Gpu& gpu) {
  if (gpu.is_mig()) return false;
  if (gpu.memory_bytes != 0) return contains(gpu.name, "GB10") && !contains(gpu.name, "GB100");
  const auto memory = nvml::read_memory(gpu);
  return !memory && memory.error() == Absent::unsupported;
}

DeviceIdentity identity_of(const Gpu& gpu) {
  const nvml::Api& api = *gpu.api;
  DeviceIdentity identity = unnamed_gpu(gpu.index);
  identity.uuid = gpu.uuid;
  if (!gpu.name.empty()) identity.name = gpu.name;
  identity.is_integrated = shares_host_memory(gpu);
  if (nvml::PciInfo pci; api.pci_info(gpu.board, &pci) == 0) {
    identity.pci_address = format_pci_address(pci.domain, pci.bus, pci.device, 0);
  }
  if (unsigned minor = 0; api.minor_number(gpu.board, &minor) == 0) identity.node = fmt::format("nvidia{}", minor);
  if (std::array<char, nvml::kTextBytes + 1> text{}; api.driver_version(text.data(), nvml::kTextBytes) == 0) {
    identity.driver_version = repaired_utf8(text.data());
  }
  if (gpu.is_mig()) {
    identity.kind = DeviceKind::mig_instance;
    identity.mig_parent_uuid = gpu.board_uuid;
    identity.mig_instance = gpu.mig_instance;
    if (const std::size_t at = gpu.name.rfind("MIG "); at != std::string::npos)
      identity.mig_profile = gpu.name.substr(at + 4);
  }
  return identity;
}

FoundDevice as_tegra(FoundDevice device, const Sysroot& root) {
  device.identity.is_integrated = true;
  device.method = "sysfs";
  device.open = [gpu = device.gpu, root] { return tegra_reader(gpu, root); };
  return device;
}

Survey without_nvml(const Sysroot& root, const Error& why) {
  if (tegra_load_file(root)) return {{as_tegra({unnamed_gpu(0)}, root)}};
  // Only a library that is there and fails has a fix to offer. A container may see GPUs that are not meant for it.
  if (why.fix.empty()) {
    return unreadable_gpus(root, bound_addresses(root), DeviceState::unreachable,
                           {"NVIDIA's management library is not here",
                            "install the driver's libnvidia-ml; in a container, pass --gpus all"});
  }
  const Error failure = why.while_doing("NVML did not start");
  // After an update of the kernel, the module may be missing. A card that another driver holds is not meant for us.
  std::vector<std::string> addresses;
  for (const NvidiaCard& card : nvidia_cards(root)) {
    if (card.driver.empty()) addresses.push_back(card.address);
  }
  if (auto bound = bound_addresses(root); !bound.empty()) addresses = std::move(bound);
  Survey survey = unreadable_gpus(root, addresses, DeviceState::failing, failure);
  survey.notices.push_back(failure);
  return survey;
}

FoundDevice silent_board(DeviceIdentity identity, std::optional<int> code) {
  if (!code) return unreadable_device(std::move(identity), DeviceState::stale, {});
  const Absent reason = nvml::absence_for(*code);
  const DeviceState state = reason == Absent::device_lost     ? DeviceState::lost
                            : reason == Absent::no_permission ? DeviceState::unreachable
                                                              : DeviceState::failing;
  return unreadable_device(std::move(identity), state, {nvml::explain(*code)});
}

}  // namespace

FoundDevice nvidia_device(const Gpu& gpu, const Sysroot& root) {
  FoundDevice device{.identity = identity_of(gpu), .method = "NVML", .gpu = gpu};
  device.open = [gpu, identity = device.identity, root] { return nvml_reader(gpu, identity, root); };
  return tegra_load_file(root) && gpu.index == 0 ? as_tegra(std::move(device), root) : device;
}

std::vector<NvidiaCard> nvidia_cards(const Sysroot& root) {
  std::vector<NvidiaCard> cards;
  for (const std::string& address : list_directory(pci_folder(root, ""))) {
    const std::string folder = pci_folder(root, address);
    if (attribute_text(folder + "/vendor") == "0x10de" && attribute_text(folder + "/class").starts_with("0x03"))
      cards.push_back({address, std::string(value_after(attribute_text(folder + "/uevent"), "DRIVER="))});
  }
  return cards;
}

bool nvidia_gpus_sleep(const Sysroot& root) {
  const auto addresses = bound_addresses(root);
  const auto sleeps = [&](const std::string& address) { return is_asleep(pci_folder(root, address)); };
  return !addresses.empty() && std::all_of(addresses.begin(), addresses.end(), sleeps);
}

Survey NvidiaBackend::survey() {
  if (nvidia_gpus_sleep(root_)) return unreadable_gpus(root_, bound_addresses(root_), DeviceState::asleep, {});
  if (!api_) {
    const auto started = nvml::start();
    if (!started) return without_nvml(root_, started.error());
    api_ = std::make_shared<const nvml::Api>(*started);
  }
  unsigned count = 0;
  if (const int code = api_->device_count(&count))
    return without_nvml(root_, {nvml::explain(code), "see whether nvidia-smi answers"});
  return survey_boards(count, gpus_at(bound_addresses(root_)));
}

// Each board is opened on a thread of its own, so that one that hangs holds up no other.
Survey NvidiaBackend::survey_boards(unsigned count, std::vector<DeviceIdentity> on_bus) {
  // A container is shown only some, and then nothing says which they are.
  if (on_bus.size() != count) on_bus.clear();
  const auto sleeps = [&](unsigned index) {
    return !on_bus.empty() && is_asleep(pci_folder(root_, on_bus[index].pci_address));
  };
  for (unsigned index = 0; index < count; ++index) {
    if (opening_.contains(index) || sleeps(index)) continue;
    std::packaged_task<Board()> open{[api = api_, root = root_, index]() -> Board {
      const auto parts = open_board(api, index);
      if (!parts) return parts.error();
      std::vector<FoundDevice> devices;
      for (const Gpu& gpu : *parts) devices.push_back(nvidia_device(gpu, root));
      return devices;
    }};
    opening_[index] = open.get_future();
    std::thread{std::move(open)}.detach();
  }

  Survey survey;
  const Time deadline = now() + kLongestOpening;
  for (unsigned index = 0; index < count; ++index) {
    const DeviceIdentity outline = on_bus.empty() ? unnamed_gpu(index) : on_bus[index];
    const auto opening = opening_.find(index);
    if (opening == opening_.end()) {
      survey.devices.push_back(unreadable_device(outline, DeviceState::asleep, {}));
    } else if (opening->second.wait_for(deadline - now()) != std::future_status::ready) {
      survey.devices.push_back(silent_board(outline, std::nullopt));
    } else if (const Board board = opening_.extract(opening).mapped().get()) {
      survey.devices.insert(survey.devices.end(), board->begin(), board->end());
    } else {
      survey.devices.push_back(silent_board(outline, board.error()));
    }
  }
  return survey;
}

}  // namespace warpglass
