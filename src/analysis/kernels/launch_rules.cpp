#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/kernels/rules.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

// An SM hides the latency of arithmetic with about 16 warps, and that of DRAM with about 40. Where counters cap the
// estimate, the larger is taken, and else one between.
constexpr double kWarpsToHideAnyLatency = 40;
constexpr double kWarpsToHideUsualLatency = 28;
constexpr double kLowOccupancyWarps = 16;
// A kernel with both of these keeps tiles in registers, and hides latency within each warp.
constexpr std::int64_t kTilingRegisters = 65;
constexpr std::int64_t kTilingSharedBytes = 8 << 10;
constexpr double kWorkingTensorPercent = 10;
// A GPU starts at most about one block in each cycle.
constexpr double kFastBlockStarts = 1e9;
constexpr double kTinyBlockThreads = 64;
constexpr double kUsualBlockThreads = 160;
constexpr double kAmpleBlockThreads = 256;
constexpr std::string_view kLargerBlocks = "Use blocks of about 256 threads.";
constexpr double kLeastErraticShare = 0.2;

constexpr std::initializer_list<Rate> kAllUnits{Rate::dram,        Rate::l2_throughput, Rate::issue_active,
                                                Rate::fp32_active, Rate::fp64_active,   Rate::tensor_active};

bool has_counters(const Subject& subject) { return subject.rate(Rate::dram) && subject.rate(Rate::sm_active); }

bool needs_few_warps(const Subject& subject) {
  const KernelTraits& traits = subject.kernel.traits;
  if (traits.is_tiled() && traits.from_library) return true;
  if (const auto tensor = subject.rate(Rate::tensor_active)) return *tensor >= kWorkingTensorPercent;
  const LaunchShape& shape = *subject.launches.shape;
  return shape.registers >= kTilingRegisters && shape.shared_bytes >= kTilingSharedBytes;
}

// Of filling SMs that hold this many threads.
double latency_hiding_gain(const Subject& subject, double threads) {
  if (needs_few_warps(subject)) return 1;
  const double wanted = has_counters(subject) ? kWarpsToHideAnyLatency : kWarpsToHideUsualLatency;
  const auto most = static_cast<double>(completed_limits(subject.device.limits).threads_per_sm);
  return std::max(1.0, std::min(wanted * kWarpSize, most) / threads);
}

std::string grid_advice(const Subject& subject) {
  const std::int64_t sms = subject.device.limits.sm_count;
  if (subject.kernel.traits.from_library) {
    return "Give it more to do in each launch: use a larger batch, or join many small calls into one batched call.";
  }
  if (const std::optional<Occupancy>& occupancy = subject.launches.occupancy) {
    return fmt::format(
        "Launch at least {} blocks, which is {} for each SM, and give each less of the work. Size the "
        "grid from the data, or from cudaOccupancyMaxActiveBlocksPerMultiprocessor.",
        format_count(sms * occupancy->blocks_per_sm), occupancy->blocks_per_sm);
  }
  return fmt::format(
      "Launch several work-groups for each of the {} compute units, and give each less of the work: "
      "one work-item for each element is a good start.",
      sms);
}

std::string limiter_evidence(const LaunchShape& shape, const Occupancy& occupancy, const DeviceLimits& limits) {
  const std::string blocks = count_of(occupancy.blocks_per_sm, "block", "blocks");
  if (occupancy.limiter == Limiter::shared_memory) {
    return fmt::format("each block takes {} of the SM's {} of shared memory, which leaves room for {}",
                       format_bytes(shape.shared_bytes), format_bytes(limits.shared_bytes_per_sm), blocks);
  }
  if (occupancy.limiter == Limiter::registers) {
    return fmt::format("each thread takes {} registers, which leaves room for {}", shape.registers, blocks);
  }
  return fmt::format("an SM holds at most {}, and each has only {:.0f} threads", blocks, threads_in_block(shape));
}

std::string limiter_advice(const LaunchShape& shape, const Occupancy& occupancy, const DeviceLimits& limits) {
  const double threads = std::min(kWarpsToHideAnyLatency * kWarpSize, static_cast<double>(limits.threads_per_sm));
  if (occupancy.limiter == Limiter::shared_memory) {
    const double blocks = std::ceil(threads / threads_in_block(shape));
    const double kib = std::floor(static_cast<double>(limits.shared_bytes_per_sm) / blocks / 1024) - 1;
    return fmt::format(
        "Cut its shared memory to {:.0f} KiB for each block, or put more threads in a block. Check the "
        "dynamic size that the launch asks for.",
        std::max(kib, 1.0));
  }
  if (occupancy.limiter == Limiter::registers) {
    return "Bring it down to about 64 registers, with __launch_bounds__ or -maxrregcount, or split the kernel. Then "
           "check that it does not spill.";
  }
  return std::string{kLargerBlocks};
}

// Tiny blocks end sooner than new ones can be started, so the SMs never fill, whatever would fit on them.
std::optional<Diagnosis> starved_of_blocks(const Subject& subject) {
  const LaunchShape& shape = *subject.launches.shape;
  const double threads = threads_in_block(shape);
  const double blocks_per_second = blocks_in(shape) / seconds(subject.launches.mean());
  if (threads > kTinyBlockThreads || blocks_per_second < kFastBlockStarts) return std::nullopt;
  const double gain = std::min((has_counters(subject) ? kAmpleBlockThreads : kUsualBlockThreads) / threads,
                               subject.headroom(kAllUnits));
  if (gain < kLeastKernelGain) return std::nullopt;
  Diagnosis diagnosis{
      .cause = Cause::low_occupancy,
      .gain = gain,
      .fills_idle_sms = true,
      .fault =
          fmt::format("has blocks of only {:.0f} threads, which end sooner than the GPU can start new ones", threads),
      .evidence = {fmt::format("it starts {:.1f} blocks each nanosecond, about as many as a GPU can",
                               blocks_per_second * 1e-9)},
      .advice = std::string{kLargerBlocks}};
  subject.cite(diagnosis.evidence, {Rate::occupancy, Rate::issue_active, Rate::dram});
  return diagnosis;
}

}  // namespace

std::optional<Diagnosis> small_grid(const Subject& subject) {
  const std::optional<LaunchShape>& shape = subject.launches.shape;
  const auto sms = static_cast<double>(subject.device.limits.sm_count);
  // When the driver chose the blocks, the grid is in threads, and there cannot be more blocks than those.
  const double blocks = shape ? blocks_in(*shape) : 0;
  if (blocks < 1 || sms < 1) return std::nullopt;

  double gain = std::max(1.0, sms / blocks);
  const std::optional<Occupancy>& occupancy = subject.launches.occupancy;
  if (occupancy) {
    const double resident = threads_in_block(*shape) * std::ceil(blocks / sms);
    const double possible = threads_in_block(*shape) * static_cast<double>(occupancy->blocks_per_sm);
    gain *= std::clamp(possible / resident, 1.0, latency_hiding_gain(subject, resident));
  }
  gain = std::min(gain, subject.headroom(kAllUnits));
  // With a block on every SM, half full may be full enough.
  if (gain < (blocks < sms ? kLeastKernelGain : 2 * kLeastKernelGain)) return std::nullopt;

  const bool is_cuda = subject.device.limits.compute_major > 0;
  const bool has_blocks = threads_in_block(*shape) > 0;
  const std::string unit = is_cuda ? "block" : has_blocks ? "work-group" : "work-item";
  Diagnosis diagnosis{
      .cause = Cause::small_grid,
      .gain = gain,
      .fills_idle_sms = true,
      .fault = fmt::format("launches only {} on a device with {:.0f} {}",
                           count_of(std::llround(blocks), unit, unit + "s"), sms, is_cuda ? "SMs" : "compute units"),
      .advice = grid_advice(subject)};
  if (has_blocks) {
    diagnosis.evidence.push_back(fmt::format("its grid is {}, and each {} has {} {}", format_sizes(shape->grid), unit,
                                             format_sizes(shape->block), is_cuda ? "threads" : "work-items"));
  }
  subject.cite(diagnosis.evidence, {Rate::sm_active, Rate::occupancy, Rate::dram});
  return diagnosis;
}

std::optional<Diagnosis> low_occupancy(const Subject& subject) {
  const std::optional<Occupancy>& occupancy = subject.launches.occupancy;
  // A library's authors chose its blocks, and its user cannot change them.
  if (!occupancy || subject.kernel.traits.from_library) return std::nullopt;
  if (std::optional<Diagnosis> starved = starved_of_blocks(subject)) return starved;
  const LaunchShape& shape = *subject.launches.shape;
  const DeviceLimits limits = completed_limits(subject.device.limits);
  const auto blocks_per_sm = static_cast<double>(occupancy->blocks_per_sm);
  const double threads = threads_in_block(shape) * blocks_per_sm;
  // More room helps only when blocks are waiting for it.
  const double waves =
      blocks_in(shape) / (blocks_per_sm * static_cast<double>(std::max<std::int64_t>(limits.sm_count, 1)));
  // Without counters to show the stalls, it takes a clearer case.
  const double low = kLowOccupancyWarps * kWarpSize * (has_counters(subject) ? 1 : 0.75);
  if (threads > low) return std::nullopt;
  const double gain = std::min({latency_hiding_gain(subject, threads), waves, subject.headroom(kAllUnits)});
  if (gain < kLeastKernelGain) return std::nullopt;

  Diagnosis diagnosis{.cause = Cause::low_occupancy,
                      .gain = gain,
                      .fills_idle_sms = true,
                      .fault = fmt::format("fits only {:.0f} threads on an SM that holds {}, too few to hide latency",
                                           threads, format_count(limits.threads_per_sm)),
                      .evidence = {limiter_evidence(shape, *occupancy, limits)},
                      .advice = limiter_advice(shape, *occupancy, limits)};
  subject.cite(diagnosis.evidence, {Rate::occupancy, Rate::issue_active, Rate::dram});
  return diagnosis;
}

std::optional<Diagnosis> unstable_kernel(const Subject& subject) {
  const KernelTraits& traits = subject.kernel.traits;
  const Launches& launches = subject.launches;
  if (!launches.shape || launches.erratic_share < kLeastErraticShare) return std::nullopt;
  // A library launches one shape for many sizes of work. Only a cycle could tell those apart, and tiles hide even it.
  if (traits.from_library ? traits.is_tiled() || !subject.repeats : traits.kind == KernelKind::attention)
    return std::nullopt;
  const Duration usual = scaled(launches.mean(), 1 - launches.erratic_share);
  return Diagnosis{
      .cause = Cause::unstable_kernel,
      .gain = 1 / (1 - std::min(launches.erratic_share, 0.99)),
      .fills_idle_sms = true,
      .fault = "varies widely in length from one launch to the next, with the same shape",
      .evidence = {fmt::format("its fast launches take about {}, and its slowest {}, in no repeating order",
                               format_duration(usual), format_duration(launches.longest.length()))},
      .advice =
          "If its inputs are alike, look for another program on the GPU, page faults of managed memory, or "
          "contended atomics. If its work depends on the data, spread that work evenly over the blocks."};
}

}  // namespace warpglass
