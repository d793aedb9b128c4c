#include "base/decimal.hpp"
#include "base/text.hpp"
#include "cli/recording_options.hpp"
#include "cli/terminal.hpp"
#include "engine/attach.hpp"

namespace warpglass::cli {
namespace {

class RecordCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "record",
            .summary = "Record what is already running, and say why it is slow",
            .examples =
                "Kernels are traced in programs that were started with `warpglass env`. Any other is judged from "
                "counters,\n"
                "sensors and stacks.\n\n"
                "  warpglass record --pid 4242 --duration 20s"};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = recorder_options(output_, options_);
    all.insert(all.begin(), option("-p,--pid", "PID", "This process and its descendants, instead of the whole machine",
                                   pid_, integer_between(1, INT32_MAX)));
    return all;
  }

  Result<int> run(const std::vector<std::string>& operands) override {
    if (!operands.empty()) {
      const std::string words = printable(shell_command(operands));
      return Error{"unexpected " + words + ": record is for what is already running",
                   parse_integer(words) ? "warpglass record --pid " + words : "warpglass run -- " + words};
    }
    if (!options_.duration) remark("Recording until Ctrl-C.\n");
    const Status status = show_recorded(record_running(pid_, output_, options_, warn));
    return done_unless_failed(status);
  }

 private:
  std::optional<std::int64_t> pid_;
  std::optional<std::string> output_;
  RecorderOptions options_;
};

}  // namespace

std::unique_ptr<Command> record_command() { return std::make_unique<RecordCommand>(); }

}  // namespace warpglass::cli
