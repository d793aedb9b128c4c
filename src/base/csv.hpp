#pragma once

#include <string>
#include <string_view>

namespace warpglass {

// Text as one CSV cell. What a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_text(std::string_view text);

}  // namespace warpglass
