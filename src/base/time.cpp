#include "base/time.hpp"

namespace warpglass {

Time now() { return Time{std::chrono::steady_clock::now().time_since_epoch()}; }

WallTime wall_now() { return WallTime{std::chrono::system_clock::now().time_since_epoch()}; }

}  // namespace warpglass
