#pragma once

#include "cli/command.hpp"

namespace warpglass::cli {

struct Arguments {
  std::vector<std::string> operands;
  std::optional<std::string> help;  // when that was asked for
};

// Sets the command's options from the words that follow its name.
Result<Arguments> parse_arguments(Command& command, const std::vector<std::string>& words);

}  // namespace warpglass::cli
