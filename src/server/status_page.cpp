#include "server/status_page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/iso_time.hpp"
#include "base/proc.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "report/html_report.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kLongestCommand = 120;
constexpr std::size_t kKernelsShown = 10;
constexpr int kChartWidth = 160;
constexpr int kChartHeight = 24;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="refresh" content="5">
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; }
body { max-width: 80rem; margin: 1.5rem auto; padding: 0 1rem; }
h1 { font-size: 1.4rem; } h2 { font-size: 1.1rem; margin: 1.8rem 0 .4rem; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .3rem 1rem .3rem 0; border-bottom: 1px solid #8884; }
th, .absent { font-weight: normal; opacity: .65; }
.warning { color: #c57c00; } .critical, .error, .offline { color: #e0392d; font-weight: bold; }
svg { vertical-align: middle; stroke: #3b82d6; border-bottom: 1px solid #8886; }
</style>
)";

// Cells are HTML.
using Row = std::vector<std::string>;

std::string section(std::string_view title, const Row& columns, const std::vector<Row>& rows) {
  if (rows.empty()) return "";
  std::string html = fmt::format("<h2>{}</h2>\n<table><tr><th>{}\n", title, joined(columns, "<th>"));
  for (const Row& row : rows) html += fmt::format("<tr><td>{}\n", joined(row, "<td>"));
  return html + "</table>\n";
}

std::string reading(const DeviceSnapshot& device, Sensor sensor, std::optional<Sensor> limit = {}) {
  const SensorReading& read = device.readings[sensor];
  if (!read) return fmt::format(R"(<span class="absent" title="{}">n/a</span>)", html_escaped(explain(read.error())));
  const auto most = limit ? device.readings.value(*limit) : std::nullopt;
  return format_reading(sensor, read->value) + (most ? " / " + format_reading(*limit, *most) : "");
}

std::string status_word(HealthStatus status) { return fmt::format(R"(<span class="{0}">{0}</span>)", name_of(status)); }

// One stroke from the least to the most of each stretch, on a scale from 0.
std::string day_chart(const DayHistory& day, const DeviceSnapshot& device, Sensor sensor, Time end) {
  const auto rollups = day.rollups(device.identity.uuid, sensor, end, DayHistory::kLength / (kChartWidth - 10));
  if (rollups.empty()) return R"(<span class="absent">n/a</span>)";
  double least = rollups.front().candle.min;
  double most = least;
  for (const Rollup& rollup : rollups) {
    least = std::min(least, rollup.candle.min);
    most = std::max(most, rollup.candle.max);
  }
  const double top = std::max(most, sensor == Sensor::power ? 1.0 : 100.0);
  std::string path;
  for (const Rollup& rollup : rollups) {
    path += fmt::format(
        "M{:.1f} {:.1f}V{:.1f}", kChartWidth * (1 - fraction(end - rollup.start, DayHistory::kLength)) - 1,
        kChartHeight * (1 - rollup.candle.max / top) - 0.5, kChartHeight * (1 - rollup.candle.min / top) + 0.5);
  }
  return fmt::format(R"(<svg width="{}" height="{}"><path d="{}"/></svg> {} to {})", kChartWidth, kChartHeight, path,
                     format_reading(sensor, least), format_reading(sensor, most));
}

std::string device_sections(const WatchView& view, const DayHistory& day) {
  std::vector<Row> devices;
  std::vector<Row> findings;
  std::vector<Row> processes;
  std::vector<Row> days;
  for (std::size_t at = 0; at < view.health.size(); ++at) {
    const DeviceSnapshot& device = view.machine.devices[at];
    const DeviceHealth& health = view.health[at];
    const std::string title = html_escaped(title_of(device.identity));
    devices.push_back({title, html_escaped(device.identity.name), status_word(health.status),
                       reading(device, Sensor::busy), reading(device, Sensor::sm_active),
                       reading(device, Sensor::tensor_active),
                       reading(device, Sensor::memory_used, Sensor::memory_total), reading(device, Sensor::temperature),
                       reading(device, Sensor::power, Sensor::power_limit)});
    for (const HealthFinding& finding : health.findings)
      findings.push_back(
          {title, status_word(finding.status), html_escaped(finding.summary), html_escaped(finding.action)});
    for (const DeviceProcess& process : device.processes) {
      processes.push_back({title, std::to_string(process.pid), html_escaped(process.user),
                           process.memory_bytes ? format_bytes(*process.memory_bytes) : "n/a",
                           html_escaped(shortened(process.command, kLongestCommand))});
    }
    days.push_back({title});
    for (const Sensor sensor : DayHistory::kKept)
      days.back().push_back(day_chart(day, device, sensor, view.machine.time));
  }
  return section("Devices", {"Device", "Name", "Health", "Busy", "SMs", "Tensor", "Memory", "Temperature", "Power"},
                 devices) +
         section("Findings", {"Device", "Status", "What", "Action"}, findings) +
         section("Processes", {"Device", "PID", "User", "Memory", "Command"}, processes) +
         section("The last 24 hours", {"Device", "Busy", "Temperature", "Power"}, days);
}

std::string kernel_section(const ProgramStats& stats) {
  std::vector<std::pair<ProgramStats::Key, KernelTimes>> kernels{stats.kernels.begin(), stats.kernels.end()};
  std::sort(kernels.begin(), kernels.end(),
            [](const auto& a, const auto& b) { return a.second.total > b.second.total; });
  kernels.resize(std::min(kernels.size(), kKernelsShown));
  std::vector<Row> rows;
  rows.reserve(kernels.size());
  for (const auto& [key, times] : kernels)
    rows.push_back({html_escaped(key.program), format_duration(times.total), html_escaped(key.name)});
  return section("Kernels with the most traced time", {"Program", "Time", "Kernel"}, rows);
}

}  // namespace

std::string status_sections(const WatchView& view, const DayHistory& day) {
  std::vector<Row> incidents;
  for (const HandledIncident& handled : view.flight.latest) {
    incidents.push_back({iso_time(handled.incident.when.wall), html_escaped(headline_of(handled.incident)),
                         handled.recording.empty() ? "not saved" : html_escaped(handled.recording)});
  }
  std::vector<Row> notices;
  for (const Error& notice : view.machine.notices)
    notices.push_back({html_escaped(notice.message), html_escaped(notice.fix)});
  return device_sections(view, day) + kernel_section(view.programs) +
         section("Incidents", {"Time", "What", "Recording"}, incidents) + section("Not seen", {"Why", "Fix"}, notices);
}

std::string status_page(const WatchView& view, const DayHistory& day) {
  return fmt::format("{0}<title>warpglass: {1}</title>\n<h1>warpglass on {1}</h1>\n", kHead,
                     html_escaped(host_name())) +
         status_sections(view, day) + "<p><a href=\".\">Dashboard</a> <a href=\"metrics\">Metrics</a>\n";
}

}  // namespace warpglass
