#pragma once

#include <string>

#include "base/time.hpp"

namespace warpglass {

// In UTC, to the millisecond: 2031-04-05T06:07:08.009Z.
std::string iso_time(WallTime time);

}  // namespace warpglass
