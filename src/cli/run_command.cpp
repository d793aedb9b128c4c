#include <cstdlib>

#include "base/text.hpp"
#include "cli/break_options.hpp"
#include "cli/recording_options.hpp"
#include "cli/site_options.hpp"
#include "cli/terminal.hpp"
#include "engine/run.hpp"
#include "server/feed/feed.hpp"
#include "server/serve.hpp"
#include "server/served_run.hpp"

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
                "  warpglass run --serve -- python train.py\n"
                "  warpglass run --serve --break 'loss > 10' -- python train.py\n"
                "  warpglass run --delay 2m --duration 30s -- torchrun --nproc-per-node 8 train.py\n"
                "  srun warpglass run -o runs/%j/ -- python train.py",
            .least_operands = 1,
            .wraps_program = true,
            .failure_status = kOwnFailure};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = recorder_options(options_.output, options_.recorder);
    for (Option& each : injection_options(options_.injection)) all.push_back(std::move(each));
    for (Option& each : break_options(options_.recorder.debug)) all.push_back(std::move(each));
    all.push_back(flag("--serve", "Show the run live in the dashboard, whose address goes to standard error", serves_));
    std::vector<Option> serving = site_options(site_);
    serving.push_back(history_option(history_bytes_, "256MiB"));
    serving.push_back(flag("--keep-serving", "Go on serving when the program has ended, until Ctrl-C", keeps_serving_));
    for (Option& each : serving) {
      each.set = [this, set = each.set](std::string_view text) {
        serves_ = true;
        return set(text);
      };
      all.push_back(std::move(each));
    }
    return all;
  }

  Result<int> run(const std::vector<std::string>& command) override {
    if (const debug::DebugOptions& debug = options_.recorder.debug;
        debug.rules.empty() && debug.action != debug::Action::hold)
      warn({"--on-break does nothing without a rule", "add --break RULE"});
    if (const Status listening = serves_ ? listen(shell_command(command)) : Status{}; !listening)
      return listening.error();
    const auto ending = run_program(command, options_, warn, [this](const Result<Recorded>& recorded) {
      if (served_) served_->end(recorded ? recorded->path : "");
      if (const Status status = show_recorded(recorded); !status) warn(status.error());
    });
    if (ending && served_ && keeps_serving_) serve_on();
    if (served_) served_->feed().hang_up();
    if (ending) end_like(*ending);
    remark("error", ending.error().error);
    return ending.error().status;
  }

 private:
  Status listen(const std::string& title) {
    auto site = Site::listen(site_);
    if (!site) return site.error();
    remark(site->addresses().full + "\n" + more_addresses(site->addresses()));
    options_.on_started = [this, title, listening = std::make_shared<Site>(std::move(*site))] {
      // The recorder does this too, but by then other threads would be reading the environment.
      unsetenv("CUDA_INJECTION64_PATH");
      served_.emplace(std::move(*listening), title, history_bytes_).open();
      return Audience{&served_->feed().outlet(), served_->desk()};
    };
    return {};
  }

  static void serve_on() {
    const SignalInbox signals;
    remark("The dashboard stays up until Ctrl-C.\n");
    while (!is_ended_within(signals, std::chrono::hours{1})) continue;
  }

  RunOptions options_;
  bool serves_ = false;
  bool keeps_serving_ = false;
  SiteOptions site_;
  std::int64_t history_bytes_ = 256 << 20;
  std::optional<ServedRun> served_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<RunCommand>(); }

}  // namespace warpglass::cli
