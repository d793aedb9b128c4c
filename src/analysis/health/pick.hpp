#pragma once

#include <functional>

#include "analysis/health/health.hpp"

namespace warpglass {

struct PickCriteria {
  std::size_t count = 1;
  std::optional<Vendor> vendor;  // NVIDIA unless given, or else AMD
  std::int64_t least_free_bytes = 0;
  std::optional<std::string> allowed;  // the value of CUDA_VISIBLE_DEVICES
  // Gives the UUIDs of the GPUs that CUDA shows. It is called only where the numbers in `allowed` may not be NVML's.
  std::function<Result<std::vector<std::string>>()> ask_cuda;

  // As this process's CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER say.
  static PickCriteria from_environment(std::size_t count, Result<std::vector<std::string>> (&ask_cuda)());
};

struct PickedDevice {
  std::size_t place = 0;  // among the machine's
  std::string name;       // for CUDA_VISIBLE_DEVICES
};

// The healthiest, least loaded GPUs, the best first. When too few fit, it says why each of the others does not.
Result<std::vector<PickedDevice>> pick_devices(const MachineSnapshot& machine, const std::vector<DeviceHealth>& health,
                                               const PickCriteria& criteria);

std::string visible_devices_of(const std::vector<PickedDevice>& picked);

// Whether a UUID of NVML's, which may be a MIG instance's, is one that CUDA gave.
bool is_cuda_uuid_of(std::string_view uuid, std::string_view cuda_uuid);

}  // namespace warpglass
