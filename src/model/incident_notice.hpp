#pragma once

#include <string_view>

namespace warpglass {

// A recording that the flight recorder saved says why in a notice that starts so. A report opens with it.
inline constexpr std::string_view kIncidentNotice = "Saved for an incident";

}  // namespace warpglass
