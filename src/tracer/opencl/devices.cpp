#include "tracer/opencl/devices.hpp"

#include <algorithm>

#include "base/uuid.hpp"

namespace warpglass::tracer {
namespace {

constexpr cl_uint kNvidiaVendor = 0x10DE;

std::ptrdiff_t place_in_platform(cl_device_id device) {
  auto* const platform = query<cl_platform_id>(next().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  std::array<cl_device_id, 256> devices{};
  next().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  return std::find(devices.begin(), devices.end(), device) - devices.begin();
}

}  // namespace

OpenClDevice describe_device(cl_device_id device) {
  auto* const get_info = next().clGetDeviceInfo;
  OpenClDevice described{.name = query_text(get_info, device, CL_DEVICE_NAME)};
  described.limits.memory_bytes = query<std::int64_t>(get_info, device, CL_DEVICE_GLOBAL_MEM_SIZE);
  described.limits.sm_count = query<cl_uint>(get_info, device, CL_DEVICE_MAX_COMPUTE_UNITS);

  using Uuid = std::array<std::uint8_t, CL_UUID_SIZE_KHR>;
  if (const auto uuid = query<Uuid>(get_info, device, CL_DEVICE_UUID_KHR); uuid != Uuid{}) {
    const bool is_nvidia = query<cl_uint>(get_info, device, CL_DEVICE_VENDOR_ID) == kNvidiaVendor;
    described.uuid = (is_nvidia ? "GPU-" : "OpenCL-") + format_uuid(uuid);
  } else {
    described.uuid = "OpenCL-" + std::to_string(place_in_platform(device)) + "-" + described.name;
  }
  return described;
}

cl_device_id first_device_of(cl_context context) {
  return query<std::array<cl_device_id, 256>>(next().clGetContextInfo, context, CL_CONTEXT_DEVICES).front();
}

}  // namespace warpglass::tracer
