#pragma once

// The hooks are defined under OpenCL's own names and exported, so that the library also works when preloaded.
#pragma GCC visibility push(default)
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>
#pragma GCC visibility pop

// clang-format off
#define WARPGLASS_OPENCL_HOOKS(X)                                                                                      \
  X(clCreateCommandQueue) X(clCreateCommandQueueWithProperties) X(clGetCommandQueueInfo) X(clGetEventProfilingInfo)    \
  X(clCreateBuffer) X(clCreateBufferWithProperties) X(clCreateImage) X(clSVMAlloc) X(clSVMFree)                        \
  X(clBuildProgram) X(clCompileProgram) X(clLinkProgram) X(clFinish) X(clWaitForEvents)                                \
  X(clEnqueueNDRangeKernel) X(clEnqueueTask) X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer)     \
  X(clEnqueueReadBufferRect) X(clEnqueueWriteBufferRect) X(clEnqueueCopyBufferRect) X(clEnqueueFillBuffer)             \
  X(clEnqueueReadImage) X(clEnqueueWriteImage) X(clEnqueueCopyImage) X(clEnqueueFillImage)                             \
  X(clEnqueueCopyImageToBuffer) X(clEnqueueCopyBufferToImage) X(clEnqueueMapBuffer) X(clEnqueueMapImage)               \
  X(clEnqueueUnmapMemObject) X(clEnqueueSVMMemcpy) X(clEnqueueSVMMemFill)
// clang-format on

namespace warpglass::tracer {

// What lies below us: the next layer, or, when we are preloaded, the loader that the program uses.
const cl_icd_dispatch& next();
void set_next_layer(const cl_icd_dispatch& dispatch);
bool is_layer();

// A property of fixed size, or its zero value when the query fails.
template <class Value, class Query, class... Arguments>
Value query(Query* get_info, Arguments... arguments) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers, and it is their size that OpenCL wants.
  return get_info(arguments..., sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

}  // namespace warpglass::tracer
