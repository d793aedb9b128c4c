#include "cli/recording_options.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "analysis/analysis.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/terminal.hpp"
#include "engine/destination.hpp"
#include "report/report.hpp"
#include "sensors/counter_rate.hpp"

namespace warpglass::cli {
namespace {

auto size_between(std::int64_t least, std::int64_t most) {
  return [=](std::string_view text) -> Result<std::int64_t> {
    auto size = parse_size(text);
    if (size && *size < least) return Error{"it must be at least " + format_bytes(least)};
    if (size && *size > most) return Error{"it must be at most " + format_bytes(most)};
    return size;
  };
}

Result<Duration> some_time(std::string_view text) {
  auto duration = parse_duration(text);
  if (duration && *duration == Duration{}) return Error{"it must be longer than 0"};
  return duration;
}

Result<OpenClMethod> opencl_method(std::string_view text) {
  if (const auto method = enum_named<OpenClMethod>(text)) return *method;
  return Error{fmt::format("'{}' is none of auto, layer, preload and off", text)};
}

}  // namespace

std::vector<Option> recorder_options(std::optional<std::string>& output, RecorderOptions& target) {
  constexpr std::int64_t kSmallestFile = 1 << 20;
  return {option("-o,--output", "PATH", "The .warp file, or its folder. %j, %h, %r and %p are job, host, rank and pid",
                 output, some_text),
          option("--delay", "TIME", "Start recording after so long, such as 90s or 5m", target.delay, parse_duration),
          option("--duration", "TIME", "Stop recording after so long. The program runs on", target.duration, some_time),
          option("--overhead", "PCT", "Trace in windows, so as to slow the program by about so much at most",
                 target.overhead_pct, percentage_between(0.01, 100)),
          option("--max-size", "SIZE", "Past this size, keep roll-ups, the start, outliers and the latest detail (2GB)",
                 target.most_bytes, size_between(kSmallestFile, INT64_MAX)),
          option("--counter-rate", "HZ", "Hardware counter samples a second; 0 for none (1000)",
                 target.sampler.counter_rate_hz, integer_between(0, kFastestCounterRateHz)),
          option("--stack-rate", "HZ", "Host stack samples a second; 0 for none (100)", target.stacks.rate_hz,
                 integer_between(0, 1000))};
}

std::vector<Option> injection_options(InjectionOptions& target) {
  return {option("--buffer-size", "SIZE", "Room for the events of each process, and again for its ranges (32MiB)",
                 target.buffer_bytes, size_between(wire::kSmallestRing, wire::kLargestRing)),
          option("--opencl", "METHOD", "How to trace OpenCL: auto, layer, preload or off (auto)", target.opencl,
                 opencl_method)};
}

void warn(const Error& error) { remark("warpglass", error); }

Status show_recorded(const Result<Recorded>& recorded) {
  if (!recorded) return recorded.error();
  const Recording& recording = recorded->recording;
  constexpr std::int64_t kSlowToAnalyse = 10'000'000;
  if (recording.row_count() > kSlowToAnalyse && !recorded->path.empty()) {
    remark(fmt::format("\n{} is complete. Analysing its {} events...\n", printable(recorded->path),
                       format_count(recording.row_count())));
  }
  const auto analysis = analyse(recording);
  if (!analysis) return analysis.error();
  remark("\n" +
         text_report(*analysis,
                     {.width = terminal_width(STDERR_FILENO), .colour = wants_colour(STDERR_FILENO), .brief = true}));
  if (recorded->path.empty()) return {};
  // Someone who writes -o trace.json expects JSON.
  const bool is_misnamed =
      contains(file_name_of(recorded->path), ".") && !recorded->path.ends_with(kRecordingExtension);
  if (is_misnamed) {
    warn({recorded->path + " is a .warp recording, whatever its name", "for another format, use warpglass export"});
  }
  remark(fmt::format("\nSaved {} ({}, {} dropped). Next: warpglass report {}\n", printable(recorded->path),
                     count_of(recording.row_count(), "event", "events"),
                     format_count(recording.catalog().count_of(ProblemKind::dropped)),
                     printable(shell_quoted(recorded->path))));
  return {};
}

}  // namespace warpglass::cli
