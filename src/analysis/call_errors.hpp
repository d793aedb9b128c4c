#pragma once

#include <cstdint>
#include <string_view>

namespace warpglass {

enum class CallFault : std::uint8_t { harmless, memory, launch, access, code, other };

struct CallError {
  std::int32_t status;
  CallFault fault;
  std::string_view meaning;  // empty for a status that we do not know
};

// What the status of a CUDA, HIP or OpenCL call means.
CallError call_error(std::int32_t status);

// Some answers that are not 0 are routine, such as "not ready" to a query.
inline bool is_failed_call(std::int32_t status) {
  return status != 0 && call_error(status).fault != CallFault::harmless;
}

}  // namespace warpglass
