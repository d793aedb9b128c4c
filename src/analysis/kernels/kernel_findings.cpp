#include "analysis/kernels/kernel_findings.hpp"

namespace warpglass {

std::vector<Finding> kernel_findings(const KernelFacts&, const SteadyTime&) { return {}; }

std::optional<std::string> nearest_ceiling(const KernelFacts&, DeviceId) { return std::nullopt; }

UncheckedCauses unchecked_kernel_causes(const KernelFacts&, DeviceId) { return {}; }

}  // namespace warpglass
