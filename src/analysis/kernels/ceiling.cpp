#include <fmt/core.h>

#include <algorithm>

#include "analysis/kernels/kernel_findings.hpp"

namespace warpglass {
namespace {

constexpr double kNotableShare = 0.15;  // of kernel time

// The kernels that one ceiling holds back.
struct Group {
  std::string_view ceiling;
  double seconds = 0;
  double used = 0;  // the share of the ceiling, times seconds
};

std::string describe(const Group& group, double all_seconds) {
  return fmt::format("{:.0f}% of {} for {:.0f}% of kernel time", 100 * std::min(group.used / group.seconds, 1.0),
                     group.ceiling, 100 * group.seconds / all_seconds);
}

bool is_on_tensor_cores(const Kernel& kernel) {
  const std::optional<double> tensor = kernel.counters.value(Rate::tensor_active);
  if (tensor) return *tensor >= kernel.counters.value(Rate::issue_active).value_or(0);
  return kernel.traits.on_tensor_cores || (kernel.work && kernel.work->longest.element_bytes <= 2);
}

}  // namespace

std::optional<std::string> nearest_ceiling(const KernelFacts& facts, DeviceId device) {
  const DeviceKernels* const steady = facts.steady_on(device);
  if (steady == nullptr) return std::nullopt;
  std::array groups{Group{"the tensor cores' peak"}, Group{"the SMs' peak of instructions"}, Group{"memory bandwidth"}};
  double all_seconds = 0;
  double tensor_seconds = 0;
  for (const Kernel& kernel : steady->kernels) {
    const double time = seconds(kernel.durations.total);
    all_seconds += time;
    tensor_seconds += kernel.traits.on_tensor_cores ? time : 0;
    if (!kernel.roofline || kernel.roofline->bound.value_or(Bound::latency) == Bound::latency) continue;
    const bool is_compute = kernel.roofline->bound == Bound::compute;
    Group& group = groups[!is_compute ? 2 : is_on_tensor_cores(kernel) ? 0 : 1];
    group.seconds += time;
    group.used += time * (is_compute ? kernel.roofline->compute_share : kernel.roofline->memory_share).value_or(0);
  }

  std::sort(groups.begin(), groups.end(), [](const Group& a, const Group& b) { return a.seconds > b.seconds; });
  if (groups[0].seconds > kNotableShare * all_seconds) {
    const bool has_second = groups[1].seconds > kNotableShare * all_seconds;
    return fmt::format("Its kernels reach {}{}.", describe(groups[0], all_seconds),
                       has_second ? ", and " + describe(groups[1], all_seconds) : "");
  }
  if (tensor_seconds <= all_seconds / 2 || steady->counters_absent.empty()) return std::nullopt;
  return fmt::format(
      "Tensor-core kernels take {:.0f}% of kernel time; it takes counters to tell how near their peak "
      "they are.",
      100 * tensor_seconds / all_seconds);
}

}  // namespace warpglass
