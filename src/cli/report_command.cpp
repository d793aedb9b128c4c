#include <unistd.h>

#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "engine/inputs.hpp"
#include "report/kernel_detail.hpp"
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

  std::vector<Option> options() override {
    return {
        flag("--json", "Print one JSON document", json_),
        flag("--brief", "Print only the verdict, the time accounting, the top kernels and the losses", brief_),
        option("--kernel", "REGEX", "Print all that is known of the kernels whose name matches", kernel_, some_text),
        option("--from", "TIME", "Leave out what came before this time from the start, such as 90s or 5m", part_.from,
               parse_duration),
        option("--to", "TIME", "Leave out what came after this time from the start", part_.to, parse_duration)};
  }

  Result<int> run(const std::vector<std::string>& operands) override {
    const auto recording = open_inputs(operands);
    if (!recording) return recording.error();
    const auto analysis = analyse(*recording, part_);
    if (!analysis) return analysis.error();
    const TextOptions layout{
        .width = terminal_width(STDOUT_FILENO), .colour = wants_colour(STDOUT_FILENO), .brief = brief_};
    const Result<std::string> report = report_of(*analysis, layout);
    if (!report) return report.error();
    const Status status = print(*report);
    return status ? Result<int>{kDone} : status.error();
  }

 private:
  Result<std::string> report_of(const Analysis& analysis, const TextOptions& layout) const {
    if (!kernel_) return json_ ? json_report(analysis) : text_report(analysis, layout);
    return json_ ? kernel_json_report(analysis, *kernel_) : kernel_text_report(analysis, *kernel_, layout);
  }

  bool json_ = false;
  bool brief_ = false;
  std::optional<std::string> kernel_;
  AnalysisOptions part_;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace warpglass::cli
