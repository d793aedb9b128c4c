#pragma once

#include <string_view>

namespace warpglass::formats {

// From the first bytes of a file.
inline bool is_tar(std::string_view start) {
  constexpr std::size_t kMagicOffset = 257;
  return start.size() > kMagicOffset && start.substr(kMagicOffset).starts_with("ustar");
}

}  // namespace warpglass::formats
