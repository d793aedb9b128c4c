#include "tracer/opencl/devices.hpp"

#include <algorithm>
#include <array>

#include "base/opencl_identity.hpp"

namespace warpglass::tracer {
namespace {

std::ptrdiff_t place_in_platform(cl_device_id device) {
  auto* const platform = query<cl_platform_id>(next().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  std::array<cl_device_id, 256> devices{};
  next().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  return std::find(devices.begin(), devices.end(), device) - devices.begin();
}

}  // namespace

OpenClDevice describe_device(cl_device_id device) {
  auto* const get_info = next().clGetDeviceInfo;
  const auto ask = [&](cl_device_info what, std::size_t size, void* into) {
    return get_info(device, what, size, into, nullptr) == CL_SUCCESS;
  };
  const OpenClIdentity identity = identify_opencl_device(ask, place_in_platform(device));
  OpenClDevice described{.uuid = identity.uuid, .name = identity.name};
  described.limits.memory_bytes = query<std::int64_t>(get_info, device, CL_DEVICE_GLOBAL_MEM_SIZE);
  described.limits.sm_count = query<cl_uint>(get_info, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  return described;
}

cl_device_id first_device_of(cl_context context) {
  return query<std::array<cl_device_id, 256>>(next().clGetContextInfo, context, CL_CONTEXT_DEVICES).front();
}

}  // namespace warpglass::tracer
