#include "analysis/call_errors.hpp"

#include <algorithm>
#include <array>

namespace warpglass {
namespace {

// CUDA's runtime, its driver and HIP share these numbers. OpenCL's are the negative ones.
constexpr auto kCallErrors = std::to_array<CallError>({
    {1, CallFault::launch, "an invalid value"},
    {2, CallFault::memory, "out of memory"},
    {4, CallFault::harmless, "the driver is shutting down"},
    {9, CallFault::launch, "an invalid launch configuration"},
    {35, CallFault::other, "the driver is too old for this runtime"},
    {98, CallFault::code, "an invalid device function"},
    {100, CallFault::other, "no device"},
    {209, CallFault::code, "no kernel image for this device"},
    {214, CallFault::other, "an uncorrectable ECC error"},
    {218, CallFault::code, "invalid PTX"},
    {222, CallFault::code, "PTX that is too new for the driver"},
    {600, CallFault::harmless, "not ready"},
    {700, CallFault::access, "an illegal memory access"},
    {701, CallFault::launch, "too many resources for the launch"},
    {702, CallFault::other, "the kernel timed out"},
    {704, CallFault::harmless, "peer access is already enabled"},
    {710, CallFault::access, "an assertion on the device"},
    {712, CallFault::harmless, "the memory is already registered"},
    {715, CallFault::access, "an illegal instruction"},
    {716, CallFault::access, "a misaligned address"},
    {719, CallFault::access, "a kernel failed"},
    {-4, CallFault::memory, "out of memory"},
    {-5, CallFault::memory, "out of resources"},
    {-6, CallFault::memory, "out of host memory"},
    {-11, CallFault::code, "the program did not build"},
    {-14, CallFault::access, "an earlier command failed"},
    {-30, CallFault::launch, "an invalid value"},
    {-38, CallFault::launch, "an invalid buffer"},
    {-52, CallFault::launch, "a kernel argument is not set"},
    {-54, CallFault::launch, "an invalid work-group size"},
    {-55, CallFault::launch, "an invalid work-item size"},
    {-61, CallFault::memory, "an invalid buffer size"},
    {-63, CallFault::launch, "an invalid global size"},
});

}  // namespace

CallError call_error(std::int32_t status) {
  const auto known =
      std::find_if(kCallErrors.begin(), kCallErrors.end(), [&](const CallError& e) { return e.status == status; });
  return known == kCallErrors.end() ? CallError{status, CallFault::other, ""} : *known;
}

}  // namespace warpglass
