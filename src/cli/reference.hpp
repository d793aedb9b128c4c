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

// "psd" of "signal psd".
std::string_view last_word_of(std::string_view name);

// With a backslash before each of the special characters.
std::string backslashed(std::string_view text, std::string_view special);

}  // namespace warpglass::cli
