#include "sensors/counters/cupti.hpp"

#include <fmt/format.h>

#include <mutex>

#include "base/cupti_search.hpp"

namespace warpglass::cupti {

Error explain(const char* call, int code) {
  const auto error = [&](std::string_view meaning, const char* fix = "") {
    return Error{fmt::format("{} (CUPTI error {})", meaning, code), fix};
  };
  switch (code) {
    case kNoPrivileges:
      return error("the driver allows counters to administrators only, as RmProfilingAdminOnly says",
                   "run as root (in a container, with --cap-add SYS_ADMIN), or put \"options nvidia "
                   "NVreg_RestrictProfilingToAdminUsers=0\" in /etc/modprobe.d/nvidia-profiling.conf and reboot");
    case kHardwareBusy:
      return error("another program holds the counters, such as DCGM or Nsight",
                   "stop it; for DCGM, \"dcgmi profile --pause\" is enough");
    case kVirtualDevice:
    case kNoPrivilegesOnVirtualDevice:
      return error("this virtual GPU does not allow counters", "have the host enable profiling for this guest");
    case kConfidentialComputing:
      return error("confidential computing does not allow counters");
    case kNotSupported:
    case kInvalidChipName:
      return error("this CUPTI cannot sample this GPU; it must be Turing or later, and no newer than CUPTI");
    default:
      return error(fmt::format("{} failed", call));
  }
}

Result<Api> load(int driver_version, const std::string& preferred_path) {
  // Otherwise two GPUs' threads could each load a different CUPTI.
  static std::mutex loading;
  const std::lock_guard lock{loading};
  const auto library = load_cupti(driver_version, preferred_path);
  if (!library) return library.error();
  const Api api{*library};
  if (api.enable.exists()) return api;
  return Error{library->path() + " is older than CUDA 12.6, which brought PM sampling",
               fmt::format("set {} to the libcupti of CUDA 12.6 or later", kCuptiVariable)};
}

}  // namespace warpglass::cupti
