#include "analysis/kernels/occupancy.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"

namespace warpglass {
namespace {

struct Architecture {
  std::int64_t major;
  std::int64_t minor;
  std::int64_t threads_per_sm;
  std::int64_t blocks_per_sm;
  std::int64_t shared_kib_per_sm;
};

// A capability that is not listed takes the row before it, within its major version.
constexpr auto kArchitectures = std::to_array<Architecture>({{5, 0, 2048, 32, 64},
                                                             {5, 2, 2048, 32, 96},
                                                             {5, 3, 2048, 32, 64},
                                                             {6, 0, 2048, 32, 64},
                                                             {6, 1, 2048, 32, 96},
                                                             {6, 2, 2048, 32, 64},
                                                             {7, 0, 2048, 32, 96},
                                                             {7, 5, 1024, 16, 64},
                                                             {8, 0, 2048, 32, 164},
                                                             {8, 6, 1536, 16, 100},
                                                             {8, 7, 1536, 16, 164},
                                                             {8, 9, 1536, 24, 100},
                                                             {9, 0, 2048, 32, 228},
                                                             {10, 0, 2048, 32, 228},
                                                             {11, 0, 1536, 24, 228},
                                                             {12, 0, 1536, 24, 100}});

constexpr std::int64_t kRegistersPerSm = 65536;
constexpr std::int64_t kRegisterUnit = 256;
constexpr std::int64_t kSubPartitions = 4;
constexpr std::int64_t kReservedSharedBytes = 1024;
constexpr std::int64_t kMostThreadsInBlock = 1024;
constexpr std::int64_t kMostRegisters = 256;
constexpr std::int64_t kMostSharedBytes = 1 << 30;

const Architecture* architecture_of(const DeviceLimits& limits) {
  // ROCm fills in a compute capability too, but its wavefronts are 64 wide.
  if (limits.warp_size != 0 && limits.warp_size != kWarpSize) return nullptr;
  const Architecture* found = nullptr;
  for (const Architecture& row : kArchitectures) {
    if (row.major == limits.compute_major && row.minor <= limits.compute_minor) found = &row;
  }
  return found;
}

std::int64_t blocks_by_registers(std::int64_t registers, std::int64_t warps, const DeviceLimits& limits) {
  const std::int64_t for_each_warp = rounded_up(registers * kWarpSize, kRegisterUnit);
  return limits.registers_per_sm / kSubPartitions / for_each_warp * kSubPartitions / warps;
}

std::int64_t blocks_by_shared_memory(std::int64_t bytes, const DeviceLimits& limits) {
  const bool since_ampere = limits.compute_major >= 8;
  const std::int64_t taken =
      since_ampere ? rounded_up<std::int64_t>(bytes + kReservedSharedBytes, 128) : rounded_up<std::int64_t>(bytes, 256);
  return taken == 0 ? limits.blocks_per_sm : limits.shared_bytes_per_sm / taken;
}

double product_of(const std::array<std::int64_t, 3>& sizes) {
  double product = 1;
  for (const std::int64_t size : sizes) product *= static_cast<double>(std::max<std::int64_t>(size, 0));
  return product;
}

}  // namespace

double blocks_in(const LaunchShape& shape) { return product_of(shape.grid); }
double threads_in_block(const LaunchShape& shape) { return product_of(shape.block); }

DeviceLimits completed_limits(DeviceLimits limits) {
  const Architecture* architecture = architecture_of(limits);
  if (architecture == nullptr) return limits;
  const auto fill = [](std::int64_t& limit, std::int64_t known) { limit = limit > 0 ? limit : known; };
  fill(limits.warp_size, kWarpSize);
  fill(limits.threads_per_sm, architecture->threads_per_sm);
  fill(limits.blocks_per_sm, architecture->blocks_per_sm);
  fill(limits.registers_per_sm, kRegistersPerSm);
  fill(limits.shared_bytes_per_sm, architecture->shared_kib_per_sm << 10);
  return limits;
}

std::optional<Occupancy> theoretical_occupancy(const LaunchShape& shape, const DeviceLimits& device_limits) {
  const double threads = threads_in_block(shape);
  if (architecture_of(device_limits) == nullptr || threads < 1 || threads > kMostThreadsInBlock) return std::nullopt;
  if (shape.registers < 1 || shape.registers > kMostRegisters) return std::nullopt;
  if (shape.shared_bytes < 0 || shape.shared_bytes > kMostSharedBytes) return std::nullopt;

  const DeviceLimits limits = completed_limits(device_limits);
  const std::int64_t warps = divided_up<std::int64_t>(std::llround(threads), kWarpSize);
  const std::int64_t warp_slots = limits.threads_per_sm / kWarpSize;
  // In the order of Limiter, so that a tie goes to what the programmer cannot change.
  const std::array allowed{warp_slots / warps, limits.blocks_per_sm,
                           blocks_by_registers(shape.registers, warps, limits),
                           blocks_by_shared_memory(shape.shared_bytes, limits)};
  const auto* const least = std::min_element(allowed.begin(), allowed.end());
  if (*least == 0) return std::nullopt;
  return Occupancy{.share = static_cast<double>(*least * warps) / static_cast<double>(warp_slots),
                   .blocks_per_sm = *least,
                   .warps_per_sm = *least * warps,
                   .limiter = static_cast<Limiter>(least - allowed.begin())};
}

}  // namespace warpglass
