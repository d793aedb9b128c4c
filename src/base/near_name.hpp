#pragma once

#include <span>
#include <string>
#include <string_view>

namespace warpglass {

// The fix for a name that is not among those known: "did you mean X?", or the list when none is near.
std::string suggestion_for(std::string_view written, std::span<const std::string_view> known);

}  // namespace warpglass
