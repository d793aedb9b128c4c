// An OpenCL driver that lists two devices and runs nothing.

#define CL_TARGET_OPENCL_VERSION 300
#pragma GCC visibility push(default)
#include <CL/cl_icd.h>
#pragma GCC visibility pop

#include <array>
#include <cstring>

#include "stand_ins/machine.hpp"

namespace warpglass::stand_in {
namespace {

// The loader finds the functions through the first member of each handle.
struct Object {
  const cl_icd_dispatch* dispatch;
  bool is_card;
};

cl_int give(const void* value, std::size_t bytes, std::size_t room, void* out, std::size_t* size) {
  if (size) *size = bytes;
  if (out && room < bytes) return CL_INVALID_VALUE;
  if (out) std::memcpy(out, value, bytes);
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id, cl_platform_info what, std::size_t room, void* out, std::size_t* size) {
  const char* text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "stand-in";
  return give(text, std::strlen(text) + 1, room, out, size);
}

cl_int device_info(cl_device_id device, cl_device_info what, std::size_t room, void* out, std::size_t* size) {
  const bool is_card = reinterpret_cast<Object*>(device)->is_card;
  const auto answer = [&](const auto& value) { return give(&value, sizeof value, room, out, size); };
  if (what == CL_DEVICE_NAME) return is_card ? answer("gfx1201") : answer("Tensor Board");
  if (what == CL_DEVICE_TYPE)
    return answer(static_cast<cl_device_type>(is_card ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ACCELERATOR));
  if (what == CL_DEVICE_GLOBAL_MEM_SIZE) return answer(cl_ulong{1} << 30);
  if (what == CL_DEVICE_VENDOR_ID && is_card) return answer(cl_uint{0x1002});
  if (what == CL_DEVICE_PCI_BUS_INFO_KHR && is_card) return answer(cl_device_pci_bus_info_khr{0, 3, 0, 0});
  return CL_INVALID_VALUE;
}

cl_int device_ids(cl_platform_id, cl_device_type, cl_uint room, cl_device_id* out, cl_uint* count);

const cl_icd_dispatch kDispatch{
    .clGetPlatformInfo = platform_info, .clGetDeviceIDs = device_ids, .clGetDeviceInfo = device_info};
Object platform{&kDispatch, false};
std::array<Object, 2> devices{{{&kDispatch, true}, {&kDispatch, false}}};

cl_int device_ids(cl_platform_id, cl_device_type, cl_uint room, cl_device_id* out, cl_uint* count) {
  if (count) *count = devices.size();
  for (std::size_t at = 0; at < room && at < devices.size(); ++at)
    out[at] = reinterpret_cast<cl_device_id>(&devices[at]);
  return CL_SUCCESS;
}

cl_int platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
  if (count) *count = 1;
  if (room > 0) *out = reinterpret_cast<cl_platform_id>(&platform);
  return CL_SUCCESS;
}

}  // namespace

STAND_IN_EXPORT void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(platform_ids);
  return std::strcmp(name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(platform_info) : nullptr;
}

}  // namespace warpglass::stand_in
