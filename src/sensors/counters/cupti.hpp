#pragma once

#include <array>

#include "sensors/counters/cupti_abi.hpp"
#include "sensors/driver_call.hpp"

namespace warpglass::cupti {

// What the code means to the user, with the fix where there is one.
Error explain(const char* call, int code);

template <class Parameters>
class Call {
 public:
  Call(const SharedLibrary& library, const char* name) : call_(library, name) {}

  Status operator()(Parameters& parameters) const {
    // A CUPTI that has added members writes their defaults past the size that it is given: 13.2 does, to CreateHost.
    struct {
      Parameters known;
      std::array<std::uint64_t, 8> added{};
    } padded{parameters};
    if (const int code = call_(&padded.known)) return explain(call_.name(), code);
    parameters = padded.known;
    return {};
  }
  Status operator()(Parameters&& parameters) const { return (*this)(parameters); }
  bool exists() const { return call_.exists(); }

 private:
  DriverCall<kNotImplemented, Parameters*> call_;
};

struct Api {
  SharedLibrary library;

  // These need no GPU.
  Call<CreateHost> create_host{library, "cuptiProfilerHostInitialize"};
  Call<DestroyHost> destroy_host{library, "cuptiProfilerHostDeinitialize"};
  Call<AddMetrics> add_metrics{library, "cuptiProfilerHostConfigAddMetrics"};
  Call<ConfigSize> config_size{library, "cuptiProfilerHostGetConfigImageSize"};
  Call<GetConfig> get_config{library, "cuptiProfilerHostGetConfigImage"};
  Call<CountPasses> count_passes{library, "cuptiProfilerHostGetNumOfPasses"};
  Call<Evaluate> evaluate{library, "cuptiProfilerHostEvaluateToGpuValues"};

  Call<Initialize> initialize{library, "cuptiProfilerInitialize"};
  Call<ChipName> chip_name{library, "cuptiDeviceGetChipName"};
  Call<Availability> availability{library, "cuptiPmSamplingGetCounterAvailability"};
  Call<Enable> enable{library, "cuptiPmSamplingEnable"};
  Call<SetConfig> set_config{library, "cuptiPmSamplingSetConfig"};
  Call<ImageSize> image_size{library, "cuptiPmSamplingGetCounterDataSize"};
  Call<ClearImage> clear_image{library, "cuptiPmSamplingCounterDataImageInitialize"};
  Call<Control> start{library, "cuptiPmSamplingStart"};
  Call<Decode> decode{library, "cuptiPmSamplingDecodeData"};
  Call<CountSamples> count_samples{library, "cuptiPmSamplingGetCounterDataInfo"};
  Call<SampleTimes> sample_times{library, "cuptiPmSamplingCounterDataGetSampleInfo"};
  Call<Control> stop{library, "cuptiPmSamplingStop"};
  Call<Control> disable{library, "cuptiPmSamplingDisable"};
};

// Finds a CUPTI that can sample. The CUDA driver must have been started.
Result<Api> load(int driver_version, const std::string& preferred_path);

}  // namespace warpglass::cupti
