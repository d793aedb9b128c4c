#include <fmt/core.h>

#include <exception>
#include <span>

#include "base/near_name.hpp"
#include "cli/arguments.hpp"
#include "cli/reference.hpp"
#include "cli/terminal.hpp"
#include "engine/profile/recorder_main.hpp"
#include "sensors/counters/share_protocol.hpp"

namespace warpglass::cli {
namespace {

using Words = std::span<const std::string>;

std::string help_line(std::string_view name, std::string_view summary) {
  return fmt::format("  {:13}{}\n", last_word_of(name), summary);
}

std::string help_lines(const Commands& commands) {
  std::string text;
  for (const auto& command : commands) text += help_line(command->usage().name, command->usage().summary);
  return text;
}

std::string overview(const Commands& commands, const CommandGroup& group) {
  return fmt::format(
      "See what a GPU is really doing, and why a program is slow, without changing the program.\n\n"
      "Usage: warpglass COMMAND [OPTION...]\n\n{}{}\n"
      "Start with: warpglass run -- python train.py\nFor a command's options: warpglass COMMAND --help\n",
      help_lines(commands), help_line(group.name, group.summary));
}

std::string overview(const CommandGroup& group) {
  return fmt::format(
      "{0}.\n\nUsage: warpglass {1} COMMAND [OPTION...]\n\n{2}\n{3}\n\n"
      "For a command's options: warpglass {1} COMMAND --help\n",
      group.summary, group.name, help_lines(group.commands), group.examples);
}

Result<int> show(std::string_view text) { return done_unless_failed(print(text)); }

Result<int> execute(Command& command, const std::vector<std::string>& words) {
  try {
    const auto arguments = parse_arguments(command, words);
    if (!arguments) return arguments.error();
    return arguments->help ? show(*arguments->help) : command.run(arguments->operands);
  } catch (const std::bad_alloc&) {
    return Error{"out of memory"};
  } catch (const std::exception& exception) {
    return Error{exception.what()};
  }
}

int exit_status(const Result<int>& result, int failure_status = kBadInput) {
  if (result) return *result;
  remark("error", result.error());
  return failure_status;
}

Error unknown_command(const Commands& commands, const std::string& prefix, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& command : commands) names.emplace_back(last_word_of(command->usage().name));
  if (prefix.empty()) names.push_back(signal_commands().name);
  const std::vector<std::string_view> known{names.begin(), names.end()};
  const std::string what = "unknown command " + prefix + name;
  if (const auto near = nearest_name(name, known)) return {what, fmt::format("did you mean {}{}?", prefix, *near)};
  return {what, prefix.empty() ? "see warpglass --help; to profile a program, warpglass run -- PROGRAM"
                               : "see warpglass " + prefix + "--help"};
}

// The first word names the command. `prefix` is the name of its group and a space, or nothing.
int dispatch(const Commands& commands, const std::string& prefix, const std::string& help, Words words) {
  if (words.empty()) {
    remark(help);
    return kBadInput;
  }
  const std::string& name = words.front();
  if (name == "help" || name == "--help" || name == "-h") return exit_status(show(help));
  for (const auto& command : commands) {
    if (command->usage().name != prefix + name) continue;
    return exit_status(execute(*command, {words.begin() + 1, words.end()}), command->usage().failure_status);
  }
  return exit_status(unknown_command(commands, prefix, name));
}

int dispatch(std::vector<std::string> words) {
  if (words.size() > 1 && words.front() == "help") {
    words.erase(words.begin());
    words.resize(std::min<std::size_t>(words.size(), 2));
    words.emplace_back("--help");
  }
  const std::string first = words.empty() ? "" : words.front();
  if (first == "--version") return exit_status(show("warpglass " WARPGLASS_VERSION "\n"));
  if (first == profile::kRecorderWord) return profile::record_for_program();
  if (const Status group = check_group_in_environment(); !group) remark("warning", group.error());
  const CommandGroup signal = signal_commands();
  if (first == signal.name) return dispatch(signal.commands, first + " ", overview(signal), Words{words}.subspan(1));
  const Commands commands = single_commands();
  return dispatch(commands, "", overview(commands, signal), words);
}

}  // namespace
}  // namespace warpglass::cli

int main(int count, char** words) try {
  return warpglass::cli::dispatch({words + 1, words + count});
} catch (const std::exception& exception) {
  warpglass::cli::remark(exception.what());
  return warpglass::cli::kBadInput;
}
