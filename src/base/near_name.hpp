#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpglass {

// The known name that was probably meant, allowing for slips and for a part left out.
std::optional<std::string_view> nearest_name(std::string_view written, std::span<const std::string_view> known);

// The fix for a name that is not among those known: "did you mean X?", or the list when none is near.
std::string suggestion_for(std::string_view written, std::span<const std::string_view> known);

}  // namespace warpglass
