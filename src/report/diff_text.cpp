#include <fmt/core.h>

#include <cmath>

#include "base/units.hpp"
#include "report/diff_report.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostRows = 8;
constexpr std::size_t kLongestDiffName = 200;
constexpr double kShownShare = 0.005;  // of the longer side's time
constexpr double kSaidAsFactor = 1.5;

std::string format_seconds(double time) { return time == 0 ? "-" : format_duration(rounded_duration(time * 1e9)); }
std::string format_change(double time) {
  return (time < 0 ? "-" : "+") + format_duration(rounded_duration(std::abs(time) * 1e9));
}
std::string format_ratio(double ratio) { return fmt::format("{:+.1f}%", (ratio - 1) * 100); }

std::string format_launches(double count) {
  return count >= 10 || std::abs(count - std::round(count)) < 0.05 ? format_count(std::llround(count))
                                                                   : fmt::format("{:.2f}", count);
}

std::string headline(const Comparison& comparison) {
  const double ratio = comparison.ratio;
  const double factor = std::max(ratio, 1 / ratio);
  const std::string times = fmt::format("{} took {} in A and {} in B.", comparison.by_step ? "a step" : "the run",
                                        format_seconds(comparison.a.seconds), format_seconds(comparison.b.seconds));
  if (comparison.direction == Direction::unchanged) return "No clear change: " + times;
  if (factor >= kSaidAsFactor)
    return fmt::format("B is {:.{}f} times as {}: {}", factor, factor < 10 ? 2 : 1, ratio > 1 ? "slow" : "fast", times);
  return fmt::format("B takes {:.1f}% {} time: {}", std::abs(ratio - 1) * 100, ratio > 1 ? "more" : "less", times);
}

std::string describe(const ComparedSide& side) {
  std::string text = side.files.front();
  if (side.files.size() > 1) text += fmt::format(" and {} more", side.files.size() - 1);
  if (side.steps) text += ", " + count_of(*side.steps, "step", "steps");
  return side.device.empty() ? text : text + ", on " + side.device;
}

void write_changes(Page& page, const Comparison& comparison, std::string_view title,
                   const std::vector<SpendingChange>& changes) {
  const bool are_kernels = &changes == &comparison.kernels;
  TextTable table{{{std::string{title}, TextColumn::text}, {"A"}, {"B"}, {"Change"}}};
  if (are_kernels) table.columns.push_back({"Launches", TextColumn::extra});
  const double least = kShownShare * std::max(comparison.a.seconds, comparison.b.seconds);
  for (const SpendingChange& change : changes) {
    if (table.rows.size() == kMostRows || std::abs(change.seconds()) < least) break;
    table.rows.push_back({are_kernels ? short_kernel_name(change.name, kLongestDiffName) : change.name,
                          format_seconds(change.a.seconds), format_seconds(change.b.seconds),
                          format_change(change.seconds())});
    if (!are_kernels) continue;
    const std::string a = format_launches(change.a.count);
    const std::string b = format_launches(change.b.count);
    table.rows.back().push_back(a == b ? a : fmt::format("{} to {}", a, b));
  }
  if (table.rows.empty()) return;
  page.gap();
  page.table(std::move(table));
}

std::string gain_of(const Finding& finding) {
  return finding.speedup ? fmt::format(" ({:.2f}x to gain)", *finding.speedup) : "";
}

void write_findings(Page& page, const std::vector<FindingChange>& findings) {
  if (findings.empty()) return;
  page.heading("Findings");
  for (const FindingChange& change : findings) {
    const Finding& finding = change.b ? *change.b : *change.a;
    const std::string_view cause = name_of(finding.cause);
    if (!change.a) {
      page.labelled("New", fmt::format("{}{}: {}", cause, gain_of(finding), finding.summary), Tone::warning);
    } else if (!change.b) {
      page.labelled("Gone", fmt::format("{}{}", cause, gain_of(finding)));
    } else if (change.a->speedup && finding.speedup) {
      page.labelled("In both", fmt::format("{} ({:.2f}x to gain in A, {:.2f}x in B)", cause, *change.a->speedup,
                                           *finding.speedup));
    } else {
      page.labelled("In both", cause);
    }
  }
}

void write_gate(Page& page, const Comparison& comparison) {
  const SlowdownGate& gate = *comparison.gate;
  const std::string change = fmt::format("{} is {} the limit of {:g}%", format_ratio(comparison.ratio),
                                         gate.over_limit ? "over" : "within", gate.limit * 100);
  page.gap();
  if (!gate.passed) return page.paragraph("Failed: " + change + ".", Tone::warning);
  page.paragraph("Passed: " + change + (gate.over_limit ? ", but the runs are too noisy to blame it on B." : "."),
                 Tone::strong);
}

}  // namespace

std::string diff_text_report(const Comparison& comparison, const TextOptions& options) {
  Page page{options};
  page.paragraph(headline(comparison), Tone::strong);
  const std::optional<RatioInterval>& interval = comparison.interval;
  page.labelled("Change", format_ratio(comparison.ratio) +
                              (interval ? fmt::format(", with 95% confidence from {} to {}",
                                                      format_ratio(interval->low), format_ratio(interval->high))
                                        : ""));
  page.labelled("A", describe(comparison.a));
  page.labelled("B", describe(comparison.b));
  for (const std::string& note : comparison.notes) page.labelled("Note", note, Tone::faint);
  write_changes(page, comparison, comparison.by_step ? "In a step" : "In the run", comparison.parts);
  write_changes(page, comparison, "Idle cause", comparison.idle);
  write_changes(page, comparison, "Kernel", comparison.kernels);
  write_findings(page, comparison.findings);
  if (comparison.gate) write_gate(page, comparison);
  return page.take();
}

}  // namespace warpglass
