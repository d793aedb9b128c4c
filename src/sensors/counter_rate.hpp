#pragma once

namespace warpglass {

inline constexpr int kFastestCounterRateHz = 20'000;

}  // namespace warpglass
