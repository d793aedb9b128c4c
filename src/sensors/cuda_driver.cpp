#include "sensors/cuda_driver.hpp"

#include <fmt/format.h>

#include <array>

#include "base/uuid.hpp"
#include "sensors/driver_call.hpp"

namespace warpglass {
namespace {

using UuidBytes = std::array<std::uint8_t, 16>;

constexpr int kNotFound = 500;

struct Cuda {
  template <class... Arguments>
  using Call = DriverCall<kNotFound, Arguments...>;

  SharedLibrary library;
  Call<unsigned> init{library, "cuInit"};
  Call<int*> version{library, "cuDriverGetVersion"};
  Call<int*> device_count{library, "cuDeviceGetCount"};
  Call<int*, int> device_at{library, "cuDeviceGet"};
  Call<UuidBytes*, int> uuid{library, "cuDeviceGetUuid_v2"};
};

// Empty for a device that does not answer.
std::string uuid_at(const Cuda& cuda, int ordinal) {
  int device = 0;
  UuidBytes bytes{};
  if (cuda.device_at(&device, ordinal) != 0 || cuda.uuid(&bytes, device) != 0) return "";
  return "GPU-" + format_uuid(bytes);
}

}  // namespace

Result<CudaDriver> start_cuda_driver() {
  const auto library = SharedLibrary::open("libcuda.so.1");
  if (!library) {
    return Error{"the CUDA driver cannot be loaded: " + library.error().message,
                 "in a container, add compute to NVIDIA_DRIVER_CAPABILITIES"};
  }
  const Cuda cuda{*library};
  CudaDriver driver;
  int count = 0;
  int code = cuda.init(0);
  if (code == 0) code = cuda.version(&driver.version);
  if (code == 0) code = cuda.device_count(&count);
  if (code != 0) return Error{fmt::format("the CUDA driver did not start (CUDA error {})", code)};
  for (int ordinal = 0; ordinal < count; ++ordinal) driver.uuids.push_back(uuid_at(cuda, ordinal));
  return driver;
}

}  // namespace warpglass
