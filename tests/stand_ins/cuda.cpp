// Stands in for libcuda.so.1.

#include <array>
#include <atomic>
#include <cstdint>

#include "base/files.hpp"
#include "base/shared_library.hpp"
#include "stand_ins/machine.hpp"

namespace warpglass::stand_in {

constexpr int kDriverNotStarted = 3;
constexpr int kNoDevice = 100;
constexpr int kInvalidDevice = 101;

std::atomic<bool> has_driver_started = false;

STAND_IN_EXPORT int cuInit(unsigned /*flags*/) {
  if (const auto path = environment_variable("CUDA_INJECTION64_PATH"); !has_driver_started.exchange(true) && path) {
    const auto library = SharedLibrary::open(*path);
    int (*initialize)() = nullptr;
    if (library && library->bind("InitializeInjection", initialize)) initialize();
  }
  return cuda_gpus().empty() ? kNoDevice : fault(__func__);
}

STAND_IN_EXPORT int cuDriverGetVersion(int* version) {
  *version = 13000;
  return fault(__func__);
}

STAND_IN_EXPORT int cuDeviceGetCount(int* count) {
  if (!has_driver_started) return kDriverNotStarted;
  *count = static_cast<int>(cuda_gpus().size());
  return fault(__func__);
}

STAND_IN_EXPORT int cuDeviceGet(int* device, int ordinal) {
  if (static_cast<std::size_t>(ordinal) >= cuda_gpus().size()) return kInvalidDevice;
  *device = ordinal;
  return fault(__func__, cuda_gpus()[ordinal]);
}

STAND_IN_EXPORT int cuDeviceGetUuid_v2(std::array<std::uint8_t, 16>* uuid, int device) {
  if (static_cast<std::size_t>(device) >= cuda_gpus().size()) return kInvalidDevice;
  *uuid = {};
  uuid->back() = static_cast<std::uint8_t>(cuda_gpus()[device]);
  return fault(__func__, cuda_gpus()[device]);
}

}  // namespace warpglass::stand_in
