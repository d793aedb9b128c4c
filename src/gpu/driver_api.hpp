#pragma once

// The part of CUDA's driver API that we use, declared here so that it builds without a toolkit.

#include <fmt/core.h>

#include <array>
#include <cstdint>

#include "base/shared_library.hpp"

namespace warpglass::gpu {

enum class CudaAttribute : int { sm_count = 16, l2_bytes = 38, major = 75, minor = 76, most_shared_bytes = 97 };
enum class CudaFunctionAttribute : int { static_shared = 1, most_shared = 8 };
enum class CudaJitOption : int { error_log = 5, error_log_bytes = 6 };
inline constexpr unsigned kNonBlockingStream = 1;

template <class... Arguments>
class CudaCall {
 public:
  CudaCall(const SharedLibrary& library, const char* name) : library_(library), name_(name) {
    library.bind(name, function_);
  }

  Status operator()(Arguments... arguments) const {
    if (function_ == nullptr) return Error{fmt::format("the CUDA driver has no {}", name_), "update the driver"};
    const int code = function_(arguments...);
    if (code == 0) return {};
    int (*describe)(int, const char**) = nullptr;
    const char* meaning = nullptr;
    if (library_.bind("cuGetErrorString", describe)) describe(code, &meaning);
    return Error{fmt::format("{} failed: {} (CUDA error {})", name_, meaning == nullptr ? "unknown" : meaning, code)};
  }

 private:
  SharedLibrary library_;
  const char* name_;
  int (*function_)(Arguments...) = nullptr;
};

struct CudaApi {
  using Handle = void*;
  using Memory = void*;  // a CUdeviceptr, which is as wide

  SharedLibrary library;
  CudaCall<unsigned> init{library, "cuInit"};
  CudaCall<int*> device_count{library, "cuDeviceGetCount"};
  CudaCall<int*, int> device_at{library, "cuDeviceGet"};
  CudaCall<char*, int, int> name{library, "cuDeviceGetName"};
  CudaCall<std::array<std::uint8_t, 16>*, int> uuid{library, "cuDeviceGetUuid_v2"};
  CudaCall<int*, CudaAttribute, int> attribute{library, "cuDeviceGetAttribute"};
  CudaCall<Handle*, int> retain_context{library, "cuDevicePrimaryCtxRetain"};
  CudaCall<int> release_context{library, "cuDevicePrimaryCtxRelease_v2"};
  CudaCall<Handle> set_context{library, "cuCtxSetCurrent"};
  CudaCall<Handle> push_context{library, "cuCtxPushCurrent_v2"};
  CudaCall<Handle*> pop_context{library, "cuCtxPopCurrent_v2"};
  CudaCall<> await_context{library, "cuCtxSynchronize"};
  CudaCall<std::size_t*, int> total_memory{library, "cuDeviceTotalMem_v2"};
  CudaCall<std::size_t*, std::size_t*> memory_info{library, "cuMemGetInfo_v2"};
  CudaCall<Memory*, std::size_t> allocate{library, "cuMemAlloc_v2"};
  CudaCall<Memory> free{library, "cuMemFree_v2"};
  CudaCall<Memory*, std::size_t> allocate_pinned{library, "cuMemAllocHost_v2"};
  CudaCall<Memory> free_pinned{library, "cuMemFreeHost"};
  CudaCall<unsigned*, const void*> pinned_flags{library, "cuMemHostGetFlags"};
  CudaCall<Memory, std::uint8_t, std::size_t, Handle> fill_bytes{library, "cuMemsetD8Async"};
  CudaCall<Memory, unsigned, std::size_t> fill{library, "cuMemsetD32_v2"};
  CudaCall<Memory, const void*, std::size_t, Handle> upload{library, "cuMemcpyHtoDAsync_v2"};
  CudaCall<void*, Memory, std::size_t, Handle> download{library, "cuMemcpyDtoHAsync_v2"};
  CudaCall<void*, Memory, std::size_t> read{library, "cuMemcpyDtoH_v2"};
  CudaCall<Memory, Memory, std::size_t, Handle> copy{library, "cuMemcpyDtoDAsync_v2"};
  CudaCall<Handle*, const void*, unsigned, CudaJitOption*, void**> load_module{library, "cuModuleLoadDataEx"};
  CudaCall<Handle> unload_module{library, "cuModuleUnload"};
  CudaCall<Handle*, Handle, const char*> function{library, "cuModuleGetFunction"};
  CudaCall<int*, CudaFunctionAttribute, Handle> function_attribute{library, "cuFuncGetAttribute"};
  CudaCall<Handle, CudaFunctionAttribute, int> set_function_attribute{library, "cuFuncSetAttribute"};
  CudaCall<Handle*, unsigned> create_stream{library, "cuStreamCreate"};
  CudaCall<Handle> await_stream{library, "cuStreamSynchronize"};
  CudaCall<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**> launch{
      library, "cuLaunchKernel"};
  CudaCall<Handle*, unsigned> create_event{library, "cuEventCreate"};
  CudaCall<Handle> destroy_event{library, "cuEventDestroy_v2"};
  CudaCall<Handle, Handle> record_event{library, "cuEventRecord"};
  CudaCall<Handle> await_event{library, "cuEventSynchronize"};
  CudaCall<float*, Handle, Handle> elapsed_ms{library, "cuEventElapsedTime"};
};

}  // namespace warpglass::gpu
