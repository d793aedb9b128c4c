#pragma once

// JSON arrays of millions of numbers, which are nearly all of the protocol's bytes.

#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace warpglass::service {

// Appends the numbers of the text between an array's brackets. The error names the item that is not a finite float.
Status parse_floats(std::string_view items, std::string_view name, std::vector<float>& values);

// Appends an array of numbers, or with a `row_length` an array of such arrays. Each number has the nine digits that
// give its float back, and is padded to one width, so that threads can write rows in place. One not finite is null.
void append_floats(std::string& out, std::span<const float> values, std::size_t row_length = 0);

}  // namespace warpglass::service
