#pragma once

#include <string_view>

namespace warpglass {

// Removes the first character of UTF-8 text that is not empty. A bad byte gives U+FFFD.
char32_t take_code_point(std::string_view& text);

}  // namespace warpglass
