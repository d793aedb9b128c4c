#pragma once

#include "analysis/kernels/kernel_facts.hpp"
#include "base/result.hpp"

namespace warpglass {

// The kernels of the table whose full name holds the pattern as plain text, or matches it as an extended regular
// expression. Finding none is an error.
Result<std::vector<const Kernel*>> kernels_matching(const KernelFacts& facts, std::string_view pattern);

// Has Nsight Compute profile one warm launch of the kernel. Empty unless it is a CUDA kernel.
std::optional<std::string> ncu_command(const KernelFacts& facts, const Kernel& kernel, std::string_view program);

}  // namespace warpglass
