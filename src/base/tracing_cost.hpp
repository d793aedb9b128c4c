#pragma once

#include "base/time.hpp"

namespace warpglass {

// What tracing one launch adds to the thread that makes it, at most. With CUPTI on an H100, a loop of tiny kernels that
// took 5 to 6 us each was slowed by a quarter.
inline constexpr Duration kMostCostOfLaunch = std::chrono::nanoseconds{1500};

}  // namespace warpglass
