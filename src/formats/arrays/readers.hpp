#pragma once

#include "formats/arrays/number_array.hpp"
#include "formats/io/input.hpp"

namespace warpglass::formats {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

Result<NumberArray> read_npy_array(Input& input);
Result<NumberArray> read_text_array(Input& input);

Error array_too_large();

}  // namespace warpglass::formats
