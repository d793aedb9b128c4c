#pragma once

#include <cstddef>
#include <string_view>

#include "base/result.hpp"

namespace warpglass::cli {

// Data goes to standard output. It fails when that is a full disk, say.
Status print(std::string_view text);
// Our own remarks go to standard error.
void remark(std::string_view text);
// "error: what failed", and then the fix. The text may come from anywhere.
void remark(std::string_view label, const Error& error);

// Of standard output or standard error. What is not a terminal is 120 columns wide and has no colour.
std::size_t terminal_width(int descriptor);
bool wants_colour(int descriptor);

}  // namespace warpglass::cli
