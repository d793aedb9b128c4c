#include "sensors/nvml/nvml.hpp"

namespace warpglass::nvml {

Result<Api> start() {
  const auto library = SharedLibrary::open("libnvidia-ml.so.1");
  if (!library) return library.error();
  const Api api{*library};
  if (const int code = api.init()) return Error{explain(code)};
  return api;
}

std::string explain(int code) {
  switch (code) {
    case kNotSupported:
      return "not supported by this GPU";
    case kNoPermission:
      return "no permission";
    case kFunctionNotFound:
      return "the driver is too old";
    case kGpuIsLost:
      return "the GPU is lost";
    default:
      return "NVML error " + std::to_string(code);
  }
}

}  // namespace warpglass::nvml
