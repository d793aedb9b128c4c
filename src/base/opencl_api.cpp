#include "base/opencl_api.hpp"

#include <algorithm>

namespace warpglass {
namespace {

// Calls list(arguments..., room, items, &count). What fails has no items.
template <class Item, class List, class... Arguments>
std::vector<Item> listed(List list, Arguments... arguments) {
  constexpr cl_uint kRoom = 256;
  std::vector<Item> items(kRoom);
  cl_uint count = 0;
  items.resize(list(arguments..., kRoom, items.data(), &count) == CL_SUCCESS ? std::min(count, kRoom) : 0);
  return items;
}

}  // namespace

Result<OpenClApi> load_opencl() {
  const auto library = SharedLibrary::open("libOpenCL.so.1");
  if (!library) return Error{"the loader (libOpenCL.so.1) cannot be loaded"};
  const OpenClApi cl{*library};
  if (!cl.is_whole) return Error{"the loader is older than OpenCL 1.2"};
  return cl;
}

std::vector<ListedOpenClDevice> list_opencl_devices(const OpenClApi& cl) {
  std::vector<ListedOpenClDevice> found;
  for (cl_platform_id platform : listed<cl_platform_id>(cl.clGetPlatformIDs)) {
    std::size_t place = 0;
    for (cl_device_id device : listed<cl_device_id>(cl.clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      const auto query = [&](cl_device_info what, std::size_t size, void* into) {
        return cl.clGetDeviceInfo(device, what, size, into, nullptr) == CL_SUCCESS;
      };
      found.push_back({device, identify_opencl_device(query, place++)});
    }
  }
  return found;
}

}  // namespace warpglass
