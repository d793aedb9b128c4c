#include "sensors/registry.hpp"

#include <algorithm>

namespace warpglass {
namespace {

constexpr Duration kLongestEnding = std::chrono::milliseconds{100};

constexpr auto kSilences = std::to_array<std::string_view>(
    {"the NVIDIA driver has not answered", "sysfs has not answered", "an OpenCL driver has not answered",
     "/proc has not answered", "/dev/kmsg has not answered"});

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
  std::list<Worker> workers;
  {
    const std::lock_guard lock{mutex_};
    is_closed_ = true;
    workers.splice(workers.end(), workers_);
    for (Entry& entry : entries_) workers.splice(workers.end(), entry.workers);
    entries_.clear();
  }
  // A thread that is still inside a driver when the process exits may meet that driver's destructors.
  for (Worker& worker : workers) worker.ask_to_stop();
  const Time deadline = now() + kLongestEnding;
  for (const Worker& worker : workers) worker.has_ended_by(deadline);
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
    if (!known->slot->found().method.empty() || known->backend < backend) return;
    if (known->backend == backend && device.method.empty() && device.state == known->slot->found().state) return;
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

bool DeviceRegistry::have_gpus_answered() const {
  return std::all_of(backends_.begin(), backends_.end(), [](const auto& backend) {
    return backend.first > BackendKind::drm || backend.second.has_answered;
  });
}

// The log tells of the whole host, while a container is given some GPUs. So a GPU that only the log knows is listed
// when it has left the bus, or when its driver lists nothing.
void DeviceRegistry::add_logged_devices() {
  if (!have_gpus_answered()) return;
  entries_.remove_if([&](const Entry& entry) {
    return entry.backend == BackendKind::kernel_log && faults_.of(entry.slot->found().identity.pci_address).empty();
  });
  for (DeviceIdentity& device : faults_.devices()) {
    const bool has_listed_kin = std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
      return entry.backend != BackendKind::kernel_log && entry.slot->found().identity.driver == device.driver;
    });
    const std::vector<FaultEvent> events = faults_.of(device.pci_address);
    const auto is_loss = [](const FaultEvent& event) {
      return event.kind == FaultKind::xid && event.code == kOffTheBusXid;
    };
    if (has_listed_kin && std::none_of(events.begin(), events.end(), is_loss)) continue;
    device.index = std::ssize(entries_);
    add(BackendKind::kernel_log,
        unreadable_device(std::move(device), DeviceState::unreachable, {"only the kernel log tells of it"}));
  }
}

void DeviceRegistry::note(const LogNews& news) {
  if (news.faults.empty() && !news.has_nvidia_reloaded) return;
  const std::lock_guard lock{mutex_};
  if (is_closed_) return;
  faults_.add(news);
  add_logged_devices();
  renumber();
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
    backends_[backend].has_answered = true;
    backends_[backend].notices = std::move(survey.notices);
    add_logged_devices();
    renumber();
  }
  progress_->announce();
}

bool DeviceRegistry::wait_for_gpus(Time deadline) const {
  return progress_->wait_until(deadline, [&] {
    const std::lock_guard lock{mutex_};
    return is_closed_ || have_gpus_answered();
  });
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
  for (const Entry& entry : entries_) {
    DeviceSnapshot& device = machine.devices.emplace_back(entry.slot->snapshot(start));
    if (device.identity.kind != DeviceKind::mig_instance) device.faults = faults_.of(device.identity.pci_address);
  }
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
