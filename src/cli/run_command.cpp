#include "cli/recording_options.hpp"
#include "cli/terminal.hpp"
#include "engine/run.hpp"

namespace warpglass::cli {
namespace {

class RunCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "run",
            .operands = "-- COMMAND...",
            .summary = "Run a program, record it, and say why it is slow",
            .examples =
                "The verdict goes to standard error. The exit status is the program's, or 125 to 127 when it could not "
                "start.\n\n"
                "  warpglass run -- python train.py\n"
                "  warpglass run --delay 2m --duration 30s -- torchrun --nproc-per-node 8 train.py\n"
                "  srun warpglass run -o runs/%j/ -- python train.py",
            .least_operands = 1,
            .wraps_program = true,
            .failure_status = kOwnFailure};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = recorder_options(options_.output, options_.recorder);
    for (Option& each : injection_options(options_.injection)) all.push_back(std::move(each));
    return all;
  }

  Result<int> run(const std::vector<std::string>& command) override {
    const auto ending = run_program(command, options_, warn, [](const Result<Recorded>& recorded) {
      if (const Status status = show_recorded(recorded); !status) warn(status.error());
    });
    if (ending) end_like(*ending);
    remark("error", ending.error().error);
    return ending.error().status;
  }

 private:
  RunOptions options_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<RunCommand>(); }

}  // namespace warpglass::cli
