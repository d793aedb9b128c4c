#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"

namespace warpglass::cli {

inline constexpr int kDone = 0;
inline constexpr int kGateFailed = 1;
inline constexpr int kBadInput = 2;

inline Result<int> done_unless_failed(const Status& status) { return status ? Result<int>{kDone} : status.error(); }

struct Option {
  std::string names;       // "-o,--output"
  std::string value_name;  // empty for a flag
  std::string help;
  std::function<Status(std::string_view)> set;
  bool repeats = false;  // else the last one counts
};

// The targets must outlive the option.
Option flag(std::string names, std::string help, bool& target);

template <class Target, class Parse>
Option option(std::string names, std::string value_name, std::string help, Target& target, Parse parse) {
  return {std::move(names), std::move(value_name), std::move(help), [&target, parse](std::string_view text) -> Status {
            auto value = parse(text);
            if (!value) return value.error();
            target = std::move(*value);
            return {};
          }};
}

// Parsers for `option`, beside those of base/units.hpp.
Result<std::string> some_text(std::string_view text);
std::function<Result<int>(std::string_view)> integer_between(int least, int most);
std::function<Result<double>(std::string_view)> number_between(double least, double most);
std::function<Result<double>(std::string_view)> percentage_between(double least, double most);
std::function<Result<Duration>(std::string_view)> duration_between(Duration least, Duration most);

struct Usage {
  std::string name;
  std::string operands;  // "FILE..."
  std::string summary;
  std::string examples;
  std::size_t least_operands = 0;
  std::size_t most_operands = SIZE_MAX;
  bool wraps_program = false;  // the first operand ends our options
  int failure_status = kBadInput;
};

class Command;
using Commands = std::vector<std::unique_ptr<Command>>;

class Command {
 public:
  virtual ~Command() = default;

  virtual Usage usage() const = 0;
  virtual std::vector<Option> options() = 0;
  // Gives the exit status. An error is printed, and gives the usage's failure status.
  virtual Result<int> run(const std::vector<std::string>& operands) = 0;
};

// Commands under one word. Their usages have the whole name: "signal psd".
struct CommandGroup {
  std::string name;
  std::string summary;
  std::string examples;
  Commands commands;
};

// Each is in a file of its name, and listed in command_list.cpp.
std::unique_ptr<Command> run_command();
std::unique_ptr<Command> record_command();
std::unique_ptr<Command> env_command();
std::unique_ptr<Command> lend_command();

std::unique_ptr<Command> top_command();
std::unique_ptr<Command> serve_command();
std::unique_ptr<Command> fleet_command();

std::unique_ptr<Command> report_command();
std::unique_ptr<Command> diff_command();

std::unique_ptr<Command> export_command();

std::unique_ptr<Command> devices_command();
std::unique_ptr<Command> health_command();
std::unique_ptr<Command> doctor_command();
std::unique_ptr<Command> probe_command();

std::unique_ptr<Command> chart_command();

std::unique_ptr<Command> manual_command();
std::unique_ptr<Command> completions_command();

// All of the above, in the order of the help.
Commands single_commands();
CommandGroup signal_commands();

}  // namespace warpglass::cli
