#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "base/opencl_identity.hpp"
#include "base/shared_library.hpp"

namespace warpglass {

// The part of OpenCL 1.2 that the probe and the sensors use.
struct OpenClApi {
  SharedLibrary library;
  bool is_whole = true;

  template <class Function>
  Function* bound(const char* name) {
    Function* function = nullptr;
    is_whole &= library.bind(name, function);
    return function;
  }

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name that is declared.
#define FUNCTION(name) decltype(&::name) name = bound<decltype(::name)>(#name)
  FUNCTION(clGetPlatformIDs);
  FUNCTION(clGetDeviceIDs);
  FUNCTION(clGetDeviceInfo);
  FUNCTION(clCreateContext);
  FUNCTION(clReleaseContext);
  FUNCTION(clCreateCommandQueue);
  FUNCTION(clReleaseCommandQueue);
  FUNCTION(clCreateBuffer);
  FUNCTION(clReleaseMemObject);
  FUNCTION(clCreateProgramWithSource);
  FUNCTION(clBuildProgram);
  FUNCTION(clReleaseProgram);
  FUNCTION(clCreateKernel);
  FUNCTION(clReleaseKernel);
  FUNCTION(clSetKernelArg);
  FUNCTION(clEnqueueNDRangeKernel);
  FUNCTION(clEnqueueFillBuffer);
  FUNCTION(clEnqueueCopyBuffer);
  FUNCTION(clEnqueueReadBuffer);
  FUNCTION(clEnqueueWriteBuffer);
  FUNCTION(clEnqueueMapBuffer);
  FUNCTION(clEnqueueUnmapMemObject);
  FUNCTION(clFinish);
#undef FUNCTION

  // Zero when the device does not say.
  template <class T>
  T info(cl_device_id device, cl_device_info what) const {
    T value{};
    return clGetDeviceInfo(device, what, sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
  }
};

Result<OpenClApi> load_opencl();

struct ListedOpenClDevice {
  cl_device_id handle = nullptr;
  OpenClIdentity identity;
};
// Loads every installed driver.
std::vector<ListedOpenClDevice> list_opencl_devices(const OpenClApi& cl);

}  // namespace warpglass
