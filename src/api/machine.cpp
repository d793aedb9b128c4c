#include "api/machine.hpp"

#include <cmath>

#include "analysis/health/pick.hpp"
#include "api/boundary.hpp"
#include "api/choices.hpp"
#include "sensors/cuda_order.hpp"

namespace warpglass::api {
namespace {

std::vector<SensorInfo> sensors_of_devices() {
  std::vector<SensorInfo> sensors;
  std::copy_if(kSensors.begin(), kSensors.end(), std::back_inserter(sensors), is_of_device);
  return sensors;
}

warpglass_reading public_reading(const SensorInfo& info, const SensorReading& reading, Time time, Arena& arena) {
  return {.name = arena.text(info.name),
          .unit = arena.text(info.unit),
          .value = reading ? reading->value : NAN,
          .absent = reading ? "" : arena.text(name_of(reading.error())),
          .age_ns = reading ? (time - reading->time).count() : 0};
}

warpglass_device public_device(const DeviceSnapshot& device, const DeviceHealth& health, Time time, Arena& arena) {
  const DeviceIdentity& identity = device.identity;
  const std::vector<SensorInfo> sensors = sensors_of_devices();
  const auto reading_of = [&](const SensorInfo& info) {
    return public_reading(info, device.readings[info.sensor], time, arena);
  };
  const auto finding_of = [&](const HealthFinding& finding) {
    return warpglass_health_finding{arena.text(finding.cause), arena.text(name_of(finding.status)),
                                    arena.text(finding.summary), arena.text(finding.action)};
  };
  const std::string text = json_object([&](JsonWriter& json) { write_device_fields(json, device, health, time); });
  return {.index = static_cast<std::int32_t>(identity.index),
          .uuid = arena.text(identity.uuid),
          .name = arena.text(identity.name),
          .vendor = arena.text(name_of(identity.vendor)),
          .kind = arena.text(name_of(identity.kind)),
          .pci_address = arena.text(identity.pci_address),
          .state = arena.text(name_of(device.state)),
          .status = arena.text(name_of(health.status)),
          .score = health.score.value_or(NAN),
          .readings = arena.list(sensors, reading_of),
          .reading_count = sensors.size(),
          .findings = arena.list(health.findings, finding_of),
          .finding_count = health.findings.size(),
          .json = arena.text(text)};
}

Result<PickCriteria> criteria_from(const warpglass_pick_options& options, std::size_t count) {
  PickCriteria criteria = PickCriteria::from_environment(count, uuids_in_cuda);
  criteria.least_free_bytes = options.least_free_bytes;
  Choices choices;
  if (options.vendor != nullptr) criteria.vendor = choices.of("vendor", options.vendor, Vendor::nvidia);
  if (!choices.status()) return choices.status().error();
  if (options.least_free_bytes < 0) return Error{"the least free memory cannot be negative"};
  return criteria;
}

const MachineHealth& health_behind(const warpglass_machine& machine) {
  return static_cast<const PublicMachine&>(machine).health;
}

}  // namespace

PublicMachine::PublicMachine(MachineHealth judged) : Made{}, health(std::move(judged)) {
  const MachineSnapshot& machine = health.machine;
  status = arena.text(name_of(health.status()));
  devices = arena.list(machine.devices, [&](const DeviceSnapshot& device) {
    return public_device(device, health.devices[&device - machine.devices.data()], machine.time, arena);
  });
  device_count = machine.devices.size();
  std::vector<std::string> sentences;
  std::transform(health.failures.begin(), health.failures.end(), std::back_inserter(sentences), sentence_of);
  std::transform(machine.notices.begin(), machine.notices.end(), std::back_inserter(sentences), sentence_of);
  notices = arena.texts(sentences);
  notice_count = sentences.size();
}

}  // namespace warpglass::api

using namespace warpglass;

void warpglass_machine_free(warpglass_machine* machine) { delete static_cast<api::PublicMachine*>(machine); }

warpglass_status warpglass_machine_json(const warpglass_machine* machine, warpglass_buffer* json) {
  return api::guarded([&] {
    return machine ? api::hand_over(machine_json(api::health_behind(*machine)), json) : Error{"the machine is null"};
  });
}

warpglass_status warpglass_machine_pick(const warpglass_machine* machine, const warpglass_pick_options* options,
                                        const warpglass_device** devices, size_t count) {
  PickCriteria criteria;
  const warpglass_status status = api::guarded([&]() -> Status {
    if (machine == nullptr || devices == nullptr) return Error{"the machine or the place for its devices is null"};
    auto given = api::criteria_from(api::options_from(options), count);
    if (!given) return given.error();
    criteria = std::move(*given);
    return {};
  });
  const auto pick = [&]() -> Status {
    const MachineHealth& health = api::health_behind(*machine);
    const auto picked = pick_devices(health.machine, health.devices, criteria);
    if (!picked) return picked.error();
    for (std::size_t at = 0; at < count; ++at) devices[at] = machine->devices[(*picked)[at].place];
    return {};
  };
  return status == WARPGLASS_OK ? api::guarded(pick, WARPGLASS_UNAVAILABLE) : status;
}

warpglass_status warpglass_cuda_ordinal(const char* uuid, int32_t* ordinal) {
  if (uuid == nullptr || ordinal == nullptr)
    return api::guarded([]() -> Status { return Error{"the UUID or the place for its ordinal is null"}; });
  const auto look_up = [&]() -> Status {
    const auto shown = uuids_in_cuda();
    if (!shown) return shown.error();
    const auto is_it = [&](const std::string& each) { return is_cuda_uuid_of(uuid, each); };
    const auto found = std::find_if(shown->begin(), shown->end(), is_it);
    if (found == shown->end()) {
      return Error{"CUDA does not show " + printable(uuid) + " to this process",
                   "it must be NVIDIA's, and in CUDA_VISIBLE_DEVICES if that is set"};
    }
    *ordinal = static_cast<std::int32_t>(found - shown->begin());
    return {};
  };
  return api::guarded(look_up, WARPGLASS_UNAVAILABLE);
}
