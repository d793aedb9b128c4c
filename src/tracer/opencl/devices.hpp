#pragma once

#include <string>

#include "base/device_limits.hpp"
#include "tracer/opencl/next.hpp"

namespace warpglass::tracer {

struct OpenClDevice {
  std::string uuid;  // the same in every process, and as NVML gives it for an NVIDIA card
  std::string name;
  DeviceLimits limits;
};

OpenClDevice describe_device(cl_device_id device);
// A buffer belongs to its whole context; it is counted against the first device.
cl_device_id first_device_of(cl_context context);

template <class Query, class Object>
std::string query_text(Query* get_info, Object object, cl_uint property) {
  std::size_t size = 0;
  if (get_info(object, property, 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  if (get_info(object, property, size, text.data(), nullptr) != CL_SUCCESS) return "";
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

}  // namespace warpglass::tracer
