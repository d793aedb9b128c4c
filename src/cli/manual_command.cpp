#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/reference.hpp"
#include "cli/terminal.hpp"

namespace warpglass::cli {
namespace {

constexpr std::string_view kExitStatuses =
    "The exit status is 0 when done, 1 when a gate failed, and 2 for bad usage or input. A command that runs a "
    "program exits with that program's status, or with 125 to 127 for a failure of its own.";

std::string synopsis_of(const CommandEntry& command) {
  return std::string{trimmed(fmt::format("warpglass {} {}{}", command.usage.name,
                                         command.options.empty() ? "" : "[OPTION...] ", command.usage.operands))};
}

std::string form_of(const OptionEntry& option) {
  return std::string{trimmed(joined(option.names, ", ") + " " + option.value_name)};
}

std::string markdown_manual() {
  std::string text = fmt::format("# Commands\n\nThis page is the output of `warpglass manual`.\n\n{}\n", kExitStatuses);
  for (const CommandEntry& command : command_reference()) {
    const Usage& usage = command.usage;
    text += fmt::format("\n## {}\n\n{}.\n\n```text\n{}\n{}```\n", usage.name, usage.summary, synopsis_of(command),
                        usage.examples.empty() ? "" : "\n" + usage.examples + "\n");
    if (!command.options.empty()) text += "\n| Option | Meaning |\n|---|---|\n";
    for (const OptionEntry& option : command.options)
      text += fmt::format("| `{}` | {} |\n", backslashed(form_of(option), "|"), backslashed(option.help, "|*<"));
  }
  return text;
}

// Each line starts with an empty character, so that none is taken for a request.
std::string roff(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(text, '\n')) lines += "\\&" + backslashed(line, "\\-") + "\n";
  return lines;
}

std::string man_page() {
  std::string text =
      ".TH WARPGLASS 1\n.SH NAME\nwarpglass \\- see what a GPU is really doing, and why a program is slow\n"
      ".SH SYNOPSIS\n.B warpglass\nCOMMAND [OPTION...]\n.SH COMMANDS\n";
  for (const CommandEntry& command : command_reference()) {
    text += ".SS\n" + roff(synopsis_of(command)) + roff(command.usage.summary + ".");
    for (const OptionEntry& option : command.options) text += ".TP\n.B\n" + roff(form_of(option)) + roff(option.help);
    if (!command.usage.examples.empty()) text += ".PP\n.nf\n" + roff(command.usage.examples) + ".fi\n";
  }
  return text + ".SH EXIT STATUS\n" + roff(kExitStatuses) +
         ".SH SEE ALSO\nThe manual, in share/doc/warpglass of the installation.\n";
}

class ManualCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "manual",
            .summary = "Print every command and option, as Markdown or a man page",
            .examples = "  warpglass manual --man | man -l -",
            .most_operands = 0};
  }

  std::vector<Option> options() override { return {flag("--man", "Print a man page", is_man_)}; }

  Result<int> run(const std::vector<std::string>& /*operands*/) override {
    const Status printed = print(is_man_ ? man_page() : markdown_manual());
    return done_unless_failed(printed);
  }

 private:
  bool is_man_ = false;
};

}  // namespace

std::unique_ptr<Command> manual_command() { return std::make_unique<ManualCommand>(); }

}  // namespace warpglass::cli
