#include <fmt/core.h>

#include <exception>

#include "cli/arguments.hpp"
#include "cli/terminal.hpp"

namespace warpglass::cli {
namespace {

using Commands = std::vector<std::unique_ptr<Command>>;

Commands all_commands() {
  Commands commands;

  commands.push_back(run_command());
  commands.push_back(record_command());
  commands.push_back(env_command());
  commands.push_back(lend_command());

  commands.push_back(top_command());
  commands.push_back(serve_command());
  commands.push_back(fleet_command());

  commands.push_back(report_command());
  commands.push_back(diff_command());

  commands.push_back(export_command());

  commands.push_back(devices_command());
  commands.push_back(health_command());
  commands.push_back(doctor_command());
  commands.push_back(probe_command());

  return commands;
}

std::string overview(const Commands& commands) {
  std::string text =
      "See what a GPU is really doing, and why a program is slow, without changing the program.\n\n"
      "Usage: warpglass COMMAND [OPTION...]\n\n";
  for (const auto& command : commands)
    text += fmt::format("  {:8}{}\n", command->usage().name, command->usage().summary);
  return text + "\nStart with: warpglass run -- python train.py\nFor a command's options: warpglass COMMAND --help\n";
}

Result<int> show(std::string_view text) {
  const Status status = print(text);
  return status ? Result<int>{kDone} : status.error();
}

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

int dispatch(const std::vector<std::string>& words) {
  const Commands commands = all_commands();
  if (words.empty()) {
    remark(overview(commands));
    return kBadInput;
  }
  const std::string& name = words.front();
  if (name == "help" && words.size() > 1) return dispatch({words[1], "--help"});
  if (name == "help" || name == "--help" || name == "-h") return exit_status(show(overview(commands)));
  if (name == "--version") return exit_status(show("warpglass " WARPGLASS_VERSION "\n"));
  for (const auto& command : commands) {
    if (command->usage().name != name) continue;
    return exit_status(execute(*command, {words.begin() + 1, words.end()}), command->usage().failure_status);
  }
  return exit_status(Error{"unknown command " + name, "see warpglass --help"});
}

}  // namespace
}  // namespace warpglass::cli

int main(int count, char** words) try {
  return warpglass::cli::dispatch({words + 1, words + count});
} catch (const std::exception& exception) {
  warpglass::cli::remark(exception.what());
  return warpglass::cli::kBadInput;
}
