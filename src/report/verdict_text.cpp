#include <fmt/core.h>

#include "analysis/findings/findings.hpp"
#include "base/units.hpp"
#include "model/incident_notice.hpp"
#include "report/sections.hpp"
#include "report/time_parts.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kBriefFindings = 3;
constexpr double kNotableDrift = 0.05;
constexpr double kIdleWorthABriefTable = 0.1;

void write_details(Page& page, const Finding& finding) {
  const std::string cause{name_of(finding.cause)};
  page.labelled("Cause", cause);
  for (const std::string& evidence : finding.evidence)
    page.labelled(&evidence == finding.evidence.data() ? "Evidence" : "", evidence);
  if (finding.where && !contains(finding.summary, describe(*finding.where)))
    page.labelled("Where", describe(*finding.where));
  page.labelled("Try", finding.advice);
}

void write_unchecked(Page& page, const UncheckedCauses& unchecked) {
  if (unchecked.causes.empty()) return;
  std::vector<std::string> names;
  names.reserve(unchecked.causes.size());
  for (const Cause cause : unchecked.causes) names.emplace_back(name_of(cause));
  page.gap();
  page.paragraph(fmt::format("Not checked for {}: {}.", joined(names, " or "), unchecked.why), Tone::faint);
}

std::string left_out(const Steps& steps) {
  std::vector<std::string> parts;
  if (steps.warm_up > 0) parts.push_back(count_of(steps.warm_up, "step", "steps") + " of warm-up");
  if (steps.part_cycle > 0)
    parts.push_back(count_of(steps.part_cycle, "step", "steps") + " short of a whole cycle of stalls");
  Duration paused{};
  for (const TimeRange pause : steps.pauses) paused += pause.length();
  if (!steps.pauses.empty())
    parts.push_back(count_of(std::ssize(steps.pauses), "pause", "pauses") + " of " + format_duration(paused));
  if (steps.uncovered > 0)
    parts.push_back(count_of(steps.uncovered, "stretch", "stretches") + " that the tracer did not see whole");
  return joined(parts, ", ");
}

void write_step_notes(Page& page, const Steps& steps, Time origin) {
  if (const std::string text = left_out(steps); !text.empty()) page.labelled("Left out", text);
  if (steps.may_be_layers) {
    page.labelled("Note",
                  "if the program's step is several identical layers, this is one of them: mark each step with an NVTX "
                  "range named step",
                  Tone::faint);
  }
  if (steps.change) {
    page.labelled(
        "Change",
        fmt::format("from {} to {} a step, {} into the recording: {}", format_duration(steps.change->before.duration),
                    format_duration(steps.change->after.duration),
                    format_duration(steps.change->after.range.start - origin), explain(*steps.change)));
  } else if (steps.drift && std::abs(*steps.drift) >= kNotableDrift) {
    page.labelled("Drift", fmt::format("the last third of the steps take {} {} than the first",
                                       format_percent(std::abs(*steps.drift)), *steps.drift > 0 ? "longer" : "less"));
  }
  if (steps.kinds.size() < 2) return;
  for (const StepKind& kind : steps.kinds) {
    page.labelled(&kind == steps.kinds.data() ? "Kinds" : "",
                  fmt::format("{} of {}, with {}", count_of(kind.count, "step", "steps"), format_duration(kind.mean),
                              count_of(kind.kernels, "kernel", "kernels")));
  }
}

std::string of_device(const Analysis& analysis) {
  const DeviceTotals* device = analysis.judged ? analysis.totals.device(analysis.judged->device) : nullptr;
  return device && analysis.totals.devices.size() > 1 ? " on " + label_of(*device) : "";
}

}  // namespace

void write_verdict(Page& page, const Analysis& analysis) {
  for (const Problem& problem : analysis.problems) {
    if (!problem.detail.starts_with(kIncidentNotice)) continue;
    page.paragraph(problem.detail, Tone::strong);
    if (!problem.fix.empty()) page.labelled("Action", problem.fix);
    page.gap();
  }
  page.paragraph(analysis.verdict, Tone::strong);
  const std::vector<Finding>& findings = analysis.findings;
  const std::size_t shown = std::min(findings.size(), page.options().brief ? kBriefFindings : findings.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const Finding& finding = findings[index];
    if (index > 0) page.heading(finding.summary + " " + gain_of(analysis, finding));
    write_details(page, finding);
  }
  if (shown < findings.size())
    page.note(fmt::format("... and {} more in the full report", findings.size() - shown), Tone::faint);
  write_unchecked(page, analysis.unchecked);
  if (!analysis.window || !analysis.totals.extent) return;
  page.gap();
  page.paragraph(fmt::format("This report is of the part from {} to {} into the recording.",
                             format_duration(analysis.totals.extent->start - analysis.origin),
                             format_duration(analysis.totals.extent->end - analysis.origin)));
}

void write_steps(Page& page, const Analysis& analysis) {
  if (!analysis.steps) return;
  const Steps& steps = *analysis.steps;
  const DurationStatistics& times = steps.times;
  page.heading(fmt::format("Steps{}, by {}", of_device(analysis),
                           steps.range_name.empty() ? "the order of kernels" : "the range " + steps.range_name));
  page.table({{{"Count"}, {"Mean"}, {"Median"}, {"p95"}, {"p99"}, {"Max"}, {"Outliers", TextColumn::extra}},
              {{format_count(steps.count), format_duration(times.mean), format_duration(times.median),
                format_duration(times.p95), format_duration(times.p99), format_duration(times.max),
                format_count(steps.outliers)}}});
  write_step_notes(page, steps, analysis.origin);
}

void write_idle_causes(Page& page, const Analysis& analysis) {
  const IdleFacts* idle = analysis.judged ? analysis.idle_on(analysis.judged->device) : nullptr;
  if (!idle || (!analysis.steps && analysis.findings.empty())) return;
  const TimeAccount& time = analysis.judged->time;
  if (page.options().brief && fraction(time.idle, time.known()) < kIdleWorthABriefTable) return;

  const std::int64_t steps = analysis.steps ? analysis.steps->count : 1;
  TextTable table{{{"Part", TextColumn::text}, {"Time"}, {"Share"}, {"", TextColumn::text}}};
  for (const TimePart& part : time_parts(time, *idle)) {
    table.rows.push_back({part.label, format_duration(part.time / steps),
                          format_percent(fraction(part.time, time.known())), part.where ? describe(*part.where) : ""});
  }
  page.heading(fmt::format("Where {} goes{}", analysis.steps ? "a step" : "the time", of_device(analysis)));
  page.table(std::move(table));
}

void write_ranks(Page& page, const Analysis& analysis) {
  const Ranks& ranks = analysis.ranks;
  if (ranks.ranks.empty() || (page.options().brief && ranks.collectives == 0)) return;
  TextTable table{{{"Device", TextColumn::text}, {"Time"}, {"Behind compute"}}};
  if (ranks.collectives > 0) table.columns.insert(table.columns.end(), {{"Came last"}, {"Waited"}});
  std::optional<Duration> clock_error;
  for (const RankFacts& rank : ranks.ranks) {
    const DeviceTotals& device = *analysis.totals.device(rank.device);
    const std::string absent{kNotAvailable};
    table.rows.push_back({label_of(device), format_duration(rank.communication),
                          format_percent(hidden_share(rank, device)),
                          rank.is_matched ? format_count(rank.arrived_last) : absent,
                          rank.is_matched ? format_duration(rank.waited) : absent});
    clock_error = std::max(clock_error, rank.clock_error);
  }
  page.heading(ranks.collectives > 0 ? fmt::format("Communication, with {} matched across ranks",
                                                   count_of(ranks.collectives, "collective", "collectives"))
                                     : "Communication");
  page.table(std::move(table));
  if (clock_error)
    page.note(fmt::format("Hosts are aligned on the ends of collectives, to about {}.", format_duration(*clock_error)),
              Tone::faint);
}

}  // namespace warpglass
