#include <unistd.h>

#include "base/files.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "cli/top/frame.hpp"
#include "cli/top/live.hpp"
#include "cli/top/log_lines.hpp"
#include "cli/top/moments.hpp"
#include "cli/top/replay.hpp"
#include "cli/top/screen.hpp"
#include "engine/inputs.hpp"

namespace warpglass::cli {
namespace {

using namespace std::chrono_literals;

constexpr Duration kUsualInterval = 1s;
// Long enough for NVML to give SM activity.
constexpr Duration kIntervalOfOneLook = 200ms;
constexpr Duration kShortestLiveInterval = 100ms;

Result<top::SortKey> sort_key_named(std::string_view name) {
  if (const auto key = enum_named<top::SortKey>(name)) return *key;
  return Error{"'" + std::string(name) + "' is not memory, busy, device, pid, user or command"};
}

class TopCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "top",
            .operands = "[FILE...]",
            .summary = "Watch every device's activity, processes and health, or replay a recording",
            .examples =
                "  warpglass top                                  press ? for the keys\n"
                "  warpglass top --once\n"
                "  warpglass top --csv --interval 5s > gpus.csv\n"
                "  warpglass top train.warp\n"};
  }

  std::vector<Option> options() override {
    return {flag("--once", "Print one picture, or one entry of a log, and exit", once_),
            flag("--json", "Print a line of JSON for each interval", json_),
            flag("--csv", "Print a row for each device and interval", csv_),
            option("--interval", "TIME", "Between entries of a log, or columns of a graph (1s)", interval_,
                   duration_between(1ms, 24h)),
            option("--count", "N", "End a log after so many intervals", count_, integer_between(1, 1'000'000'000)),
            option("--from", "TIME", "Where in a recording to start", from_, parse_duration),
            option("--sort", "KEY", "Of processes: memory (the default), busy, device, pid, user or command",
                   view_.sort, sort_key_named),
            flag("--ascii", "Draw with ASCII only", view_.ascii),
            flag("--no-counters", "Leave the hardware counters to other tools", no_counters_)};
  }

  Result<int> run(const std::vector<std::string>& operands) override {
    if (const Status status = check_options(!operands.empty()); !status) return status.error();
    view_.ascii |= !top::adopt_locale();
    if (once_) count_ = 1;
    if (!operands.empty()) return replay(operands);

    top::LiveFeed feed{once_ ? kIntervalOfOneLook : interval_.value_or(kUsualInterval), !no_counters_ && !once_};
    const Result<int> status = watch(feed);
    if (!status) remark("error", status.error());
    // A driver's exit handlers could wait for a thread that is stuck in that driver.
    _exit(status ? *status : kBadInput);
  }

 private:
  bool is_log() const { return json_ || csv_; }

  Status check_options(bool is_replay) const {
    if (json_ && csv_) return Error{"--json and --csv cannot be used together", "choose one"};
    if (count_ && (once_ || !is_log()))
      return Error{"--count is for a log", "use it with --json or --csv, and not --once"};
    if (from_ && !is_replay) return Error{"--from is for a replay", "name a recording, or leave it out"};
    if (!is_replay && interval_ && *interval_ < kShortestLiveInterval) {
      return Error{"sensors are not read more often than every 100ms", "give a longer --interval"};
    }
    if (!is_replay) {
      if (Status root = Sysroot::from_environment().check(); !root) return root;
    }
    return once_ || is_log() ? Status{} : top::check_terminal();
  }

  Result<int> watch(top::LiveFeed& feed) {
    if (is_log()) {
      feed.follow([&](const top::Moment& moment) { return log(moment, false); });
      return logged();
    }
    if (once_) feed.settle();
    return show(feed);
  }

  Result<int> replay(const std::vector<std::string>& paths) {
    const auto recording = open_inputs(paths);
    if (!recording) return recording.error();
    const std::string doing = "replaying " + paths.front();
    if (is_log()) {
      const Status status = top::for_each_moment(
          *recording, interval_.value_or(kUsualInterval),
          [&](const auto& moment) { return moment.elapsed < from_.value_or(Duration{}) || log(moment, true); });
      if (!status) return status.error().while_doing(doing);
      return entries_ > 0 ? logged() : past_the_end();
    }
    const std::string name = paths.size() > 1 ? count_of(std::ssize(paths), "file", "files")
                                              : std::string(file_name_of(real_path(paths.front())));
    auto feed = top::ReplayFeed::load(*recording, name, interval_);
    if (!feed) return feed.error().while_doing(doing);
    const Duration length = feed->model().replay->length;
    if (from_ > length) return past_the_end();
    feed->seek(from_.value_or(once_ ? length : Duration{}));
    return show(*feed);
  }

  static Error past_the_end() { return {"--from is past the recording's last sample", "give an earlier time"}; }

  Result<int> show(top::Feed& feed) const {
    const bool colour = wants_colour(STDOUT_FILENO);
    if (!once_) return top::run_screen(feed, view_, colour);
    const int width = static_cast<int>(terminal_width(STDOUT_FILENO));
    const Status status = print(top::draw_still(feed.model(), view_, width).text(colour));
    return done_unless_failed(status);
  }

  // Returns whether more is wanted.
  bool log(const top::Moment& moment, bool is_replay) {
    printed_ = print(json_ ? top::json_line(moment, is_replay)
                           : (entries_ == 0 ? top::csv_header() : "") + top::csv_rows(moment));
    return ++entries_ != count_ && printed_;
  }

  Result<int> logged() const { return done_unless_failed(printed_); }

  bool once_ = false;
  bool json_ = false;
  bool csv_ = false;
  bool no_counters_ = false;
  std::optional<Duration> interval_;
  std::optional<Duration> from_;
  std::optional<int> count_;
  top::View view_;
  std::int64_t entries_ = 0;
  Status printed_;
};

}  // namespace

std::unique_ptr<Command> top_command() { return std::make_unique<TopCommand>(); }

}  // namespace warpglass::cli
