#include "analysis/health/pick.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

// Loads this close are equal, and the number of processes decides.
constexpr double kLoadStepPct = 5;
constexpr double kMemoryStepBytes = 4.0 * (1 << 30);

bool is_nvidia_uuid(std::string_view text) { return text.starts_with("GPU-") || text.starts_with("MIG-"); }

struct Candidate {
  const DeviceSnapshot* device;
  const DeviceHealth* health;
  std::string number;  // among its vendor's

  std::optional<double> free_bytes() const {
    if (const auto free = device->readings.value(Sensor::memory_free)) return free;
    const auto used = device->readings.value(Sensor::memory_used);
    const auto total = device->readings.value(Sensor::memory_total);
    return used && total ? std::optional{std::max(*total - *used, 0.0)} : std::nullopt;
  }

  auto rank() const {
    const SensorReadings& readings = device->readings;
    const double memory_pct =
        100 * readings.value(Sensor::memory_used).value_or(0) / readings.value(Sensor::memory_total).value_or(INFINITY);
    const double load = std::round(std::max(readings.value(Sensor::busy).value_or(0), memory_pct) / kLoadStepPct);
    // One that sleeps is idle, and has no sensors to be judged by.
    const HealthStatus status = device->state == DeviceState::asleep && health->status == HealthStatus::unknown
                                    ? HealthStatus::healthy
                                    : health->status;
    return std::tuple{status,
                      device->identity.is_integrated,
                      load,
                      device->processes.size(),
                      -std::round(free_bytes().value_or(0) / kMemoryStepBytes),
                      -health->score.value_or(1)};
  }

  bool is_named_by(std::string_view entry) const {
    if (!is_nvidia_uuid(entry)) return entry == number;
    return device->identity.uuid.starts_with(entry) || device->identity.mig_parent_uuid.starts_with(entry) ||
           is_cuda_uuid_of(device->identity.uuid, entry);
  }
};

// A board in MIG mode gives way to its instances.
std::vector<Candidate> candidates_of(Vendor vendor, const MachineSnapshot& machine,
                                     const std::vector<DeviceHealth>& health) {
  std::vector<Candidate> candidates;
  for (std::size_t at = 0; at < machine.devices.size(); ++at) {
    const DeviceIdentity& identity = machine.devices[at].identity;
    if (identity.vendor != vendor || (identity.kind != DeviceKind::gpu && identity.kind != DeviceKind::mig_instance))
      continue;
    if (!candidates.empty() && candidates.back().device->identity.uuid == identity.mig_parent_uuid)
      candidates.pop_back();
    const std::int64_t number = vendor == Vendor::nvidia ? identity.index : std::ssize(candidates);
    candidates.push_back({&machine.devices[at], &health[at], std::to_string(number)});
  }
  return candidates;
}

// CUDA numbers the fastest first and skips those that it cannot use, so only among sound equals are its numbers NVML's.
bool are_numbers_safe(const std::vector<Candidate>& all) {
  return std::all_of(all.begin(), all.end(), [&](const Candidate& one) {
    const DeviceIdentity& identity = one.device->identity;
    return identity.kind == DeviceKind::gpu && identity.name == all.front().device->identity.name &&
           one.health->status < HealthStatus::error;
  });
}

using AllowList = std::optional<std::vector<std::string>>;

Result<AllowList> allow_list_of(const PickCriteria& criteria, bool has_safe_numbers) {
  if (!criteria.allowed) return AllowList{};
  std::vector<std::string> entries;
  // CUDA reads up to the first entry that names no device, as -1 does.
  for (const std::string_view entry : split(*criteria.allowed, ',')) {
    if (!is_nvidia_uuid(trimmed(entry)) && parse_integer(trimmed(entry)).value_or(-1) < 0) break;
    entries.emplace_back(trimmed(entry));
  }
  if (has_safe_numbers || !criteria.ask_cuda || std::all_of(entries.begin(), entries.end(), is_nvidia_uuid))
    return AllowList{std::move(entries)};
  auto shown = criteria.ask_cuda();
  if (!shown) return shown.error().while_doing("cannot tell which GPUs CUDA_VISIBLE_DEVICES means");
  return AllowList{std::move(*shown)};
}

// Empty for one that fits.
std::string objection_to(const Candidate& one, const AllowList& allowed, std::int64_t least_free_bytes) {
  const auto names_it = [&](const std::string& entry) { return one.is_named_by(entry); };
  if (allowed && std::none_of(allowed->begin(), allowed->end(), names_it)) return "is not in CUDA_VISIBLE_DEVICES";
  if (is_unfit(one.health->status)) {
    const auto& findings = one.health->findings;
    return fmt::format("has the status {}{}", name_of(one.health->status),
                       findings.empty() ? "" : " (" + findings.front().cause + ")");
  }
  if (one.device->state == DeviceState::unreachable) return "cannot be reached";
  if (least_free_bytes <= 0) return "";
  const auto free = one.free_bytes();
  if (!free) return "does not tell its free memory";
  if (*free >= static_cast<double>(least_free_bytes)) return "";
  return fmt::format("has {} free, not {}", format_bytes(std::llround(*free)), format_bytes(least_free_bytes));
}

Error too_few_fit(const PickCriteria& criteria, std::size_t fit, const std::vector<std::string>& objections) {
  std::string why = joined(objections, "; ");
  if (why.empty() && fit == 0)
    why = criteria.vendor ? fmt::format("there is no GPU of {}", name_of(*criteria.vendor))
                          : "there is no GPU of NVIDIA or AMD";
  return Error{fmt::format("{} wanted, and {} fit for work",
                           count_of(static_cast<std::int64_t>(criteria.count), "GPU is", "GPUs are"),
                           count_of(static_cast<std::int64_t>(fit), "is", "are")),
               why.empty() ? "see warpglass health" : why + "; see warpglass health"};
}

}  // namespace

PickCriteria PickCriteria::from_environment(std::size_t count, Result<std::vector<std::string>> (&ask_cuda)()) {
  PickCriteria criteria{.count = count};
  // Set to nothing, it hides every GPU.
  if (const char* value = std::getenv("CUDA_VISIBLE_DEVICES")) criteria.allowed = value;
  if (environment_variable("CUDA_DEVICE_ORDER") != "PCI_BUS_ID") criteria.ask_cuda = ask_cuda;
  return criteria;
}

bool is_cuda_uuid_of(std::string_view uuid, std::string_view cuda_uuid) {
  constexpr std::size_t kPrefix = 4;
  return is_nvidia_uuid(uuid) && is_nvidia_uuid(cuda_uuid) && uuid.substr(kPrefix) == cuda_uuid.substr(kPrefix);
}

Result<std::vector<PickedDevice>> pick_devices(const MachineSnapshot& machine, const std::vector<DeviceHealth>& health,
                                               const PickCriteria& criteria) {
  Vendor vendor = criteria.vendor.value_or(Vendor::nvidia);
  if (!criteria.vendor && candidates_of(vendor, machine, health).empty()) vendor = Vendor::amd;
  std::vector<Candidate> candidates = candidates_of(vendor, machine, health);
  const bool has_safe_numbers = vendor != Vendor::nvidia || are_numbers_safe(candidates);
  // HIP heeds CUDA's variable too.
  const bool is_limited = vendor == Vendor::nvidia || vendor == Vendor::amd;
  const auto allowed = is_limited ? allow_list_of(criteria, has_safe_numbers) : AllowList{};
  if (!allowed) return allowed.error();

  std::vector<std::string> objections;
  std::erase_if(candidates, [&](const Candidate& one) {
    const std::string objection = objection_to(one, *allowed, criteria.least_free_bytes);
    if (!objection.empty()) objections.push_back(title_of(one.device->identity) + " " + objection);
    return !objection.empty();
  });
  if (candidates.size() < criteria.count) return too_few_fit(criteria, candidates.size(), objections);
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.rank() < b.rank(); });
  std::vector<PickedDevice> picked;
  for (const Candidate& one : std::span{candidates}.first(criteria.count)) {
    const std::string& uuid = one.device->identity.uuid;
    picked.push_back({static_cast<std::size_t>(one.device - machine.devices.data()),
                      !has_safe_numbers && is_nvidia_uuid(uuid) ? uuid : one.number});
  }
  return picked;
}

std::string visible_devices_of(const std::vector<PickedDevice>& picked) {
  std::vector<std::string> names;
  names.reserve(picked.size());
  for (const PickedDevice& device : picked) names.push_back(device.name);
  return joined(names, ",");
}

}  // namespace warpglass
