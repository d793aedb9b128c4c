#include <unistd.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "engine/inputs.hpp"
#include "formats/import.hpp"
#include "report/diff_report.hpp"

namespace warpglass::cli {
namespace {

constexpr double kLargestLimitPercent = 10'000;

// Each trace of a folder is one run.
Result<std::vector<RunSummary>> runs_at(const std::string& path) {
  const auto files = files_at(path);
  if (!files) return files.error();
  std::vector<RunSummary> runs;
  for (const TraceFiles& trace : group_trace_files(*files)) {
    const std::string& file = trace.front();
    const auto recording = open_inputs(trace);
    if (!recording) return recording.error();
    const auto analysis = analyse(*recording);
    if (!analysis) return analysis.error().while_doing("cannot read " + file);
    auto run = summarise_run(*analysis, file);
    if (!run) return run.error();
    runs.push_back(std::move(*run));
  }
  return runs;
}

class DiffCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "diff",
            .operands = "A B",
            .summary = "Say what changed from A to B. Each is a recording, a trace, or a folder of repeated runs",
            .examples = "  warpglass diff before.warp after.warp\n  warpglass diff main/ branch/ --fail-if-slower 10",
            .least_operands = 2,
            .most_operands = 2};
  }

  std::vector<Option> options() override {
    return {flag("--json", "Print one JSON document", json_),
            option("--fail-if-slower", "PCT", "Exit with 1 if B takes over this much more time than A", limit_percent_,
                   percentage_between(0, kLargestLimitPercent))};
  }

  Result<int> run(const std::vector<std::string>& operands) override {
    auto a = runs_at(operands[0]);
    if (!a) return a.error();
    auto b = runs_at(operands[1]);
    if (!b) return b.error();
    const auto limit = limit_percent_ ? std::optional{*limit_percent_ / 100} : std::nullopt;
    const auto comparison = compare_runs(std::move(*a), std::move(*b), limit);
    if (!comparison) return comparison.error();
    const TextOptions text{.width = terminal_width(STDOUT_FILENO), .colour = wants_colour(STDOUT_FILENO)};
    const Status status = print(json_ ? diff_json_report(*comparison) : diff_text_report(*comparison, text));
    if (!status) return status.error();
    return comparison->gate && !comparison->gate->passed ? kGateFailed : kDone;
  }

 private:
  bool json_ = false;
  std::optional<double> limit_percent_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace warpglass::cli
