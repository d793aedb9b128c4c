#pragma once

#include <array>
#include <string_view>

#include "base/device_limits.hpp"

namespace warpglass::formats {

struct DeviceProperty {
  std::string_view key;
  std::int64_t DeviceLimits::*limit;
  bool is_rocm_spelling = false;
};

// The keys of PyTorch's `deviceProperties`.
inline constexpr auto kDeviceProperties = std::to_array<DeviceProperty>({
    {"totalGlobalMem", &DeviceLimits::memory_bytes},
    {"computeMajor", &DeviceLimits::compute_major},
    {"computeMinor", &DeviceLimits::compute_minor},
    {"maxThreadsPerMultiprocessor", &DeviceLimits::threads_per_sm},
    {"regsPerMultiprocessor", &DeviceLimits::registers_per_sm},
    {"warpSize", &DeviceLimits::warp_size},
    {"sharedMemPerMultiprocessor", &DeviceLimits::shared_bytes_per_sm},
    {"maxSharedMemoryPerMultiProcessor", &DeviceLimits::shared_bytes_per_sm, true},
    {"numSms", &DeviceLimits::sm_count},
});

}  // namespace warpglass::formats
