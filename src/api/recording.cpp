#include "api/recording.hpp"

#include "analysis/origin.hpp"
#include "api/boundary.hpp"
#include "api/choices.hpp"
#include "api/recording_table.hpp"
#include "api/recording_verdict.hpp"
#include "base/output_file.hpp"
#include "engine/inputs.hpp"
#include "formats/export.hpp"
#include "model/merge.hpp"
#include "report/html_report.hpp"
#include "report/report.hpp"
#include "server/feed/snapshot.hpp"
#include "store/chunk_file.hpp"
#include "store/save_recording.hpp"

namespace warpglass::api {
namespace {

enum class ReportFormat : std::uint8_t { text, json, html };
constexpr auto enum_names(ReportFormat) { return std::array{"text", "json", "html"}; }

warpglass_status with_recording(const warpglass_recording* recording, FunctionRef<Status()> body) noexcept {
  return guarded([&]() -> Status {
    if (recording == nullptr) return Error{"the recording is null"};
    const std::lock_guard lock{recording->mutex};
    return body();
  });
}

Result<AnalysisOptions> part_from(const warpglass_recording_options& options) {
  const auto is_sound = [](std::int64_t ns) { return ns >= 0 && ns <= kMaxNanoseconds; };
  if (!is_sound(options.from_ns) || !is_sound(options.to_ns))
    return Error{"the part of a recording must lie from 0 to 95 years after its start"};
  if (options.to_ns != 0 && options.to_ns <= options.from_ns)
    return Error{"the part of a recording must end after it begins"};
  AnalysisOptions part;
  if (options.from_ns != 0) part.from = Duration{options.from_ns};
  if (options.to_ns != 0) part.to = Duration{options.to_ns};
  return part;
}

TimeRange range_of(const warpglass_recording& recording) {
  const AnalysisOptions& part = recording.options;
  TimeRange range;
  if (!part.from && !part.to) return range;
  const Time origin = part.origin ? *part.origin : start_of(recording.recording);
  if (part.from) range.start = origin + *part.from;
  if (part.to) range.end = origin + *part.to;
  return range;
}

Result<std::string> report_of(const warpglass_recording& recording, const warpglass_report_options& options) {
  Choices choices;
  const ReportFormat format = choices.of("format", options.format, ReportFormat::text);
  if (!choices.status()) return choices.status().error();
  if (options.width < 0) return Error{"the width of a report cannot be negative"};
  if (format == ReportFormat::html) {
    if (recording.options.from || recording.options.to)
      return Error{"the page holds a whole recording", "open it without choosing a part"};
    const auto snapshot = feed::feed_snapshot(recording.recording, recording.title);
    return snapshot ? Result<std::string>{html_report(recording.title, *snapshot)} : snapshot.error();
  }
  const auto analysis = recording.analysis();
  if (!analysis) return analysis.error();
  if (format == ReportFormat::json) return json_report(**analysis);
  TextOptions layout{.brief = options.is_brief != 0};
  if (options.width != 0) layout.width = options.width;
  return text_report(**analysis, layout);
}

Status save_as(const Recording& recording, const std::string& path) {
  if (lowercased(path).ends_with(".warp")) {
    if (Status free = check_recording_destination(path); !free) return free;
    return save_recording(path, [&](Sink& sink) { return Merger{sink}.add(recording); });
  }
  const auto options = export_options_for(path);
  if (!options) {
    return Error{"cannot tell the format from the name " + path, "end it in .warp, .json, .json.gz, .csv or .sqlite"};
  }
  const Status free =
      check_replaceable(path, "an export of warpglass", [&](std::string_view) { return is_export(path); });
  return free ? export_trace(recording, path, *options) : Error{free.error().message, "choose another name"};
}

}  // namespace
}  // namespace warpglass::api

using namespace warpglass;

Result<const Analysis*> warpglass_recording::analysis() const {
  if (!analysed) {
    auto result = analyse(recording, options);
    if (!result) return result.error();
    analysed = std::move(*result);
  }
  return &*analysed;
}

warpglass_status warpglass_recording_open(const char* const* paths, size_t count,
                                          const warpglass_recording_options* options, warpglass_recording** recording) {
  return api::guarded([&]() -> Status {
    if (recording == nullptr) return Error{"the place for the recording is null"};
    if (paths == nullptr || count == 0) return Error{"a recording needs at least one path"};
    if (std::count(paths, paths + count, nullptr) > 0) return Error{"a path is null"};
    auto part = api::part_from(api::options_from(options));
    if (!part) return part.error();
    auto opened = open_inputs({paths, paths + count});
    if (!opened) return opened.error();
    const std::string title = repaired_utf8(file_name_of(real_path(paths[0])));
    *recording = new warpglass_recording{std::move(*opened), title, std::move(*part)};
    return {};
  });
}

void warpglass_recording_free(warpglass_recording* recording) { delete recording; }

warpglass_status warpglass_recording_save(const warpglass_recording* recording, const char* path) {
  return api::with_recording(recording, [&] { return api::save_as(recording->recording, api::text_or_empty(path)); });
}

warpglass_status warpglass_recording_report(const warpglass_recording* recording,
                                            const warpglass_report_options* options, warpglass_buffer* report) {
  return api::with_recording(recording, [&] {
    auto text = api::report_of(*recording, api::options_from(options));
    return text ? api::hand_over(std::move(*text), report) : text.error();
  });
}

warpglass_status warpglass_recording_verdict(const warpglass_recording* recording, const warpglass_verdict** verdict) {
  return api::with_recording(recording, [&]() -> Status {
    if (verdict == nullptr) return Error{"the place for the verdict is null"};
    const auto analysis = recording->analysis();
    if (!analysis) return analysis.error();
    if (!recording->verdict) recording->verdict = api::verdict_of(**analysis);
    *verdict = recording->verdict.get();
    return {};
  });
}

warpglass_status warpglass_recording_table(const warpglass_recording* recording, const char* name, const char* columns,
                                           warpglass_table** table) {
  return api::with_recording(recording, [&]() -> Status {
    if (table == nullptr) return Error{"the place for the table is null"};
    auto made = api::table_of(recording->recording, api::range_of(*recording), api::text_or_empty(name),
                              api::text_or_empty(columns));
    if (!made) return made.error();
    *table = made->release();
    return {};
  });
}

void warpglass_table_free(warpglass_table* table) { api::free_made(table); }
