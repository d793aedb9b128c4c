#pragma once

#include <string_view>

namespace warpglass {

// The range that a thread spends at a hold. The trace does not cover that time, though no work is missing from it.
inline constexpr std::string_view kHeldRange = "held by warpglass";

}  // namespace warpglass
