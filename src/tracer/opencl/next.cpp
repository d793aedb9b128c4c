#include "tracer/opencl/next.hpp"

#include <dlfcn.h>

#include <atomic>

#include "base/shared_library.hpp"

namespace warpglass::tracer {
namespace {

std::atomic<const cl_icd_dispatch*> next_layer = nullptr;

// A loader that came in with a Python module is out of RTLD_NEXT's sight.
void* find_in_loader(const char* name) {
  if (void* function = dlsym(RTLD_NEXT, name)) return function;
  const auto loader = SharedLibrary::open(loaded_library("libOpenCL").value_or("libOpenCL.so.1"));
  return loader ? loader->find(name) : nullptr;
}

cl_icd_dispatch loader_functions() {
  cl_icd_dispatch table{};
#define WARPGLASS_FIND(name) table.name = reinterpret_cast<decltype(table.name)>(find_in_loader(#name));
  WARPGLASS_OPENCL_HOOKS(WARPGLASS_FIND)
  WARPGLASS_FIND(clGetContextInfo)
  WARPGLASS_FIND(clGetDeviceIDs)
  WARPGLASS_FIND(clGetDeviceInfo)
  WARPGLASS_FIND(clGetEventInfo)
  WARPGLASS_FIND(clGetImageInfo)
  WARPGLASS_FIND(clGetKernelInfo)
  WARPGLASS_FIND(clGetKernelWorkGroupInfo)
  WARPGLASS_FIND(clGetMemObjectInfo)
  WARPGLASS_FIND(clReleaseEvent)
  WARPGLASS_FIND(clRetainEvent)
  WARPGLASS_FIND(clSetMemObjectDestructorCallback)
#undef WARPGLASS_FIND
  return table;
}

}  // namespace

const cl_icd_dispatch& next() {
  if (const cl_icd_dispatch* layer = next_layer.load(std::memory_order_acquire)) return *layer;
  static const cl_icd_dispatch loader = loader_functions();
  return loader;
}

void set_next_layer(const cl_icd_dispatch& dispatch) { next_layer = &dispatch; }

bool is_layer() { return next_layer != nullptr; }

}  // namespace warpglass::tracer
