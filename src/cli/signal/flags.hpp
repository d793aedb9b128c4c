#pragma once

// Parsers for the signal commands' options.

#include "base/parse_named.hpp"
#include "cli/command.hpp"

namespace warpglass::cli {

std::function<Result<std::size_t>(std::string_view)> count_between(std::size_t least, std::size_t most);

}  // namespace warpglass::cli
