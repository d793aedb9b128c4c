#include "sensors/registry.hpp"

#include <algorithm>

namespace warpglass {
namespace {

// Without its persistence daemon, NVIDIA's driver takes a second or so for each GPU.
constexpr Duration kLongestSurvey = std::chrono::seconds{10};

constexpr auto kSilences =
    std::to_array<std::string_view>({"the NVIDIA driver has not answered", "sysfs has not answered",
                                     "an OpenCL driver has not answered", "/proc has not answered"});

// One that could not be opened is known only by its address, or by its place.
bool is_same_device(const FoundDevice& a, const FoundDevice& b, bool is_same_backend) {
  const DeviceIdentity& first = a.identity;
  const DeviceIdentity& second = b.identity;
  if (first.uuid == second.uuid) return true;
  if (first.kind == DeviceKind::mig_instance || second.kind == DeviceKind::mig_instance) return false;
  if (!first.pci_address.empty() && !second.pci_address.empty()) return first.pci_address == second.pci_address;
  return is_same_backend && first.index == second.index && (a.method.empty() || b.method.empty());
}

}  // namespace

DeviceRegistry::DeviceRegistry(MonitorOptions options) : options_(std::move(options)) {
  options_.period = std::max(options_.period, kFastPeriod);
}

void DeviceRegistry::start(Worker::Body body) {
  const std::lock_guard lock{mutex_};
  if (!is_closed_) workers_.emplace_back(std::move(body));
}

void DeviceRegistry::close() {
  const std::lock_guard lock{mutex_};
  is_closed_ = true;
  workers_.clear();
  entries_.clear();
}

void DeviceRegistry::expect(BackendKind backend) {
  const std::lock_guard lock{mutex_};
  backends_.try_emplace(backend);
}

void DeviceRegistry::add(BackendKind backend, const FoundDevice& device) {
  const auto known = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return is_same_device(entry.slot->found(), device, entry.backend == backend);
  });
  if (known != entries_.end()) {
    // A device that is being read speaks for itself. One that could not be gives way to any news of it.
    if (!known->slot->found().method.empty() || known->backend != backend) return;
    if (device.method.empty() && device.state == known->slot->found().state) return;
    entries_.erase(known);
  }
  const auto slot = std::make_shared<DeviceSlot>(device);
  std::list<Worker>& workers = entries_.emplace_back(Entry{backend, device.identity.index, slot}).workers;
  workers.emplace_back([slot, options = options_, progress = progress_](const StopSignal& stop) {
    slot->poll(options, *progress, stop);
  });
  if (device.gpu && options_.counters) {
    workers.emplace_back(
        [slot, feed = options_.counters](const StopSignal& stop) { feed(*slot->found().gpu, slot->counters(), stop); });
  }
}

void DeviceRegistry::renumber() {
  const auto key = [](const Entry& entry) {
    return std::tuple{entry.backend, entry.place, entry.slot->found().identity.mig_instance};
  };
  entries_.sort([&](const Entry& a, const Entry& b) { return key(a) < key(b); });
  std::int64_t index = -1;
  for (const Entry& entry : entries_) {
    index = entry.backend == BackendKind::nvidia ? entry.place : index + 1;
    entry.slot->set_index(index);
  }
}

void DeviceRegistry::adopt(BackendKind backend, Survey survey) {
  {
    const std::lock_guard lock{mutex_};
    if (is_closed_) return;
    entries_.remove_if([&](const Entry& entry) {
      const DeviceIdentity& own = entry.slot->found().identity;
      const auto lists = [&](const std::string& uuid) {
        return std::any_of(survey.devices.begin(), survey.devices.end(),
                           [&](const auto& one) { return one.identity.uuid == uuid; });
      };
      return own.kind == DeviceKind::mig_instance && lists(own.mig_parent_uuid) && !lists(own.uuid);
    });
    for (const FoundDevice& device : survey.devices) add(backend, device);
    renumber();
    backends_[backend].has_answered = true;
    backends_[backend].notices = std::move(survey.notices);
  }
  progress_->announce();
}

bool DeviceRegistry::wait_for_rounds(int rounds, Time deadline) const {
  return progress_->wait_until(deadline, [&] {
    const std::lock_guard lock{mutex_};
    return std::all_of(backends_.begin(), backends_.end(),
                       [](const auto& backend) { return backend.second.has_answered; }) &&
           std::all_of(entries_.begin(), entries_.end(),
                       [&](const Entry& entry) { return entry.slot->has_had_rounds(rounds); });
  });
}

MachineSnapshot DeviceRegistry::snapshot() const {
  const std::lock_guard lock{mutex_};
  MachineSnapshot machine;
  machine.devices.reserve(entries_.size());
  const Time start = now();
  for (const Entry& entry : entries_) machine.devices.push_back(entry.slot->snapshot(start));
  for (const auto& [kind, backend] : backends_) {
    machine.notices.insert(machine.notices.end(), backend.notices.begin(), backend.notices.end());
    if (!backend.has_answered && start - backend.asked_at > kLongestSurvey) {
      machine.notices.push_back({std::string(kSilences[index_of(kind)]), "look for the driver's errors in dmesg"});
    }
  }
  // Last, so that no reading has a negative age.
  machine.time = now();
  return machine;
}

std::vector<std::shared_ptr<DeviceSlot>> DeviceRegistry::slots() const {
  const std::lock_guard lock{mutex_};
  std::vector<std::shared_ptr<DeviceSlot>> all;
  for (const Entry& entry : entries_) all.push_back(entry.slot);
  return all;
}

}  // namespace warpglass
