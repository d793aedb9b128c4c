#pragma once

#include <vector>

#include "gpu/device.hpp"
#include "gpu/driver_api.hpp"

namespace warpglass::gpu {

// What a device's streams share.
class Context {
 public:
  Context(const CudaApi& api, int device, Properties described);

  // Calls the driver with this context current.
  template <class Call, class... Arguments>
  Status call(const Call& function, Arguments... arguments) {
    if (Status entered = enter(); !entered) return entered;
    Status status = function(arguments...);
    void* left = nullptr;
    static_cast<void>(cuda.pop_context(&left));
    return status;
  }

  Result<void*> function(KernelName kernel);
  Result<void*> take_stream();
  void give_back_stream(void* stream);

  const CudaApi& cuda;
  const Properties properties;
  MemoryPool memory;
  MemoryPool pinned_memory;

 private:
  Status enter();

  int device_;
  std::once_flag retained_;
  Status retention_;
  void* handle_ = nullptr;

  std::mutex code_mutex_;
  std::map<const char*, void*> modules_;    // by the address of their PTX
  std::map<const char*, void*> functions_;  // by the address of their name

  std::mutex stream_mutex_;
  std::vector<void*> idle_streams_;
};

}  // namespace warpglass::gpu
