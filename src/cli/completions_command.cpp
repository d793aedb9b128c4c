#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/reference.hpp"
#include "cli/terminal.hpp"

namespace warpglass::cli {
namespace {

using Reference = std::vector<CommandEntry>;

std::string_view group_of(std::string_view name) {
  return trimmed(name.substr(0, name.size() - last_word_of(name).size()));
}

std::string commands_in(std::string_view group, const Reference& reference) {
  std::vector<std::string> words;
  for (const CommandEntry& command : reference) {
    if (group_of(command.usage.name) == group) words.emplace_back(last_word_of(command.usage.name));
  }
  return joined(words, " ");
}

// The arms of a `case` that Bash and zsh both read. It is given the words before the cursor, each with a space after.
std::string case_arms(const Reference& reference) {
  std::string arms = fmt::format("    '') commands='{}' ;;\n    *' -- '*) ;;\n", commands_in("", reference));
  for (const auto& [usage, options, is_group] : reference) {
    std::string names = "--help";
    for (const OptionEntry& option : options) names += " " + joined(option.names, " ");
    arms += is_group ? fmt::format("    '{} ') commands='{}' ;;\n", usage.name, commands_in(usage.name, reference))
                     : fmt::format("    '{} '*) flags='{}' ;;\n", usage.name, names);
  }
  return arms;
}

std::string bash_completions(const Reference& reference) {
  return R"sh(_warpglass() {
  local before='' commands='' flags='' word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do before+="$word "; done
  case $before in
)sh" + case_arms(reference) +
         R"sh(  esac
  [[ $2 == -* ]] && commands=$flags
  mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$2")
}
complete -o default -F _warpglass warpglass
)sh";
}

std::string zsh_completions(const Reference& reference) {
  return R"sh(#compdef warpglass
_warpglass() {
  local before='' commands='' flags='' word
  for word in ${words[2,CURRENT-1]}; do before+="$word "; done
  case $before in
)sh" + case_arms(reference) +
         R"sh(  esac
  [[ $PREFIX == -* ]] && commands=$flags
  if [[ -n $commands ]]; then compadd -- ${=commands}; else _files; fi
}
if [[ $funcstack[1] == _warpglass ]]; then _warpglass "$@"; else compdef _warpglass warpglass; fi
)sh";
}

std::string fish_quoted(std::string_view text) { return "'" + backslashed(text, "'\\") + "'"; }

std::string fish_completions(const Reference& reference) {
  std::string script =
      "function __warpglass_after\n"
      "    string match -qr -- \"^\\S+ $argv[1]\" (string join ' ' -- (commandline -opc) '')\n"
      "end\n";
  for (const auto& [usage, options, is_group] : reference) {
    const std::string_view group = group_of(usage.name);
    script += fmt::format("complete -c warpglass -n \"__warpglass_after '{}{}\\$'\" -f -a {} -d {}\n", group,
                          group.empty() ? "" : " ", last_word_of(usage.name), fish_quoted(usage.summary));
    for (const OptionEntry& option : options) {
      script += fmt::format("complete -c warpglass -n \"__warpglass_after '{} '\"", usage.name);
      for (const std::string& name : option.names)
        script += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      script += fmt::format("{} -d {}\n", option.value_name.empty() ? "" : " -r", fish_quoted(option.help));
    }
  }
  return script;
}

Result<std::string> completions_for(const std::string& shell) {
  if (shell == "bash") return bash_completions(command_reference());
  if (shell == "zsh") return zsh_completions(command_reference());
  if (shell == "fish") return fish_completions(command_reference());
  return Error{"there are no completions for " + shell, "choose bash, zsh or fish"};
}

class CompletionsCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "completions",
            .operands = "SHELL",
            .summary = "Print completions for bash, zsh or fish",
            .examples = "  source <(warpglass completions bash)",
            .least_operands = 1,
            .most_operands = 1};
  }

  std::vector<Option> options() override { return {}; }

  Result<int> run(const std::vector<std::string>& operands) override {
    const auto script = completions_for(operands.front());
    if (!script) return script.error();
    const Status printed = print(*script);
    return done_unless_failed(printed);
  }
};

}  // namespace

std::unique_ptr<Command> completions_command() { return std::make_unique<CompletionsCommand>(); }

}  // namespace warpglass::cli
