#pragma once

#include "model/machine.hpp"
#include "sensors/driver_call.hpp"
#include "sensors/nvml/nvml_abi.hpp"

namespace warpglass::nvml {

struct Api {
  template <class... Arguments>
  using Call = DriverCall<kFunctionNotFound, Arguments...>;

  SharedLibrary library;
  Call<> init{library, "nvmlInit_v2"};
  Call<char*, unsigned> driver_version{library, "nvmlSystemGetDriverVersion"};
  Call<unsigned*> device_count{library, "nvmlDeviceGetCount_v2"};
  Call<unsigned, Handle*> device_at{library, "nvmlDeviceGetHandleByIndex_v2"};
  Call<Handle, char*, unsigned> uuid{library, "nvmlDeviceGetUUID"};
  Call<Handle, char*, unsigned> name{library, "nvmlDeviceGetName"};
  Call<Handle, int*, int*> compute_capability{library, "nvmlDeviceGetCudaComputeCapability"};
  Call<Handle, PciInfo*> pci_info{library, "nvmlDeviceGetPciInfo_v3"};
  Call<Handle, unsigned*> minor_number{library, "nvmlDeviceGetMinorNumber"};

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
  Call<Handle, OldMemory*> old_memory{library, "nvmlDeviceGetMemoryInfo"};
  Call<Handle, unsigned*, unsigned*> encoder_utilization{library, "nvmlDeviceGetEncoderUtilization"};
  Call<Handle, unsigned*, unsigned*> decoder_utilization{library, "nvmlDeviceGetDecoderUtilization"};
  Call<Handle, unsigned, unsigned*> temperature_threshold{library, "nvmlDeviceGetTemperatureThreshold"};
  Call<Handle, MarginTemperature*> margin_temperature{library, "nvmlDeviceGetMarginTemperature"};
  Call<Handle, unsigned*> fan_pct{library, "nvmlDeviceGetFanSpeed"};
  Call<Handle, unsigned, unsigned*> max_clock_mhz{library, "nvmlDeviceGetMaxClockInfo"};
  Call<Handle, unsigned*> performance_state{library, "nvmlDeviceGetPerformanceState"};
  Call<Handle, unsigned*> pcie_generation{library, "nvmlDeviceGetCurrPcieLinkGeneration"};
  Call<Handle, unsigned*> max_pcie_generation{library, "nvmlDeviceGetMaxPcieLinkGeneration"};
  Call<Handle, unsigned*> pcie_width{library, "nvmlDeviceGetCurrPcieLinkWidth"};
  Call<Handle, unsigned*> max_pcie_width{library, "nvmlDeviceGetMaxPcieLinkWidth"};
  Call<Handle, unsigned, unsigned*> nvlink_state{library, "nvmlDeviceGetNvLinkState"};
  Call<Handle, SramStatus*> sram_status{library, "nvmlDeviceGetSramEccErrorStatus"};

  using ListProcesses = Call<Handle, unsigned*, void*>;
  // The newest first.
  std::array<ListProcesses, 3> compute_processes{{{library, "nvmlDeviceGetComputeRunningProcesses_v3"},
                                                  {library, "nvmlDeviceGetComputeRunningProcesses_v2"},
                                                  {library, "nvmlDeviceGetComputeRunningProcesses"}}};
  std::array<ListProcesses, 3> graphics_processes{{{library, "nvmlDeviceGetGraphicsRunningProcesses_v3"},
                                                   {library, "nvmlDeviceGetGraphicsRunningProcesses_v2"},
                                                   {library, "nvmlDeviceGetGraphicsRunningProcesses"}}};
  Call<Handle, ProcessSample*, unsigned*, std::uint64_t> process_samples{library, "nvmlDeviceGetProcessUtilization"};

  Call<EventSet*> create_event_set{library, "nvmlEventSetCreate"};
  Call<EventSet> free_event_set{library, "nvmlEventSetFree"};
  Call<Handle, std::uint64_t, EventSet> register_events{library, "nvmlDeviceRegisterEvents"};
  Call<EventSet, EventData*, unsigned> wait_for_event{library, "nvmlEventSetWait_v2"};

  Call<Handle, GpmSupport*> gpm_support{library, "nvmlGpmQueryDeviceSupport"};
  Call<GpmSample*> gpm_allocate{library, "nvmlGpmSampleAlloc"};
  Call<GpmSample> gpm_free{library, "nvmlGpmSampleFree"};
  Call<Handle, GpmSample> gpm_sample{library, "nvmlGpmSampleGet"};
  Call<Handle, unsigned, GpmSample> gpm_mig_sample{library, "nvmlGpmMigSampleGet"};
  Call<GpmQuery*> gpm_metrics{library, "nvmlGpmMetricsGet"};
};

inline constexpr const char* kLibrary = "libnvidia-ml.so.1";

// NVML is never shut down: that could hang, and another thread may still be inside it.
Result<Api> start();

std::string explain(int code);
Absent absence_for(int code);

}  // namespace warpglass::nvml
