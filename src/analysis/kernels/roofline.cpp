#include "analysis/kernels/roofline.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace warpglass {
namespace {

struct RatedCard {
  std::string_view name;
  double terabytes_per_second;
  double fp32_teraflops;
  double tensor_teraflops;  // dense, with 16-bit inputs and 32-bit sums
};

// The first whose name is part of the device's applies.
constexpr auto kRatedCards = std::to_array<RatedCard>({{"H100 PCIe", 2.0, 51, 756},
                                                       {"H100 NVL", 3.9, 60, 835},
                                                       {"H100", 3.35, 67, 989},
                                                       {"H200 NVL", 4.8, 60, 835},
                                                       {" H200", 4.8, 67, 989},
                                                       {" B200", 8.0, 75, 2250},
                                                       {"A100 80GB PCIe", 1.935, 19.5, 312},
                                                       {"A100-SXM4-80GB", 2.039, 19.5, 312},
                                                       {"A100-PG509-210", 2.039, 19.5, 312},
                                                       {"A100-", 1.555, 19.5, 312},
                                                       {"V100-PCIE", 0.9, 14, 112},
                                                       {"V100-", 0.9, 15.7, 125},
                                                       {"Tesla T4", 0.32, 8.1, 65},
                                                       {"L40S", 0.864, 91.6, 362},
                                                       {"NVIDIA L40", 0.864, 90.5, 181},
                                                       {"NVIDIA L4", 0.3, 30.3, 121},
                                                       {"RTX 3090 Ti", 1.008, 40, 80},
                                                       {"RTX 3090", 0.936, 35.6, 71},
                                                       {"MI300X", 5.3, 163, 1307},
                                                       {"MI210", 1.6, 22.6, 181}});

// For each SM and cycle.
struct SmFlops {
  double fp32 = 0;
  double tensor = 0;
};

SmFlops sm_flops_of(const Device& device) {
  const DeviceLimits& limits = device.limits;
  if (completed_limits(limits).warp_size != kWarpSize || contains(device.name, "AMD")) return {};
  // GeForce cards sum in 32 bits at half rate, and the Turing chips sold as GTX have no tensor cores.
  const double tensor = contains(device.name, "GTX") ? 0 : contains(device.name, "GeForce") ? 512 : 1024;
  switch (limits.compute_major) {
    case 7:
      return {128, tensor};
    case 8:
      return limits.compute_minor == 0 ? SmFlops{128, 2048} : SmFlops{256, tensor};
    case 9:
      return {256, 4096};
    case 10:
    case 11:
      return {256, 8192};
    case 12:
      return {256, tensor};
    default:
      return {};
  }
}

std::optional<Peak> first_known(std::int64_t measured, std::initializer_list<double> rated) {
  if (measured > 0) return Peak{static_cast<double>(measured), true};
  for (const double value : rated) {
    if (value > 0) return Peak{value, false};
  }
  return std::nullopt;
}

// Under this share of both ceilings, a kernel waits on latency.
constexpr double kBoundShare = 0.6;

void raise_to(std::optional<double>& share, std::optional<double> percent) {
  if (percent) share = std::max(share.value_or(0), *percent / 100);
}

// The ceiling for the operands' type, which the 16-bit one gives: each halving of the type doubles it.
std::optional<double> flops_ceiling(const Kernel& kernel, const Peaks& peaks) {
  const std::int64_t element_bytes = kernel.work->longest.element_bytes;
  if (element_bytes > 4) return std::nullopt;
  if (element_bytes == 4 && !kernel.traits.on_tensor_cores) {
    return peaks.fp32_flops ? std::optional{peaks.fp32_flops->value} : std::nullopt;
  }
  if (!peaks.tensor_flops) return std::nullopt;
  return peaks.tensor_flops->value * 2 / static_cast<double>(element_bytes);
}

void place_by_shapes(const Kernel& kernel, const Peaks& peaks, Roofline& roofline) {
  const KernelWork& work = *kernel.work;
  roofline.from_shapes = true;
  roofline.flops_per_second = work.flops / seconds(work.time);
  roofline.bytes_per_second = work.least_bytes / seconds(work.time);
  if (const auto ceiling = flops_ceiling(kernel, peaks)) roofline.compute_share = *roofline.flops_per_second / *ceiling;
  if (peaks.memory_bytes_per_second) {
    roofline.memory_share = *roofline.bytes_per_second / peaks.memory_bytes_per_second->value;
  }
}

void place_by_counters(const KernelCounters& counters, const Peaks& peaks, Roofline& roofline) {
  for (const Rate pipe : {Rate::tensor_active, Rate::fp32_active, Rate::fp64_active, Rate::issue_active}) {
    raise_to(roofline.compute_share, counters.value(pipe));
  }
  const std::optional<Peak>& memory = peaks.memory_bytes_per_second;
  if (const auto dram = counters.value(Rate::dram)) {
    roofline.memory_share = *dram / 100;
    if (memory && !memory->is_measured) roofline.bytes_per_second = *dram / 100 * memory->value;
  }
  if (const auto bytes = counters.value(Rate::dram_bytes)) {
    roofline.bytes_per_second = bytes;
    if (memory && memory->is_measured) roofline.memory_share = *bytes / memory->value;
  }
  if (roofline.memory_share) raise_to(roofline.memory_share, counters.value(Rate::l2_throughput));

  // The busier pipe's share of its ceiling. This is an upper bound: not all that a pipe does is a multiply and an add.
  const std::optional<double> fp32 = counters.value(Rate::fp32_active);
  const std::optional<double> tensor = counters.value(Rate::tensor_active);
  const bool on_tensor_cores = tensor && *tensor > std::max(fp32.value_or(0), 10.0);
  const std::optional<Peak>& peak = on_tensor_cores ? peaks.tensor_flops : peaks.fp32_flops;
  const std::optional<double> percent = on_tensor_cores ? tensor : fp32;
  if (!roofline.flops_per_second && peak && percent) roofline.flops_per_second = *percent / 100 * peak->value;
}

}  // namespace

Peaks peaks_of(const Device& device, std::optional<double> sm_clock_hz) {
  const auto* const card = std::find_if(kRatedCards.begin(), kRatedCards.end(),
                                        [&](const RatedCard& rated) { return contains(device.name, rated.name); });
  const bool is_part = !device.mig_parent_uuid.empty() || contains(device.name, "MIG");
  const RatedCard rated = card == kRatedCards.end() || is_part ? RatedCard{} : *card;
  const SmFlops sm = sm_flops_of(device);
  const double sm_cycles = static_cast<double>(device.limits.sm_count) * sm_clock_hz.value_or(0);
  constexpr double kTera = 1e12;
  return {.memory_bytes_per_second = first_known(
              device.measured.memory_bytes_per_second,
              {static_cast<double>(device.limits.memory_bytes_per_second), rated.terabytes_per_second * kTera}),
          .fp32_flops = first_known(device.measured.fp32_flops, {rated.fp32_teraflops * kTera, sm.fp32 * sm_cycles}),
          .tensor_flops =
              first_known(device.measured.tensor_flops, {rated.tensor_teraflops * kTera, sm.tensor * sm_cycles})};
}

std::optional<double> tensor_core_advantage(const Device& device) {
  const Ceilings& measured = device.measured;
  if (measured.tensor_flops > 0 && measured.fp32_flops > 0) {
    return static_cast<double>(measured.tensor_flops) / static_cast<double>(measured.fp32_flops);
  }
  const SmFlops sm = sm_flops_of(device);
  return sm.tensor > 0 ? std::optional{sm.tensor / sm.fp32} : std::nullopt;
}

std::optional<Roofline> roofline_of(const Kernel& kernel, const Peaks& peaks) {
  Roofline roofline;
  if (kernel.work) place_by_shapes(kernel, peaks, roofline);
  place_by_counters(kernel.counters, peaks, roofline);
  if (!kernel.work && !roofline.compute_share && !roofline.memory_share) return std::nullopt;

  const double compute = roofline.compute_share.value_or(0);
  const double memory = roofline.memory_share.value_or(0);
  if (std::max(compute, memory) >= kBoundShare) {
    roofline.bound = compute >= memory ? Bound::compute : Bound::memory;
  } else if (roofline.compute_share && kernel.counters[Rate::dram]) {
    // Shapes give only the least traffic, so they cannot rule memory out.
    roofline.bound = Bound::latency;
  }
  return roofline;
}

}  // namespace warpglass
