#include <unistd.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "engine/inputs.hpp"
#include "report/report.hpp"

namespace warpglass::cli {
namespace {

class ReportCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "report",
            .operands = "FILE...",
            .summary = "Say why a recorded run was slow. Also reads other tools' traces, and folders of either",
            .least_operands = 1};
  }

  std::vector<Option> options() override { return {flag("--json", "Print one JSON document", json_)}; }

  Result<int> run(const std::vector<std::string>& operands) override {
    const auto recording = open_inputs(operands);
    if (!recording) return recording.error();
    const auto analysis = analyse(*recording);
    if (!analysis) return analysis.error();
    const TextOptions layout{.width = terminal_width(STDOUT_FILENO), .colour = wants_colour(STDOUT_FILENO)};
    const Status status = print(json_ ? json_report(*analysis) : text_report(*analysis, layout));
    return status ? Result<int>{kDone} : status.error();
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace warpglass::cli
