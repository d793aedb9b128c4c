#pragma once

#include <span>

namespace warpglass {

// The share of these launches' time that is erratic slowness. Differences that come back in a cycle, as those between
// a model's layers do, and slow drift do not count. The durations are in order of launch.
double erratic_share(std::span<const float> durations);

}  // namespace warpglass
