#pragma once

#include "sensors/driver_call.hpp"
#include "sensors/nvml/nvml_abi.hpp"

namespace warpglass::nvml {

struct Api {
  template <class... Arguments>
  using Call = DriverCall<kFunctionNotFound, Arguments...>;

  SharedLibrary library;
  Call<> init{library, "nvmlInit_v2"};
  Call<unsigned*> device_count{library, "nvmlDeviceGetCount_v2"};
  Call<unsigned, Handle*> device_at{library, "nvmlDeviceGetHandleByIndex_v2"};
  Call<Handle, char*, unsigned> uuid{library, "nvmlDeviceGetUUID"};
  Call<Handle, char*, unsigned> name{library, "nvmlDeviceGetName"};
  Call<Handle, int*, int*> compute_capability{library, "nvmlDeviceGetCudaComputeCapability"};

  Call<Handle, unsigned*> mig_slot_count{library, "nvmlDeviceGetMaxMigDeviceCount"};
  Call<Handle, unsigned, Handle*> mig_device_at{library, "nvmlDeviceGetMigDeviceHandleByIndex"};
  Call<Handle, unsigned*> mig_instance_id{library, "nvmlDeviceGetGpuInstanceId"};

  Call<Handle, Utilization*> utilization{library, "nvmlDeviceGetUtilizationRates"};
  Call<Handle, Memory*> memory{library, "nvmlDeviceGetMemoryInfo_v2"};
  Call<Handle, int, FieldValue*> fields{library, "nvmlDeviceGetFieldValues"};
  Call<Handle, unsigned*> mean_power_mw{library, "nvmlDeviceGetPowerUsage"};
  Call<Handle, unsigned*> power_limit_mw{library, "nvmlDeviceGetEnforcedPowerLimit"};
  Call<Handle, std::uint64_t*> energy_mj{library, "nvmlDeviceGetTotalEnergyConsumption"};
  Call<Handle, unsigned, unsigned*> temperature{library, "nvmlDeviceGetTemperature"};
  Call<Handle, unsigned, unsigned*> clock_mhz{library, "nvmlDeviceGetClockInfo"};
  Call<Handle, std::uint64_t*> clock_event_reasons{library, "nvmlDeviceGetCurrentClocksEventReasons"};
  Call<Handle, std::uint64_t*> throttle_reasons{library, "nvmlDeviceGetCurrentClocksThrottleReasons"};  // its old name

  Call<Handle, GpmSupport*> gpm_support{library, "nvmlGpmQueryDeviceSupport"};
  Call<GpmSample*> gpm_allocate{library, "nvmlGpmSampleAlloc"};
  Call<GpmSample> gpm_free{library, "nvmlGpmSampleFree"};
  Call<Handle, GpmSample> gpm_sample{library, "nvmlGpmSampleGet"};
  Call<Handle, unsigned, GpmSample> gpm_mig_sample{library, "nvmlGpmMigSampleGet"};
  Call<GpmQuery*> gpm_metrics{library, "nvmlGpmMetricsGet"};
};

// NVML is never shut down: that could hang, and another thread may still be inside it.
Result<Api> start();

std::string explain(int code);

}  // namespace warpglass::nvml
