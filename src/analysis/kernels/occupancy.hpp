#pragma once

#include <array>
#include <optional>

#include "model/definitions.hpp"

namespace warpglass {

inline constexpr int kWarpSize = 32;
inline constexpr double kSectorBytes = 32;

// `warps`: the SM's warp slots, which is the best that this block size can do. `blocks`: its slots for blocks.
enum class Limiter : std::uint8_t { warps, blocks, registers, shared_memory };
constexpr auto enum_names(Limiter) { return std::array{"warps", "blocks", "registers", "shared-memory"}; }

// How much of an SM a launch shape can fill, however large its grid.
struct Occupancy {
  double share = 0;  // of the SM's warp slots
  std::int64_t blocks_per_sm = 0;
  std::int64_t warps_per_sm = 0;
  Limiter limiter{};
};

// Fills the limits that a trace left out from the compute capability, for the NVIDIA chips that we know.
DeviceLimits completed_limits(DeviceLimits limits);

// Empty unless the device is NVIDIA's, the shape's block and registers are known, and such a block can run.
std::optional<Occupancy> theoretical_occupancy(const LaunchShape& shape, const DeviceLimits& limits);

// As doubles, since a file may claim any size. 0 when not known.
double blocks_in(const LaunchShape& shape);
double threads_in_block(const LaunchShape& shape);

}  // namespace warpglass
