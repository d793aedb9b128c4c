#pragma once

#include "cli/command.hpp"
#include "engine/debug/debug_options.hpp"

namespace warpglass::cli {

// --break and --on-break. Hits are told of on standard error.
std::vector<Option> break_options(debug::DebugOptions& target);

}  // namespace warpglass::cli
