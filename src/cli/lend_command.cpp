#include "capture/program.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "sensors/counters/share_client.hpp"
#include "sensors/nvml/visibility.hpp"

namespace warpglass::cli {
namespace {

class LendCommand final : public Command {
 public:
  Usage usage() const override {
    return {
        .name = "lend",
        .operands = "-- COMMAND...",
        .summary = "Free the hardware counters while another profiler runs",
        .examples =
            "A GPU allows one sampler. The warpglass that holds the counters, usually `serve`, takes them back when\n"
            "the command ends. CUDA_VISIBLE_DEVICES chooses the GPUs.\n\n"
            "  warpglass lend -- ncu --set full ./app",
        .least_operands = 1,
        .wraps_program = true,
        .failure_status = kOwnFailure};
  }

  std::vector<Option> options() override {
    return {option("--counter-group", "GROUP", "Trust a holder who is in this group", group_, group_named)};
  }

  Result<int> run(const std::vector<std::string>& command) override {
    // Before the driver starts threads. The command is a child, so that the loans outlast its closing of descriptors.
    Program program;
    std::vector<FileDescriptor> loans;
    for (const Gpu& gpu : visible_gpus(list_gpus())) {
      auto loan = borrow_counters(gpu.uuid, group_);
      if (!loan) return loan.error().while_doing("cannot borrow the counters of GPU " + std::to_string(gpu.index));
      loans.push_back(std::move(*loan));
    }
    if (const auto failure = program.start(command, {})) {
      remark("error", failure->error);
      return failure->status;
    }
    for (;;) {
      if (const auto ending = program.wait(std::chrono::minutes{1})) end_like(*ending);
    }
  }

 private:
  std::optional<gid_t> group_ = group_from_environment();
};

}  // namespace

std::unique_ptr<Command> lend_command() { return std::make_unique<LendCommand>(); }

}  // namespace warpglass::cli
