#include "sensors/nvml/nvml.hpp"

namespace warpglass::nvml {
namespace {

std::string fix_for_start(int code) {
  switch (code) {
    case kDriverNotLoaded:
      return "sudo modprobe nvidia, and after an update of the kernel see dkms status; in a container, pass --gpus all";
    case kVersionMismatch:
      return "the driver was updated since it was loaded: reboot";
    case kNoPermission:
    case kBlockedByOs:
      return "see that you may read and write /dev/nvidiactl; in a container, pass --gpus all";
    default:
      return "see whether nvidia-smi answers, and look for NVRM lines in dmesg";
  }
}

}  // namespace

Result<Api> start() {
  const auto library = SharedLibrary::open(kLibrary);
  if (!library) return library.error();
  const Api api{*library};
  if (const int code = api.init()) return Error{explain(code), fix_for_start(code)};
  return api;
}

std::string explain(int code) {
  switch (code) {
    case kDriverNotLoaded:
      return "the NVIDIA kernel module is not loaded";
    case kResetRequired:
      return "the GPU needs a reset";
    case kVersionMismatch:
      return "the NVIDIA library and kernel module are of different versions";
    case kNotSupported:
    case kNoPermission:
    case kFunctionNotFound:
    case kGpuIsLost:
      return std::string(explain(absence_for(code)));
    default:
      return "NVML error " + std::to_string(code);
  }
}

Absent absence_for(int code) {
  switch (code) {
    case kInvalidArgument:  // the answer to a field or a fan that does not exist
    case kNotSupported:
    case kNotFound:
      return Absent::unsupported;
    case kNoPermission:
    case kBlockedByOs:
      return Absent::no_permission;
    case kFunctionNotFound:
    case kWrongStructVersion:
      return Absent::old_driver;
    case kGpuIsLost:
    case kResetRequired:
      return Absent::device_lost;
    default:
      return Absent::failed;
  }
}

}  // namespace warpglass::nvml
