// Stands in for libnvidia-ml.so.1. The constants are what the recorded H100 answered.

#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <utility>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "sensors/nvml/nvml_abi.hpp"
#include "stand_ins/machine.hpp"
#include "stand_ins/recorded_table.hpp"

namespace warpglass::nvml {

struct OpaqueDevice {
  int gpu = 0;
  unsigned mig_instance = 0;  // 0 for the whole GPU
};

struct OpaqueEventSet {
  std::map<Handle, std::int64_t> last_xids;
};

struct OpaqueGpmSample {
  Time taken;
};

}  // namespace warpglass::nvml

namespace warpglass::stand_in {
namespace {

using nvml::Handle;
using nvml::kInvalidArgument;

constexpr unsigned kMigInstances = 2;
constexpr Duration kUpdatePeriod = std::chrono::milliseconds{100};

std::atomic<Time> started;

Handle handle_of(int gpu, unsigned mig_instance) {
  static auto devices = [] {
    std::array<std::array<nvml::OpaqueDevice, 1 + kMigInstances>, kMostGpus> all;
    for (int index = 0; index < kMostGpus; ++index) {
      for (unsigned instance = 0; instance <= kMigInstances; ++instance) all[index][instance] = {index, instance};
    }
    return all;
  }();
  return &devices.at(gpu).at(mig_instance);
}

bool is_in_mig_mode(Handle device) { return device->gpu == 0 && is_on("STAND_IN_MIG"); }

std::size_t row_at(Time time) { return (time - started.load()) / kUpdatePeriod; }

double recorded(std::string_view column) {
  static const RecordedTable& table = *new RecordedTable{"nvml.csv"};
  return table.at(row_at(now()), column);
}

// What STAND_IN_READINGS says, the last entry first.
std::optional<std::int64_t> given(std::string_view key, Handle device) {
  std::optional<std::int64_t> value;
  const auto list = environment_variable("STAND_IN_READINGS");
  if (!list) return value;
  for (const std::string_view entry : split(*list, ',')) {
    const auto parts = split(entry, ':');
    const bool is_for_device = parts.size() == 1 || parts[1] == "gpu=" + std::to_string(device->gpu);
    if (is_for_device && entry.substr(0, entry.find('=')) == key)
      value = parse_integer(parts[0].substr(key.size() + 1));
  }
  return value;
}

double reading(std::string_view key, Handle device, double usual) {
  const auto value = given(key, device);
  return value ? static_cast<double>(*value) : usual;
}

struct Program {
  unsigned pid;
  std::uint64_t bytes;
  unsigned busy_pct;
};

// Those of STAND_IN_PROCESSES, which run on GPU 0.
std::vector<Program> programs_on(Handle device) {
  std::vector<Program> programs;
  const auto list = environment_variable("STAND_IN_PROCESSES");
  if (!list || device->gpu != 0) return programs;
  for (const std::string_view entry : split(*list, ',')) {
    const auto number = [parts = split(entry, ':')](std::size_t at) { return parse_integer(parts.at(at)).value(); };
    programs.push_back(
        {static_cast<unsigned>(number(0)), static_cast<std::uint64_t>(number(1)), static_cast<unsigned>(number(2))});
  }
  return programs;
}

std::optional<std::int64_t> field_value(nvml::Field field, Handle device) {
  using enum nvml::Field;
  if (const auto value = given("field" + std::to_string(static_cast<unsigned>(field)), device)) return value;
  switch (field) {
    case instant_power_mw:
      return static_cast<std::int64_t>(reading("power_mw", device, recorded("power_instant_mw")));
    case memory_temperature:
      return 50;
    case power_cap_ns:
      return 608'192'384;
    case slowdown_margin:
      return -2;
    case pcie_sent_bytes:
    case pcie_received_bytes:
      // A byte each nanosecond, in 32 bits.
      return static_cast<std::uint32_t>(nanoseconds(now()));
    case pages_retired_corrected:
    case pages_retired_uncorrected:
    case retirement_pending:
    case nvlink_crc_errors:
    case nvlink_count:
    case nvlink_sent_kib:
    case nvlink_received_kib:
      return std::nullopt;
    default:
      return 0;
  }
}

template <class Out, class Value>
int answer(const char* call, Handle device, Out* out, Value value) {
  if (const int code = fault(call, device->gpu)) return code;
  *out = static_cast<Out>(value);
  return 0;
}

int answer_text(const char* call, Handle device, char* out, unsigned size, const std::string& text) {
  if (const int code = fault(call, device->gpu)) return code;
  std::snprintf(out, size, "%s", text.c_str());
  return 0;
}

}  // namespace

STAND_IN_EXPORT int nvmlInit_v2() {
  started = now();
  return fault(__func__);
}

STAND_IN_EXPORT int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = gpu_count();
  return fault(__func__);
}

STAND_IN_EXPORT int nvmlDeviceGetHandleByIndex_v2(int index, Handle* device) {
  if (index >= gpu_count()) return kInvalidArgument;
  return answer(__func__, handle_of(index, 0), device, handle_of(index, 0));
}

STAND_IN_EXPORT int nvmlDeviceGetUUID(Handle device, char* out, unsigned size) {
  const std::string of_instance = "MIG-00000000-0000-0000-0000-000000000" + std::to_string(device->mig_instance * 100);
  return answer_text(__func__, device, out, size, device->mig_instance > 0 ? of_instance : uuid_of(device->gpu));
}

STAND_IN_EXPORT int nvmlDeviceGetName(Handle device, char* out, unsigned size) {
  const bool differs = is_on("STAND_IN_MIXED") && device->gpu > 0;
  const std::string name =
      environment_variable("STAND_IN_NAME").value_or(differs ? "NVIDIA H200" : "NVIDIA H100 80GB HBM3");
  return answer_text(__func__, device, out, size, device->mig_instance > 0 ? name + " MIG 3g.40gb" : name);
}

STAND_IN_EXPORT int nvmlDeviceGetCudaComputeCapability(Handle device, int* major, int* minor) {
  *minor = 0;
  return answer(__func__, device, major, 9);
}

STAND_IN_EXPORT int nvmlDeviceGetMaxMigDeviceCount(Handle device, unsigned* count) {
  return answer(__func__, device, count, is_in_mig_mode(device) ? 7 : 0);
}

STAND_IN_EXPORT int nvmlDeviceGetMigDeviceHandleByIndex(Handle device, unsigned slot, Handle* instance) {
  return slot < kMigInstances ? answer(__func__, device, instance, handle_of(device->gpu, slot + 1)) : nvml::kNotFound;
}

STAND_IN_EXPORT int nvmlDeviceGetGpuInstanceId(Handle device, unsigned* id) {
  return answer(__func__, device, id, device->mig_instance);
}

STAND_IN_EXPORT int nvmlDeviceGetUtilizationRates(Handle device, nvml::Utilization* out) {
  if (is_in_mig_mode(device)) return nvml::kNotSupported;
  out->memory = static_cast<unsigned>(recorded("util_mem_pct"));
  return answer(__func__, device, &out->gpu, reading("busy", device, recorded("util_gpu_pct")));
}

STAND_IN_EXPORT int nvmlDeviceGetMemoryInfo_v2(Handle device, nvml::Memory* out) {
  if (out->version != 33'554'472) return kInvalidArgument;
  if (is_in_mig_mode(device) && device->mig_instance == 0) return nvml::kNoPermission;
  out->total = 85'520'809'984;
  out->reserved = 503'316'480;
  out->used = static_cast<std::uint64_t>(reading("memory_used", device, recorded("mem_used_bytes")));
  return answer(__func__, device, &out->free, out->total - out->reserved - out->used);
}

STAND_IN_EXPORT int nvmlDeviceGetFieldValues(Handle device, int count, nvml::FieldValue* fields) {
  for (nvml::FieldValue* field = fields; field < fields + count; ++field) {
    const auto value = field_value(field->field, device);
    field->code = value ? 0 : nvml::kNotSupported;
    field->type = field->field == nvml::Field::instant_power_mw ? nvml::ValueType::unsigned_int
                                                                : nvml::ValueType::unsigned_long_long;
    field->bits = static_cast<std::uint64_t>(value.value_or(0));
  }
  return fault(__func__, device->gpu);
}

STAND_IN_EXPORT int nvmlDeviceGetPowerUsage(Handle device, unsigned* out) {
  return answer(__func__, device, out, recorded("power_avg_mw"));
}

STAND_IN_EXPORT int nvmlDeviceGetEnforcedPowerLimit(Handle device, unsigned* out) {
  return answer(__func__, device, out, 700'000);
}

// The recorded total, rising at the recorded mean power.
STAND_IN_EXPORT int nvmlDeviceGetTotalEnergyConsumption(Handle device, std::uint64_t* out) {
  return answer(__func__, device, out, 3'227'723 + 288'391 * seconds(now() - started.load()));
}

STAND_IN_EXPORT int nvmlDeviceGetTemperature(Handle device, unsigned /*sensor*/, unsigned* out) {
  return answer(__func__, device, out, reading("temperature", device, recorded("temp_c")));
}

STAND_IN_EXPORT int nvmlDeviceGetClockInfo(Handle device, unsigned clock, unsigned* out) {
  return answer(__func__, device, out, clock == nvml::kMemoryClock ? 2619 : recorded("sm_mhz"));
}

STAND_IN_EXPORT int nvmlDeviceGetCurrentClocksEventReasons(Handle device, std::uint64_t* out) {
  return answer(__func__, device, out, reading("throttle", device, recorded("clock_event_reasons")));
}

#define STAND_IN_CONSTANT(name, key, usual)                            \
  STAND_IN_EXPORT int name(Handle device, unsigned* out) {             \
    return answer(__func__, device, out, reading(key, device, usual)); \
  }

STAND_IN_CONSTANT(nvmlDeviceGetMinorNumber, "minor", device->gpu)
STAND_IN_CONSTANT(nvmlDeviceGetPerformanceState, "performance_state", 0)
STAND_IN_CONSTANT(nvmlDeviceGetCurrPcieLinkGeneration, "pcie_generation", 5)
STAND_IN_CONSTANT(nvmlDeviceGetMaxPcieLinkGeneration, "pcie_generation_max", 5)
STAND_IN_CONSTANT(nvmlDeviceGetCurrPcieLinkWidth, "pcie_width", 16)
STAND_IN_CONSTANT(nvmlDeviceGetMaxPcieLinkWidth, "pcie_width_max", 16)
STAND_IN_CONSTANT(nvmlDeviceGetEncoderUtilization, "encoder", 0)
STAND_IN_CONSTANT(nvmlDeviceGetDecoderUtilization, "decoder", 0)

STAND_IN_EXPORT int nvmlSystemGetDriverVersion(char* out, unsigned size) {
  return answer_text(__func__, handle_of(0, 0), out, size,
                     environment_variable("STAND_IN_DRIVER").value_or("580.178.04"));
}

STAND_IN_EXPORT int nvmlDeviceGetPciInfo_v3(Handle device, nvml::PciInfo* out) {
  return answer(__func__, device, &out->bus, 0x10 + device->gpu);
}

STAND_IN_EXPORT int nvmlDeviceGetFanSpeed(Handle device, unsigned* out) {
  const auto percent = given("fan", device);
  return percent ? answer(__func__, device, out, *percent) : nvml::kNotSupported;
}

STAND_IN_EXPORT int nvmlDeviceGetMaxClockInfo(Handle device, unsigned clock, unsigned* out) {
  return answer(__func__, device, out, clock == nvml::kMemoryClock ? 2619 : 1980);
}

STAND_IN_EXPORT int nvmlDeviceGetTemperatureThreshold(Handle device, unsigned which, unsigned* out) {
  return answer(__func__, device, out, which == nvml::kSlowdownThreshold ? 89 : 95);
}

// It said 34 at 44 degrees.
STAND_IN_EXPORT int nvmlDeviceGetMarginTemperature(Handle device, nvml::MarginTemperature* out) {
  return answer(__func__, device, &out->degrees,
                reading("margin", device, 78 - reading("temperature", device, recorded("temp_c"))));
}

STAND_IN_EXPORT int nvmlDeviceGetSramEccErrorStatus(Handle device, nvml::SramStatus* out) {
  return answer(__func__, device, &out->is_past_threshold, reading("sram_worn", device, 0));
}

STAND_IN_EXPORT int nvmlDeviceGetNvLinkState(Handle device, unsigned link, unsigned* out) {
  const auto up = given("nvlinks_up", device);
  return up ? answer(__func__, device, out, link < *up) : nvml::kNotSupported;
}

STAND_IN_EXPORT int nvmlDeviceGetComputeRunningProcesses_v3(Handle device, unsigned* count, char* out) {
  const std::vector<Program> programs = programs_on(device);
  if (std::exchange(*count, static_cast<unsigned>(programs.size())) < programs.size()) return nvml::kTooSmall;
  const auto stride = static_cast<std::size_t>(given("record_bytes", device).value_or(24));
  for (const Program& program : programs) {
    const nvml::ProcessRecord record{program.pid, program.bytes};
    std::memset(out, 0xFF, stride);
    std::memcpy(out, &record, sizeof record);
    out += stride;
  }
  return fault(__func__, device->gpu);
}

STAND_IN_EXPORT int nvmlDeviceGetProcessUtilization(Handle device, nvml::ProcessSample* out, unsigned* count) {
  std::vector<Program> programs = programs_on(device);
  std::erase_if(programs, [](const Program& program) { return program.busy_pct == 0; });
  if (programs.empty()) return nvml::kNotFound;
  if (std::exchange(*count, static_cast<unsigned>(programs.size())) < programs.size()) return nvml::kTooSmall;
  for (const Program& program : programs) *out++ = {.pid = program.pid, .sm_pct = program.busy_pct};
  return fault(__func__, device->gpu);
}

STAND_IN_EXPORT int nvmlEventSetCreate(nvml::EventSet* events) {
  *events = new nvml::OpaqueEventSet;
  return 0;
}

STAND_IN_EXPORT int nvmlEventSetFree(nvml::EventSet events) {
  delete events;
  return 0;
}

STAND_IN_EXPORT int nvmlDeviceRegisterEvents(Handle device, std::uint64_t /*types*/, nvml::EventSet events) {
  return answer(__func__, device, &events->last_xids[device], 0);
}

STAND_IN_EXPORT int nvmlEventSetWait_v2(nvml::EventSet events, nvml::EventData* out) {
  for (auto& [device, last] : events->last_xids) {
    const std::int64_t xid = given("xid", device).value_or(0);
    if (std::exchange(last, xid) == xid || xid == 0) continue;
    *out = {device, nvml::kXidEvent, static_cast<std::uint64_t>(xid)};
    return fault(__func__, device->gpu);
  }
  return nvml::kTimeout;
}

STAND_IN_EXPORT int nvmlGpmQueryDeviceSupport(Handle device, nvml::GpmSupport* out) {
  return answer(__func__, device, &out->is_supported, 1);
}

STAND_IN_EXPORT int nvmlGpmSampleAlloc(nvml::GpmSample* sample) {
  if (const int code = fault(__func__)) return code;
  *sample = new nvml::OpaqueGpmSample;
  return 0;
}

STAND_IN_EXPORT int nvmlGpmSampleFree(nvml::GpmSample sample) {
  delete sample;
  return 0;
}

STAND_IN_EXPORT int nvmlGpmSampleGet(Handle device, nvml::GpmSample sample) {
  return is_in_mig_mode(device) ? nvml::kNotSupported : answer(__func__, device, &sample->taken, now());
}

STAND_IN_EXPORT int nvmlGpmMigSampleGet(Handle device, unsigned instance, nvml::GpmSample sample) {
  if (device->mig_instance != 0 || instance == 0) return kInvalidArgument;
  return answer(__func__, device, &sample->taken, now());
}

STAND_IN_EXPORT int nvmlGpmMetricsGet(nvml::GpmQuery* query) {
  static const RecordedTable& table = *new RecordedTable{"gpm.csv"};
  const std::map<unsigned, std::string_view> columns{{1, "GRAPHICS_UTIL"},   {2, "SM_UTIL"},       {3, "SM_OCCUPANCY"},
                                                     {5, "ANY_TENSOR_UTIL"}, {10, "DRAM_BW_UTIL"}, {11, "FP64_UTIL"},
                                                     {12, "FP32_UTIL"}};
  const bool too_soon = query->later->taken - query->earlier->taken < kUpdatePeriod;
  for (unsigned at = 0; at < query->count; ++at) {
    nvml::GpmMetric& metric = query->metrics.at(at);
    const auto column = columns.find(static_cast<unsigned>(metric.id));
    metric.code = column == columns.end() ? nvml::kNotSupported : 0;
    metric.value = too_soon || metric.code != 0 ? 0 : table.at(row_at(query->later->taken), column->second);
  }
  return fault(__func__);
}

}  // namespace warpglass::stand_in
