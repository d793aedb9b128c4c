// Stands in for libnvidia-ml.so.1. The constants are what the recorded H100 answered.

#include <atomic>
#include <cstdio>
#include <map>

#include "base/time.hpp"
#include "sensors/nvml/nvml_abi.hpp"
#include "stand_ins/machine.hpp"
#include "stand_ins/recorded_table.hpp"

namespace warpglass::nvml {

struct OpaqueDevice {
  int gpu = 0;
  unsigned mig_instance = 0;  // 0 for the whole GPU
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
  return answer_text(__func__, device, out, size, differs ? "NVIDIA H200" : "NVIDIA H100 80GB HBM3");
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
  return answer(__func__, device, &out->gpu, recorded("util_gpu_pct"));
}

STAND_IN_EXPORT int nvmlDeviceGetMemoryInfo_v2(Handle device, nvml::Memory* out) {
  if (out->version != 33'554'472) return kInvalidArgument;
  if (is_in_mig_mode(device) && device->mig_instance == 0) return nvml::kNoPermission;
  out->total = 85'520'809'984;
  return answer(__func__, device, &out->used, recorded("mem_used_bytes"));
}

STAND_IN_EXPORT int nvmlDeviceGetFieldValues(Handle device, int count, nvml::FieldValue* fields) {
  for (nvml::FieldValue* field = fields; field < fields + count; ++field) {
    field->code = field->field == nvml::Field::instant_power_mw ? 0 : nvml::kNotSupported;
    field->type = nvml::ValueType::unsigned_int;
    field->bits = static_cast<unsigned>(recorded("power_instant_mw"));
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
  return answer(__func__, device, out, recorded("temp_c"));
}

STAND_IN_EXPORT int nvmlDeviceGetClockInfo(Handle device, unsigned clock, unsigned* out) {
  return answer(__func__, device, out, clock == nvml::kMemoryClock ? 2619 : recorded("sm_mhz"));
}

STAND_IN_EXPORT int nvmlDeviceGetCurrentClocksEventReasons(Handle device, std::uint64_t* out) {
  return answer(__func__, device, out, recorded("clock_event_reasons"));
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
