#include <fmt/core.h>

#include "base/units.hpp"
#include "report/sections.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostCalls = 10;
constexpr std::size_t kMostRanges = 30;

struct Part {
  std::string_view title;
  Duration TimeAccount::*time;
  bool always = false;
};

constexpr auto kParts = std::to_array<Part>({{"Compute", &TimeAccount::compute, true},
                                             {"Communication", &TimeAccount::exposed_communication},
                                             {"Copies", &TimeAccount::exposed_copy},
                                             {"Idle", &TimeAccount::idle, true},
                                             {"Unknown", &TimeAccount::unknown}});

void note_the_rest(Page& page, std::size_t all, std::size_t shown) {
  if (all > shown)
    page.note(fmt::format("... and {} more, in --json", format_count(std::int64_t(all - shown))), Tone::faint);
}

// The deepest level that leaves the table short enough.
std::size_t depth_to_show(const std::vector<RangeTotals>& ranges) {
  std::array<std::size_t, RangeFold::kMostDepth> at_depth{};
  for (const RangeTotals& range : ranges) ++at_depth[range.depth];
  std::size_t depth = 0;
  for (std::size_t rows = at_depth[0]; depth + 1 < at_depth.size() && rows + at_depth[depth + 1] <= kMostRanges;) {
    rows += at_depth[++depth];
  }
  return depth;
}

// Where even the outermost ranges are too many, those with less time than this are left out.
Duration least_time_to_show(const std::vector<RangeTotals>& ranges) {
  std::vector<Duration> times;
  for (const RangeTotals& range : ranges) {
    if (range.depth == 0) times.push_back(std::max(range.total, range.device));
  }
  if (times.size() <= kMostRanges) return {};
  std::sort(times.rbegin(), times.rend());
  return times[kMostRanges - 1];
}

}  // namespace

void write_time_accounts(Page& page, const Totals& totals) {
  std::vector<Part> parts;
  for (const Part& part : kParts) {
    const auto has_some = [&](const DeviceTotals& device) { return device.time.*part.time > Duration{}; };
    if (part.always || std::any_of(totals.devices.begin(), totals.devices.end(), has_some)) parts.push_back(part);
  }
  TextTable table{{{"Device", TextColumn::text}, {"Span"}}};
  for (const Part& part : parts) table.columns.push_back({std::string(part.title)});
  table.columns.push_back({"Kernels", TextColumn::extra});
  for (const DeviceTotals& device : totals.devices) {
    if (!device.extent) continue;
    auto& row = table.rows.emplace_back();
    row = {label_of(device) + " " + device.device.name, format_duration(device.time.span())};
    for (const Part& part : parts) row.push_back(format_percent(fraction(device.time.*part.time, device.time.span())));
    row.push_back(format_count(device.kernels));
  }
  if (table.rows.empty()) return;
  page.heading("GPU time, from the first work to the last");
  page.table(std::move(table));
}

void write_copies(Page& page, const Totals& totals) {
  if (totals.copies.empty()) return;
  TextTable table{{{"Kind", TextColumn::text}, {"Count"}, {"Time"}, {"Bytes"}, {"Bandwidth"}}};
  for (const CopyTotals& copy : totals.copies) {
    const auto rate = copy.bytes_per_second();
    const std::string doubt = copy.doubtful_bytes > 0 ? "?" : "";
    table.rows.push_back({copy.name, format_count(copy.count), format_duration(copy.total),
                          copy.bytes > 0 ? doubt + format_bytes(copy.bytes) : std::string(kNotAvailable),
                          rate ? doubt + format_si(*rate, "B/s") : std::string(kNotAvailable)});
  }
  page.heading("Copies");
  page.table(std::move(table));
}

void write_calls(Page& page, const Totals& totals) {
  if (totals.calls.empty()) return;
  TextTable table{{{"Call", TextColumn::text}, {"Count"}, {"Time"}, {"Mean"}, {"Median"}, {"Max", TextColumn::extra}}};
  for (const CallTotals& call : totals.calls) {
    if (table.rows.size() == kMostCalls) break;
    const DurationStatistics& times = call.durations;
    table.rows.push_back({call.name, format_count(times.count), format_duration(times.total),
                          format_duration(times.mean), format_duration(times.median), format_duration(times.max)});
  }
  page.heading("Host calls");
  page.table(std::move(table));
  note_the_rest(page, totals.calls.size(), kMostCalls);
}

void write_memory(Page& page, const Totals& totals) {
  TextTable table{{{"Kind", TextColumn::text},
                   {"Allocations"},
                   {"Frees"},
                   {"Allocated", TextColumn::extra},
                   {"Peak"},
                   {"Never freed"}}};
  for (const MemoryTotals& memory : totals.memory) {
    const DeviceTotals* device = totals.device(memory.device);
    const std::string kind{name_of(memory.kind)};
    table.rows.push_back({device ? kind + ", " + label_of(*device) : kind, format_count(memory.allocations),
                          format_count(memory.frees), format_bytes(memory.allocated_bytes),
                          format_bytes(memory.peak_bytes), format_bytes(memory.never_freed_bytes)});
  }
  if (table.rows.empty()) return;
  page.heading("Memory");
  page.table(std::move(table));
  for (const MemoryTotals& memory : totals.memory) {
    for (const HeldAt& held : memory.holders) {
      page.note(fmt::format("{} of {} memory was never freed; the nearest sampled stack is in {}",
                            format_bytes(held.bytes), name_of(memory.kind), describe(held.where)));
    }
  }
  const auto is_device = [](const MemoryTotals& m) { return m.kind == MemoryKind::device && m.never_freed_bytes > 0; };
  if (std::any_of(totals.memory.begin(), totals.memory.end(), is_device)) {
    page.note("A framework keeps its pool of device memory to the end, which is no leak.", Tone::faint);
  }
}

void write_ranges(Page& page, const Totals& totals) {
  if (totals.ranges.empty()) return;
  const std::size_t depth = depth_to_show(totals.ranges);
  const Duration least = least_time_to_show(totals.ranges);
  const bool has_work = std::any_of(totals.devices.begin(), totals.devices.end(),
                                    [](const DeviceTotals& device) { return device.extent.has_value(); });
  TextTable table{
      {{"Range", TextColumn::text}, {"Count"}, {"Host time"}, {"Mean"}, {"Self", TextColumn::extra}, {"GPU time"}}};
  for (const RangeTotals& range : totals.ranges) {
    if (range.depth > depth || std::max(range.total, range.device) < least || table.rows.size() == kMostRanges)
      continue;
    table.rows.push_back({std::string(2 * range.depth, ' ') + range.name, format_count(range.count),
                          format_duration(range.total), format_duration(range.total / range.count),
                          format_duration(range.self),
                          has_work ? format_duration(range.device) : std::string(kNotAvailable)});
  }
  table.drop_unknown_columns();
  const std::size_t shown = table.rows.size();
  page.heading("Ranges");
  page.table(std::move(table));
  note_the_rest(page, totals.ranges.size(), shown);
}

}  // namespace warpglass
