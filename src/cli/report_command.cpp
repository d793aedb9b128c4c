#include <fmt/core.h>
#include <unistd.h>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "engine/inputs.hpp"
#include "report/html_report.hpp"
#include "report/kernel_detail.hpp"
#include "report/pictures.hpp"
#include "report/report.hpp"
#include "server/feed/snapshot.hpp"

namespace warpglass::cli {
namespace {

constexpr chart::Size kPictureSize{1400, 860};

bool is_picture(std::string_view start) { return chart::format_of_bytes(start).has_value(); }

bool is_html_report(std::string_view start) {
  return start.starts_with(kHtmlReportStart) && contains(start, " - warpglass</title>");
}

Status check_output(const std::optional<std::string>& path, std::string_view what, bool (&is_ours)(std::string_view)) {
  Status status = path ? check_replaceable(*path, what, is_ours) : Status{};
  if (status || status.error().fix.empty()) return status;
  return Error{status.error().message, "choose another name"};
}

Result<std::string> page_of(const Recording& recording, std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  const std::string title{file_name_of(path)};
  const auto snapshot = feed::feed_snapshot(recording, title);
  return snapshot ? Result<std::string>{html_report(title, *snapshot)} : snapshot.error();
}

Status save_report(const std::string& path, const Result<std::string>& content) {
  if (!content) return content.error();
  return save_whole_file(path, *content);
}

// Ranks, and programs on different GPUs, belong together. Two of our recordings of one GPU are mostly two runs.
void warn_of_mixed_runs(const Analysis& analysis, const std::vector<std::string>& operands) {
  const auto has_ended = [](const Process& process) {
    return !process.rank && (process.exit_code || process.exit_signal);
  };
  const auto runs = std::count_if(analysis.processes.begin(), analysis.processes.end(), has_ended);
  if (!analysis.is_live || runs < 2 || analysis.totals.devices.size() != 1) return;
  remark("warpglass", {fmt::format("these are {} runs on one GPU, and they are judged as one", runs),
                       "to compare runs: warpglass diff " + (operands.size() == 2 ? shell_command(operands) : "A B")});
}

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
        option("--html", "OUT", "Also save the dashboard as one file, which needs no server", html_, some_text),
        option("--png", "OUT", "Also save the verdict as a picture: PNG, or WebP when the name ends in .webp", png_,
               some_text),
        option("--size", "WxH[@RATIO]", "Of that picture; 1400x860 by default", size_, chart::parse_size),
        flag("--light", "Draw it on white", light_),
        option("--from", "TIME", "Leave out what came before this time from the start, such as 90s or 5m", part_.from,
               parse_duration),
        option("--to", "TIME", "Leave out what came after this time from the start", part_.to, parse_duration)};
  }

  Result<int> run(const std::vector<std::string>& operands) override {
    if (const Status usable = check_outputs(); !usable) return usable.error();
    const auto recording = open_inputs(operands);
    if (!recording) return recording.error();
    const auto analysis = analyse(*recording, part_);
    if (!analysis) return analysis.error();
    warn_of_mixed_runs(*analysis, operands);
    const TextOptions layout{
        .width = terminal_width(STDOUT_FILENO), .colour = wants_colour(STDOUT_FILENO), .brief = brief_};
    const Result<std::string> report = report_of(*analysis, layout);
    if (!report) return report.error();
    if (const Status saved = save_files(*recording, *analysis, operands.front()); !saved) return saved.error();
    const Status status = print(*report);
    return done_unless_failed(status);
  }

 private:
  Result<std::string> report_of(const Analysis& analysis, const TextOptions& layout) const {
    if (!kernel_) return json_ ? json_report(analysis) : text_report(analysis, layout);
    return json_ ? kernel_json_report(analysis, *kernel_) : kernel_text_report(analysis, *kernel_, layout);
  }

  // Before the analysis, which may take long.
  Status check_outputs() const {
    if (!png_ && (size_ || light_)) return Error{"--size and --light are for a picture", "add --png OUT"};
    if (html_ && html_ == png_) return Error{"--html and --png name the same file"};
    if (html_ && (part_.from || part_.to)) {
      return Error{"--html saves the whole recording, so it cannot go with --from or --to"};
    }
    if (Status page = check_output(html_, "a report of ours", is_html_report); !page) return page;
    return check_output(png_, "a picture", is_picture);
  }

  Status save_files(const Recording& recording, const Analysis& analysis, const std::string& input) const {
    if (html_ || png_) remove_output_if_interrupted();
    if (Status page = html_ ? save_report(*html_, page_of(recording, input)) : Status{}; !page) return page;
    if (!png_) return {};
    const chart::Options options{size_.value_or(kPictureSize), light_ ? chart::Theme::light : chart::Theme::dark,
                                 chart::format_of_path(*png_).value_or(chart::Format::png)};
    return save_report(*png_, verdict_picture(recording, analysis, options));
  }

  bool json_ = false;
  bool light_ = false;
  std::optional<std::string> html_;
  std::optional<std::string> png_;
  std::optional<chart::Size> size_;
  bool brief_ = false;
  std::optional<std::string> kernel_;
  AnalysisOptions part_;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace warpglass::cli
