#include "base/iso_time.hpp"

#include <fmt/chrono.h>

namespace warpglass {

std::string iso_time(WallTime time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time.time_since_epoch());
  const auto rest = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch() - whole);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(whole.count()), rest.count());
}

}  // namespace warpglass
