#pragma once

#include "cli/command.hpp"

namespace warpglass::cli {

struct OptionEntry {
  std::vector<std::string> names;  // "-o", "--output"
  std::string value_name;
  std::string help;
};

struct CommandEntry {
  Usage usage;
  std::vector<OptionEntry> options;
  bool is_group = false;  // its commands follow it
};

// Every command, as its own help describes it.
std::vector<CommandEntry> command_reference();

}  // namespace warpglass::cli
