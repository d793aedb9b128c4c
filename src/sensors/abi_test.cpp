// Holds our own declarations of NVIDIA's interfaces against NVIDIA's headers, where a toolkit has them.

#include <gtest/gtest.h>

#include "sensors/counters/cupti_abi.hpp"
#include "sensors/nvml/nvml_abi.hpp"

#if defined(WARPGLASS_TOOLKIT_CUPTI) && __has_include(<cupti_pmsampling.h>)
#define HAS_CUPTI_HEADERS
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#endif
#if __has_include(<nvml.h>)
#include <nvml.h>
#endif

namespace warpglass::test {
namespace {

struct Place {
  std::size_t start;
  std::size_t end;

  bool operator==(const Place&) const = default;
};

template <class Whole, class Member>
Place place_of(const Whole& whole, const Member& member) {
  const auto offset = [&](const void* address) -> std::size_t {
    return static_cast<const char*>(address) - reinterpret_cast<const char*>(&whole);
  };
  return {offset(&member), offset(&member + 1)};
}

#define EXPECT_SAME_MEMBER(our_name, their_name) \
  EXPECT_EQ(place_of(ours, ours.our_name), place_of(theirs, theirs.their_name))

TEST(Abi, OfCuptiIsAsInItsHeaders) {
#ifdef HAS_CUPTI_HEADERS
  {
    const cupti::Initialize ours;
    const CUpti_Profiler_Initialize_Params theirs{};
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pPriv).end);
  }
  {
    const cupti::ChipName ours;
    const CUpti_Device_GetChipName_Params theirs{};
    EXPECT_SAME_MEMBER(device, deviceIndex);
    EXPECT_SAME_MEMBER(name, pChipName);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pChipName).end);
  }
  {
    const cupti::Availability ours;
    const CUpti_PmSampling_GetCounterAvailability_Params theirs{};
    EXPECT_SAME_MEMBER(device, deviceIndex);
    EXPECT_SAME_MEMBER(size, counterAvailabilityImageSize);
    EXPECT_SAME_MEMBER(image, pCounterAvailabilityImage);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pCounterAvailabilityImage).end);
  }
  {
    const cupti::CreateHost ours;
    const CUpti_Profiler_Host_Initialize_Params theirs{};
    EXPECT_SAME_MEMBER(type, profilerType);
    EXPECT_SAME_MEMBER(chip, pChipName);
    EXPECT_SAME_MEMBER(availability, pCounterAvailabilityImage);
    EXPECT_SAME_MEMBER(host, pHostObject);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pHostObject).end);
  }
  {
    const cupti::DestroyHost ours;
    const CUpti_Profiler_Host_Deinitialize_Params theirs{};
    EXPECT_SAME_MEMBER(host, pHostObject);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pHostObject).end);
  }
  {
    const cupti::AddMetrics ours;
    const CUpti_Profiler_Host_ConfigAddMetrics_Params theirs{};
    EXPECT_SAME_MEMBER(host, pHostObject);
    EXPECT_SAME_MEMBER(names, ppMetricNames);
    EXPECT_SAME_MEMBER(count, numMetrics);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.numMetrics).end);
  }
  {
    const cupti::ConfigSize ours;
    const CUpti_Profiler_Host_GetConfigImageSize_Params theirs{};
    EXPECT_SAME_MEMBER(host, pHostObject);
    EXPECT_SAME_MEMBER(size, configImageSize);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.configImageSize).end);
  }
  {
    const cupti::GetConfig ours;
    const CUpti_Profiler_Host_GetConfigImage_Params theirs{};
    EXPECT_SAME_MEMBER(host, pHostObject);
    EXPECT_SAME_MEMBER(size, configImageSize);
    EXPECT_SAME_MEMBER(config, pConfigImage);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pConfigImage).end);
  }
  {
    const cupti::CountPasses ours;
    const CUpti_Profiler_Host_GetNumOfPasses_Params theirs{};
    EXPECT_SAME_MEMBER(size, configImageSize);
    EXPECT_SAME_MEMBER(config, pConfigImage);
    EXPECT_SAME_MEMBER(passes, numOfPasses);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.numOfPasses).end);
  }
  {
    const cupti::Evaluate ours;
    const CUpti_Profiler_Host_EvaluateToGpuValues_Params theirs{};
    EXPECT_SAME_MEMBER(host, pHostObject);
    EXPECT_SAME_MEMBER(image, pCounterDataImage);
    EXPECT_SAME_MEMBER(size, counterDataImageSize);
    EXPECT_SAME_MEMBER(sample, rangeIndex);
    EXPECT_SAME_MEMBER(names, ppMetricNames);
    EXPECT_SAME_MEMBER(count, numMetrics);
    EXPECT_SAME_MEMBER(values, pMetricValues);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pMetricValues).end);
  }
  {
    const cupti::Enable ours;
    const CUpti_PmSampling_Enable_Params theirs{};
    EXPECT_SAME_MEMBER(device, deviceIndex);
    EXPECT_SAME_MEMBER(session, pPmSamplingObject);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pPmSamplingObject).end);
  }
  {
    const cupti::Control ours;
    const CUpti_PmSampling_Start_Params theirs{};
    EXPECT_SAME_MEMBER(session, pPmSamplingObject);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pPmSamplingObject).end);
  }
  {
    const cupti::Control ours;
    const CUpti_PmSampling_Stop_Params theirs{};
    EXPECT_SAME_MEMBER(session, pPmSamplingObject);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pPmSamplingObject).end);
  }
  {
    const cupti::Control ours;
    const CUpti_PmSampling_Disable_Params theirs{};
    EXPECT_SAME_MEMBER(session, pPmSamplingObject);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pPmSamplingObject).end);
  }
  {
    const cupti::SetConfig ours;
    const CUpti_PmSampling_SetConfig_Params theirs{};
    EXPECT_SAME_MEMBER(session, pPmSamplingObject);
    EXPECT_SAME_MEMBER(size, configSize);
    EXPECT_SAME_MEMBER(config, pConfig);
    EXPECT_SAME_MEMBER(hardware_buffer_bytes, hardwareBufferSize);
    EXPECT_SAME_MEMBER(interval, samplingInterval);
    EXPECT_SAME_MEMBER(trigger, triggerMode);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.triggerMode).end);
  }
  {
    const cupti::ImageSize ours;
    const CUpti_PmSampling_GetCounterDataSize_Params theirs{};
    EXPECT_SAME_MEMBER(session, pPmSamplingObject);
    EXPECT_SAME_MEMBER(names, pMetricNames);
    EXPECT_SAME_MEMBER(count, numMetrics);
    EXPECT_SAME_MEMBER(most_samples, maxSamples);
    EXPECT_SAME_MEMBER(size, counterDataSize);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.counterDataSize).end);
  }
  {
    const cupti::ClearImage ours;
    const CUpti_PmSampling_CounterDataImage_Initialize_Params theirs{};
    EXPECT_SAME_MEMBER(session, pPmSamplingObject);
    EXPECT_SAME_MEMBER(size, counterDataSize);
    EXPECT_SAME_MEMBER(image, pCounterData);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.pCounterData).end);
  }
  {
    const cupti::Decode ours;
    const CUpti_PmSampling_DecodeData_Params theirs{};
    EXPECT_SAME_MEMBER(session, pPmSamplingObject);
    EXPECT_SAME_MEMBER(image, pCounterDataImage);
    EXPECT_SAME_MEMBER(size, counterDataImageSize);
    EXPECT_SAME_MEMBER(stop, decodeStopReason);
    EXPECT_SAME_MEMBER(overflow, overflow);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.overflow).end);
  }
  {
    const cupti::CountSamples ours;
    const CUpti_PmSampling_GetCounterDataInfo_Params theirs{};
    EXPECT_SAME_MEMBER(image, pCounterDataImage);
    EXPECT_SAME_MEMBER(size, counterDataImageSize);
    EXPECT_SAME_MEMBER(total, numTotalSamples);
    EXPECT_SAME_MEMBER(populated, numPopulatedSamples);
    EXPECT_SAME_MEMBER(completed, numCompletedSamples);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.numCompletedSamples).end);
  }
  {
    const cupti::SampleTimes ours;
    const CUpti_PmSampling_CounterData_GetSampleInfo_Params theirs{};
    EXPECT_SAME_MEMBER(session, pPmSamplingObject);
    EXPECT_SAME_MEMBER(image, pCounterDataImage);
    EXPECT_SAME_MEMBER(size, counterDataImageSize);
    EXPECT_SAME_MEMBER(sample, sampleIndex);
    EXPECT_SAME_MEMBER(start_ns, startTimestamp);
    EXPECT_SAME_MEMBER(end_ns, endTimestamp);
    EXPECT_EQ(ours.header.size, place_of(theirs, theirs.endTimestamp).end);
  }
  EXPECT_EQ(cupti::kNotImplemented, CUPTI_ERROR_API_NOT_IMPLEMENTED);
  EXPECT_EQ(cupti::kHardwareBusy, CUPTI_ERROR_HARDWARE_BUSY);
  EXPECT_EQ(cupti::kNotSupported, CUPTI_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(cupti::kVirtualDevice, CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED);
  EXPECT_EQ(cupti::kNoPrivileges, CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
  EXPECT_EQ(cupti::kNoPrivilegesOnVirtualDevice, CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES);
  EXPECT_EQ(cupti::kConfidentialComputing, CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED);
  EXPECT_EQ(cupti::kUnknown, CUPTI_ERROR_UNKNOWN);
  EXPECT_EQ(static_cast<int>(cupti::ProfilerType::pm_sampling), CUPTI_PROFILER_TYPE_PM_SAMPLING);
  EXPECT_EQ(static_cast<int>(cupti::Trigger::clock_cycles), CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL);
  EXPECT_EQ(static_cast<int>(cupti::Trigger::nanoseconds), CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);
  EXPECT_EQ(static_cast<int>(cupti::DecodeStop::image_full), CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL);
#else
  GTEST_SKIP() << "there is no CUDA toolkit of 12.6 or later to compare with";
#endif
}

TEST(Abi, OfNvmlIsAsInItsHeader) {
#ifdef NVML_FI_DEV_POWER_INSTANT
  {
    const nvml::Utilization ours;
    const nvmlUtilization_t theirs{};
    EXPECT_SAME_MEMBER(gpu, gpu);
    EXPECT_SAME_MEMBER(memory, memory);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::Memory ours;
    const nvmlMemory_v2_t theirs{};
    EXPECT_SAME_MEMBER(version, version);
    EXPECT_SAME_MEMBER(total, total);
    EXPECT_SAME_MEMBER(used, used);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::FieldValue ours;
    const nvmlFieldValue_t theirs{};
    EXPECT_SAME_MEMBER(field, fieldId);
    EXPECT_SAME_MEMBER(type, valueType);
    EXPECT_SAME_MEMBER(code, nvmlReturn);
    EXPECT_SAME_MEMBER(bits, value);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::GpmSupport ours;
    const nvmlGpmSupport_t theirs{};
    EXPECT_SAME_MEMBER(version, version);
    EXPECT_SAME_MEMBER(is_supported, isSupportedDevice);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::GpmMetric ours;
    const nvmlGpmMetric_t theirs{};
    EXPECT_SAME_MEMBER(id, metricId);
    EXPECT_SAME_MEMBER(code, nvmlReturn);
    EXPECT_SAME_MEMBER(value, value);
    EXPECT_SAME_MEMBER(names, metricInfo);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::GpmQuery ours;
    const nvmlGpmMetricsGet_t theirs{};
    EXPECT_SAME_MEMBER(version, version);
    EXPECT_SAME_MEMBER(count, numMetrics);
    EXPECT_SAME_MEMBER(earlier, sample1);
    EXPECT_SAME_MEMBER(later, sample2);
    EXPECT_SAME_MEMBER(metrics[0], metrics[0]);
  }
  {
    const nvml::OldMemory ours;
    const nvmlMemory_t theirs{};
    EXPECT_SAME_MEMBER(total, total);
    EXPECT_SAME_MEMBER(used, used);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::PciInfo ours;
    const nvmlPciInfo_t theirs{};
    EXPECT_SAME_MEMBER(domain, domain);
    EXPECT_SAME_MEMBER(bus, bus);
    EXPECT_SAME_MEMBER(device, device);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::MarginTemperature ours;
    const nvmlMarginTemperature_t theirs{};
    EXPECT_SAME_MEMBER(degrees, marginTemperature);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::SramStatus ours;
    const nvmlEccSramErrorStatus_t theirs{};
    EXPECT_SAME_MEMBER(is_past_threshold, bThresholdExceeded);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::ProcessRecord ours;
    const nvmlProcessInfo_t theirs{};
    EXPECT_SAME_MEMBER(pid, pid);
    EXPECT_SAME_MEMBER(memory_bytes, usedGpuMemory);
  }
  {
    const nvml::ProcessSample ours;
    const nvmlProcessUtilizationSample_t theirs{};
    EXPECT_SAME_MEMBER(timestamp_us, timeStamp);
    EXPECT_SAME_MEMBER(sm_pct, smUtil);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  {
    const nvml::EventData ours;
    const nvmlEventData_t theirs{};
    EXPECT_SAME_MEMBER(type, eventType);
    EXPECT_SAME_MEMBER(xid, eventData);
    EXPECT_SAME_MEMBER(mig_instance, gpuInstanceId);
    EXPECT_EQ(sizeof ours, sizeof theirs);
  }
  EXPECT_EQ(nvml::Memory{}.version, nvmlMemory_v2);
  EXPECT_EQ(nvml::MarginTemperature{}.version, nvmlMarginTemperature_v1);
  EXPECT_EQ(nvml::SramStatus{}.version, nvmlEccSramErrorStatus_v1);
  EXPECT_EQ(nvml::kXidEvent, nvmlEventTypeXidCriticalError);
  EXPECT_EQ(nvml::kSlowdownThreshold, NVML_TEMPERATURE_THRESHOLD_SLOWDOWN);
  EXPECT_EQ(static_cast<int>(nvml::ValueType::unsigned_short), NVML_VALUE_TYPE_UNSIGNED_SHORT);
  using enum nvml::Field;
  const auto fields = std::to_array<std::pair<nvml::Field, int>>({
      {ecc_corrected, NVML_FI_DEV_ECC_SBE_VOL_TOTAL},
      {ecc_uncorrected, NVML_FI_DEV_ECC_DBE_VOL_TOTAL},
      {pages_retired_corrected, NVML_FI_DEV_RETIRED_SBE},
      {pages_retired_uncorrected, NVML_FI_DEV_RETIRED_DBE},
      {retirement_pending, NVML_FI_DEV_RETIRED_PENDING},
      {nvlink_crc_errors, NVML_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL},
      {power_cap_ns, NVML_FI_DEV_PERF_POLICY_POWER},
      {thermal_cap_ns, NVML_FI_DEV_PERF_POLICY_THERMAL},
      {memory_temperature, NVML_FI_DEV_MEMORY_TEMP},
      {nvlink_count, NVML_FI_DEV_NVLINK_LINK_COUNT},
      {pcie_replays, NVML_FI_DEV_PCIE_REPLAY_COUNTER},
      {nvlink_sent_kib, NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX},
      {nvlink_received_kib, NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX},
      {remapped_corrected, NVML_FI_DEV_REMAPPED_COR},
      {remapped_uncorrected, NVML_FI_DEV_REMAPPED_UNC},
      {remap_pending, NVML_FI_DEV_REMAPPED_PENDING},
      {remap_failed, NVML_FI_DEV_REMAPPED_FAILURE},
      {nvlink_crc_errors_of_link, NVML_FI_DEV_NVLINK_ERROR_DL_CRC},
      {instant_power_mw, NVML_FI_DEV_POWER_INSTANT},
      {slowdown_margin, NVML_FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT},
      {pcie_sent_bytes, NVML_FI_DEV_PCIE_COUNT_TX_BYTES},
      {pcie_received_bytes, NVML_FI_DEV_PCIE_COUNT_RX_BYTES},
      {recovery_action, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION},
  });
  for (const auto& [ours, theirs] : fields) EXPECT_EQ(static_cast<int>(ours), theirs);
  EXPECT_EQ(static_cast<int>(nvml::GpmMetricId::pcie_sent), NVML_GPM_METRIC_PCIE_TX_PER_SEC);
  EXPECT_EQ(nvml::GpmSupport{}.version, NVML_GPM_SUPPORT_VERSION);
  EXPECT_EQ(nvml::GpmQuery{}.version, NVML_GPM_METRICS_GET_VERSION);
  EXPECT_EQ(nvml::kNotSupported, NVML_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(nvml::kNoPermission, NVML_ERROR_NO_PERMISSION);
  EXPECT_EQ(nvml::kNotFound, NVML_ERROR_NOT_FOUND);
  EXPECT_EQ(nvml::kFunctionNotFound, NVML_ERROR_FUNCTION_NOT_FOUND);
  EXPECT_EQ(nvml::kGpuIsLost, NVML_ERROR_GPU_IS_LOST);
  EXPECT_EQ(nvml::kTextBytes, NVML_DEVICE_UUID_V2_BUFFER_SIZE);
  EXPECT_EQ(nvml::kSmClock, NVML_CLOCK_SM);
  EXPECT_EQ(nvml::kMemoryClock, NVML_CLOCK_MEM);
  EXPECT_EQ(nvml::kDieTemperature, NVML_TEMPERATURE_GPU);
  EXPECT_EQ(static_cast<int>(nvml::GpmMetricId::graphics), NVML_GPM_METRIC_GRAPHICS_UTIL);
  EXPECT_EQ(static_cast<int>(nvml::GpmMetricId::sm), NVML_GPM_METRIC_SM_UTIL);
  EXPECT_EQ(static_cast<int>(nvml::GpmMetricId::occupancy), NVML_GPM_METRIC_SM_OCCUPANCY);
  EXPECT_EQ(static_cast<int>(nvml::GpmMetricId::tensor), NVML_GPM_METRIC_ANY_TENSOR_UTIL);
  EXPECT_EQ(static_cast<int>(nvml::GpmMetricId::dram), NVML_GPM_METRIC_DRAM_BW_UTIL);
  EXPECT_EQ(static_cast<int>(nvml::GpmMetricId::fp64), NVML_GPM_METRIC_FP64_UTIL);
  EXPECT_EQ(static_cast<int>(nvml::GpmMetricId::fp32), NVML_GPM_METRIC_FP32_UTIL);
#else
  GTEST_SKIP() << "there is no nvml.h to compare with";
#endif
}

}  // namespace
}  // namespace warpglass::test
