#include "cli/command.hpp"

namespace warpglass::cli {
namespace {

class ChartCommand final : public Command {
 public:
  Usage usage() const override { return {.name = "chart", .operands = "FILE...", .summary = "Draw a chart"}; }
  std::vector<Option> options() override { return {}; }
  Result<int> run(const std::vector<std::string>& /*files*/) override { return Error{"this build draws no charts"}; }
};

}  // namespace

std::unique_ptr<Command> chart_command() { return std::make_unique<ChartCommand>(); }

}  // namespace warpglass::cli
