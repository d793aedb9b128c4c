#pragma once

// Parsers for the signal commands' options.

#include "base/parse_named.hpp"
#include "cli/command.hpp"
#include "signal/window.hpp"

namespace warpglass::cli {

std::function<Result<std::size_t>(std::string_view)> count_between(std::size_t least, std::size_t most);
// Also by the names that SciPy and NumPy have for them.
Result<dsp::Window> parse_window(std::string_view text);

}  // namespace warpglass::cli
