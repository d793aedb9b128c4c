#pragma once

#include "analysis/finding.hpp"
#include "analysis/kernels/kernel_facts.hpp"

namespace warpglass {

// One device's time over the whole steady range that the fold was given, not over one step. A speed-up is of `wall`,
// and a kernel made faster gains little while `busy` is far below it and the host does not wait for the device.
struct SteadyTime {
  DeviceId device{};
  Duration wall{};
  Duration busy{};  // covered by any kernel, copy or set
};

// At most one finding for each cause, the largest speed-up first, none under 1.1x. `where` is left empty.
std::vector<Finding> kernel_findings(const KernelFacts& facts, const SteadyTime& time);

// For a healthy run, a sentence on the ceiling that its kernels are near. Empty when that cannot be told.
std::optional<std::string> nearest_ceiling(const KernelFacts& facts, DeviceId device);

struct UncheckedCauses {
  std::vector<Cause> causes;  // empty when every rule could run
  std::string why;            // "the trace has no hardware counters"
};
UncheckedCauses unchecked_kernel_causes(const KernelFacts& facts, DeviceId device);

}  // namespace warpglass
