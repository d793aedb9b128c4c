#include "cli/reference.hpp"

#include "base/text.hpp"

namespace warpglass::cli {
namespace {

void add_entries(std::vector<CommandEntry>& entries, const Commands& commands) {
  for (const auto& command : commands) {
    CommandEntry& entry = entries.emplace_back(CommandEntry{command->usage()});
    for (const Option& each : command->options()) {
      const auto names = split(each.names, ',');
      entry.options.push_back({{names.begin(), names.end()}, each.value_name, each.help});
    }
  }
}

}  // namespace

std::vector<CommandEntry> command_reference() {
  std::vector<CommandEntry> entries;
  add_entries(entries, single_commands());
  const CommandGroup group = signal_commands();
  entries.push_back({{group.name, "COMMAND", group.summary, group.examples}, {}, true});
  add_entries(entries, group.commands);
  return entries;
}

std::string_view last_word_of(std::string_view name) { return name.substr(name.rfind(' ') + 1); }

std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char character : text) {
    if (special.find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

}  // namespace warpglass::cli
