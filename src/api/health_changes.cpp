#include "api/health_changes.hpp"

#include <algorithm>
#include <utility>

#include "api/machine.hpp"

namespace warpglass::api {
namespace {

// A summary quotes readings, which change all the time.
bool is_same_finding(const HealthFinding& a, const HealthFinding& b) {
  return a.cause == b.cause && a.status == b.status && a.count == b.count;
}

bool is_same_health(const DeviceHealth& a, const DeviceHealth& b) {
  return a.status == b.status && std::is_permutation(a.findings.begin(), a.findings.end(), b.findings.begin(),
                                                     b.findings.end(), is_same_finding);
}

// A device's place in each of two snapshots.
struct DevicePlaces {
  std::optional<std::size_t> before;
  std::optional<std::size_t> after;
};

std::vector<DevicePlaces> changed_devices(const MachineHealth& before, const MachineHealth& after) {
  std::map<std::string_view, DevicePlaces> by_uuid;
  for (std::size_t at = 0; at < before.devices.size(); ++at)
    by_uuid[before.machine.devices[at].identity.uuid].before = at;
  for (std::size_t at = 0; at < after.devices.size(); ++at) by_uuid[after.machine.devices[at].identity.uuid].after = at;
  std::vector<DevicePlaces> changed;
  for (const auto& [uuid, places] : by_uuid) {
    const bool is_same = places.before && places.after &&
                         before.machine.devices[*places.before].state == after.machine.devices[*places.after].state &&
                         is_same_health(before.devices[*places.before], after.devices[*places.after]);
    if (!is_same) changed.push_back(places);
  }
  return changed;
}

}  // namespace

std::uint64_t HealthChanges::add(Listener listener) {
  const std::lock_guard lock{mutex_};
  listeners_.emplace(++last_id_, listener);
  return last_id_;
}

void HealthChanges::remove(std::uint64_t id) {
  std::unique_lock lock{mutex_};
  listeners_.erase(id);
  call_ended_.wait(lock, [&] { return being_called_ != id || caller_ == std::this_thread::get_id(); });
}

void HealthChanges::remove_all() {
  std::unique_lock lock{mutex_};
  listeners_.clear();
  call_ended_.wait(lock, [&] { return being_called_ == 0 || caller_ == std::this_thread::get_id(); });
}

void HealthChanges::note(MachineHealth health) {
  MachineHealth earlier = std::exchange(latest_, std::move(health));
  const std::vector<DevicePlaces> changed = changed_devices(earlier, latest_);
  if (changed.empty()) return;
  const PublicMachine before{std::move(earlier)};
  const PublicMachine after{latest_};
  for (const DevicePlaces& places : changed) {
    tell(places.before ? before.devices[*places.before] : nullptr,
         places.after ? after.devices[*places.after] : nullptr);
  }
}

// A callback may add and remove listeners, so no iterator is kept across one.
void HealthChanges::tell(const warpglass_device* before, const warpglass_device* after) {
  std::unique_lock lock{mutex_};
  caller_ = std::this_thread::get_id();
  const std::uint64_t newest = last_id_;
  for (auto next = listeners_.begin(); next != listeners_.end() && next->first <= newest;) {
    const auto [id, listener] = *next;
    being_called_ = id;
    lock.unlock();
    try {
      listener.callback(listener.context, before, after);
    } catch (const std::exception&) {  // It broke its promise, and the others must still be told.
    }
    lock.lock();
    being_called_ = 0;
    call_ended_.notify_all();
    next = listeners_.upper_bound(id);
  }
}

}  // namespace warpglass::api
