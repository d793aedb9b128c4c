#pragma once

#include <cstdint>
#include <string_view>

namespace warpglass {

enum class CallRole : std::uint8_t { other, launch, graph_launch, copy, set, wait, allocate, free, load };

constexpr bool queues_work(CallRole role) {
  return role == CallRole::launch || role == CallRole::graph_launch || role == CallRole::copy || role == CallRole::set;
}

// What a CUDA, HIP or OpenCL call is for, from its name. The CUDA tracer records every call that is not `other`.
CallRole role_of_call(std::string_view name);

// "cudaLaunchKernel_ptsz_v7000" is "cudaLaunchKernel".
std::string_view without_call_suffixes(std::string_view name);

}  // namespace warpglass
