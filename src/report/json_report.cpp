#include "report/json_sections.hpp"
#include "report/kernel_table.hpp"
#include "report/report.hpp"

namespace warpglass {
namespace {

void write_process(JsonWriter& json, const Process& process) {
  json.field("pid", process.pid);
  json.field("rank", process.rank);
  json.text_or_null("command", process.command);
  json.field("exit_code", process.exit_code);
  json.field("exit_signal", process.exit_signal);
}

void write_loss(JsonWriter& json, const Analysis& analysis) {
  json.field("dropped_events", analysis.count_of(ProblemKind::dropped));
  json.field("unreadable_events", analysis.count_of(ProblemKind::unreadable));
  json.field("truncated", analysis.count_of(ProblemKind::truncated) > 0);
  json.field("untimed_events", analysis.count_of(ProblemKind::untimed));
  json.field("negative_durations", analysis.count_of(ProblemKind::negative_duration));
  json.field("repaired_names", analysis.count_of(ProblemKind::repaired_text));
  json.field("discarded_samples", analysis.count_of(ProblemKind::discarded_samples));
  json.field("untraced", analysis.count_of(ProblemKind::untraced) > 0);
  json.objects("problems", analysis.problems, [&](const Problem& problem) {
    json.field("kind", name_of(problem.kind));
    json.field("count", problem.count);
    json.field("detail", problem.detail);
    json.text_or_null("fix", problem.fix);
  });
  json.objects("doubts", analysis.caveats, [&](const Caveat& caveat) {
    json.field("kind", name_of(caveat.kind));
    json.field("count", caveat.count);
    json.field("detail", caveat.detail);
  });
}

}  // namespace

std::string json_report(const Analysis& analysis) {
  return json_object(
             [&](JsonWriter& json) {
               write_verdict(json, analysis);
               write_devices(json, analysis);
               write_kernels(json, analysis.kernels);
               write_totals(json, analysis.totals);
               json.objects("processes", analysis.processes,
                            [&](const Process& process) { write_process(json, process); });
               json.object("loss", [&] { write_loss(json, analysis); });
             },
             JsonWriter::Layout::indented) +
         '\n';
}

}  // namespace warpglass
