#include <fmt/core.h>

#include <array>
#include <cmath>
#include <set>

#include "base/units.hpp"
#include "model/training.hpp"
#include "report/sections.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostProcesses = 16;
constexpr double kLargestPlainQuantity = 1e18;
constexpr double kNegligibleCost = 0.001;
constexpr double kNotableMaskShare = 0.005;

std::string quantity(const Series& series, double value) {
  const std::string per = series.kind == SeriesKind::gauge ? "" : "/s";
  if (std::abs(value) >= kLargestPlainQuantity) return fmt::format("{:.3g} {}", value, series.unit + per);
  if (series.unit == "%") return format_percent(value / 100);
  if (series.unit == "C" || series.unit == "MHz") return fmt::format("{:.0f} {}", value, series.unit);
  if (series.unit == "B" && per.empty()) return format_bytes(std::llround(value));
  return format_si(value, series.unit + per);
}

std::string label_of(const SeriesTotals& totals) {
  return totals.sensor ? std::string(info_of(*totals.sensor).label) : totals.series.name;
}

std::string owner_of(const Source& source, const Totals& totals) {
  const DeviceTotals* device = is_set(source.device) ? totals.device(source.device) : nullptr;
  return device ? " of " + label_of(*device) : "";
}

void write_mask(Page& page, const SeriesTotals& mask) {
  std::vector<std::string> reasons;
  for (std::size_t bit = 1; bit < mask.bit_shares.size(); ++bit) {  // the first is "idle"
    if (mask.bit_shares[bit] < kNotableMaskShare) continue;
    reasons.push_back(fmt::format("{} in {} of readings", kThrottleReasons[bit], format_percent(mask.bit_shares[bit])));
  }
  if (!reasons.empty()) page.note(label_of(mask) + ": " + joined(reasons, ", "));
}

void write_energy(Page& page, const Energy& energy) {
  page.note(fmt::format("Energy: {} in {}{}", format_si(energy.joules, "J"), format_duration(energy.over),
                        energy.from_power ? ", estimated from the readings of power" : ""));
}

void write_source_readings(Page& page, const SourceTotals& source, const Totals& totals) {
  TextTable table{{{"Reading", TextColumn::text}, {"Mean"}, {"Min"}, {"Max"}}};
  const bool is_logged = is_training(source.source);
  const DeviceTotals* device = totals.device(source.source.device);
  const bool is_of_cpu = device && is_host_processor(device->device);
  for (const SeriesTotals& series : source.series) {
    if (!series.mean || series.sensor == Sensor::energy) continue;
    if (is_logged && series.series.name.starts_with(kLayerSeriesPrefix)) continue;
    auto& row = table.rows.emplace_back(1, is_of_cpu && series.sensor == Sensor::busy ? "Busy" : label_of(series));
    for (const auto& value : {series.mean, series.min, series.max})
      row.push_back(is_logged ? fmt::format("{:.5g}", value.value_or(0)) : quantity(series.series, value.value_or(0)));
  }
  if (table.rows.empty()) return;
  page.heading(fmt::format("Readings: {}{}", source.source.name, owner_of(source.source, totals)));
  page.table(std::move(table));
  if (const SeriesTotals* mask = source.find(Sensor::throttle_reasons)) write_mask(page, *mask);
  const auto energy = energy_of(totals.sources, source.source.device);
  if (energy && (source.find(Sensor::energy) || source.find(Sensor::power))) write_energy(page, *energy);
  for (const SeriesTotals& series : source.series) {
    if (series.samples > 0 || series.series.absent.empty()) continue;
    page.note(fmt::format("{}: {}, {}", label_of(series), kNotAvailable, series.series.absent), Tone::faint);
  }
}

std::string ending_of(const Process& process) {
  if (!process.exit_signal) return process.exit_code ? fmt::format("exit status {}", *process.exit_code) : "";
  // From 1, as on x86 and Arm. glibc names them only from 2.32.
  constexpr std::array kNames{"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                              "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                              "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                              "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};
  const std::int64_t number = *process.exit_signal;
  const bool has_name = number >= 1 && number <= std::ssize(kNames);
  return has_name ? fmt::format("killed by SIG{}", kNames[number - 1]) : fmt::format("killed by signal {}", number);
}

std::string cost_of_tracing(const Analysis& analysis) {
  if (!analysis.tracing_cost) return "";
  const auto [least, most] = *analysis.tracing_cost;
  const std::string cost = most < kNegligibleCost ? "under " + format_percent(kNegligibleCost)
                                                  : format_percent(least) + " to " + format_percent(most);
  return fmt::format("Tracing probably slowed this run by {}; no time here is corrected for that.", cost);
}

bool counts_things(const Problem& problem) {
  return problem.kind != ProblemKind::truncated && problem.kind != ProblemKind::untraced &&
         problem.kind != ProblemKind::notice;
}

}  // namespace

void write_readings(Page& page, const Totals& totals) {
  for (const SourceTotals& source : totals.sources) {
    // A node's other cards are sampled too.
    if (!is_set(source.source.device) || totals.device(source.source.device))
      write_source_readings(page, source, totals);
  }
}

// The brief report names only the sources that fell short.
void write_sources(Page& page, const Totals& totals) {
  std::set<std::string> said;
  for (const SourceTotals& entry : totals.sources) {
    const Source& source = entry.source;
    if (is_topology(source)) continue;
    if (source.why.empty() && (source.method.empty() || page.options().brief)) continue;
    if (is_set(source.device) && !totals.device(source.device)) continue;
    const std::string method = source.method.empty() ? "none" : source.method;
    const std::string text = source.why.empty() ? method : method + ": " + source.why;
    if (said.empty()) page.heading("Sources");
    if (said.insert(std::string(name_of(source.kind)) + text).second) page.labelled(name_of(source.kind), text);
  }
}

void write_processes(Page& page, const std::vector<Process>& processes) {
  TextTable table{{{"PID"}, {"Rank"}, {"Ended", TextColumn::text}, {"Command", TextColumn::text}}};
  std::size_t listed = 0;
  for (const Process& process : processes) {
    if (++listed > kMostProcesses) continue;
    const std::string ending = ending_of(process);
    table.rows.push_back({std::to_string(process.pid),
                          process.rank ? std::to_string(*process.rank) : std::string(kNotAvailable),
                          ending.empty() ? std::string(kNotAvailable) : ending, process.command});
  }
  if (std::all_of(processes.begin(), processes.end(), [](const Process& p) { return ending_of(p).empty(); })) return;
  page.heading("Processes");
  page.table(std::move(table));
  if (listed > kMostProcesses)
    page.note(fmt::format("... and {} more, in --json", listed - kMostProcesses), Tone::faint);
}

void write_losses(Page& page, const Analysis& analysis) {
  if (analysis.problems.empty() && analysis.caveats.empty()) {
    page.gap();
    page.paragraph("Nothing was lost. " + cost_of_tracing(analysis), Tone::faint);
    return;
  }
  page.heading("Losses and doubts");
  for (const Problem& problem : analysis.problems) {
    const std::string count = format_count(problem.count);
    const std::string times = problem.count > 1 ? fmt::format(" ({} times)", count) : "";
    const bool is_notice = problem.kind == ProblemKind::notice;
    page.labelled(is_notice ? "Note" : "Lost",
                  counts_things(problem) ? fmt::format("{} ({})", problem.detail, count) : problem.detail + times,
                  is_notice ? Tone::plain : Tone::warning);
    if (!problem.fix.empty()) page.labelled("", "fix: " + problem.fix);
  }
  for (const Caveat& caveat : analysis.caveats) page.labelled("Doubt", caveat.detail, Tone::warning);
  if (analysis.tracing_cost) page.labelled("Note", cost_of_tracing(analysis));
}

}  // namespace warpglass
