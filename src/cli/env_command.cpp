#include "base/text.hpp"
#include "cli/recording_options.hpp"
#include "cli/terminal.hpp"

namespace warpglass::cli {
namespace {

class EnvCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "env",
            .operands = "[-- COMMAND...]",
            .summary = "Start a program with a dormant tracer, which `record` can wake",
            .examples =
                "With no command, it prints the variables for a shell.\n\n"
                "  warpglass env -- python serve.py\n"
                "  eval \"$(warpglass env)\"",
            .wraps_program = true,
            .failure_status = kOwnFailure};
  }

  std::vector<Option> options() override { return injection_options(options_); }

  Result<int> run(const std::vector<std::string>& command) override {
    auto injection = plan_injection(options_);
    if (!injection) return injection.error();
    for (const Error& warning : injection->warnings) warn(warning);
    injection->variables[wire::kWakeableVariable] = "1";
    if (!command.empty()) {
      const StartFailure failure = replace_process(command, injection->variables);
      remark("error", failure.error);
      return failure.status;
    }
    std::string script;
    for (const auto& [name, value] : injection->variables) {
      if (!value.empty()) script += "export " + name + "=" + shell_quoted(value) + "\n";
    }
    const Status status = print(script);
    return done_unless_failed(status);
  }

 private:
  InjectionOptions options_;
};

}  // namespace

std::unique_ptr<Command> env_command() { return std::make_unique<EnvCommand>(); }

}  // namespace warpglass::cli
