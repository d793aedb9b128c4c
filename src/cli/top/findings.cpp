// Health on the overview, and the page of details.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/top/readouts.hpp"
#include "cli/top/sections.hpp"
#include "cli/top/widgets.hpp"

namespace warpglass::top {
namespace {

constexpr std::size_t kMostNamedSensors = 12;
constexpr int kSensorLabelWidth = 28;
constexpr int kSensorColumnWidth = 39;

struct Alert {
  HealthStatus status{};
  std::string summary;
  std::string action;
};

void append(std::vector<Line>& lines, const std::vector<Line>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

Style style_of(HealthStatus status) { return status >= HealthStatus::warning ? Style{ink_of(status), true} : Style{}; }

std::vector<Alert> alerts_of(const Model& model) {
  std::vector<Alert> alerts;
  if (model.replay) {
    const auto& marks = model.replay->marks;
    const auto latest =
        std::find_if(marks.rbegin(), marks.rend(), [&](const Mark& mark) { return mark.elapsed <= model.now.elapsed; });
    if (latest != marks.rend()) {
      alerts.push_back({HealthStatus::critical, fmt::format("At {}: {}", clock_text(latest->elapsed), latest->text)});
    }
  }
  const auto& devices = model.now.machine.devices;
  for (std::size_t at = 0; at < devices.size(); ++at) {
    const DeviceHealth& health = model.now.health[at];
    if (health.status < HealthStatus::warning || health.findings.empty()) continue;
    const HealthFinding& worst = health.findings.front();
    alerts.push_back({health.status, title_of(devices[at].identity) + ": " + worst.summary, worst.action});
  }
  std::stable_sort(alerts.begin(), alerts.end(), [](const Alert& a, const Alert& b) { return a.status > b.status; });
  // With a GPU on the screen, these wait on the page of details.
  if (devices.empty() || devices.front().identity.kind == DeviceKind::cpu) {
    for (const Error& notice : model.now.machine.notices) alerts.push_back({{}, notice.message, notice.fix});
  }
  return alerts;
}

std::vector<Line> lines_of(const Alert& alert, int width) {
  std::vector<Line> lines = wrapped("", alert.summary, style_of(alert.status), width);
  if (!alert.action.empty()) append(lines, wrapped("Do", alert.action, {}, width));
  return lines;
}

// Down each column in turn.
std::vector<Line> in_columns(const std::vector<Line>& cells, int width) {
  const std::size_t columns = std::max(width / kSensorColumnWidth, 1);
  std::vector<Line> lines((cells.size() + columns - 1) / columns);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    Line& line = lines[at % lines.size()];
    const int padding = static_cast<int>(at / lines.size()) * kSensorColumnWidth - width_of(line);
    line = line + plain(std::string(std::max(padding, 0), ' ')) + cells[at];
  }
  return lines;
}

std::vector<Line> sensor_lines(const Model& model, const DeviceSnapshot& device, int width) {
  std::vector<Line> cells;
  std::map<Absent, std::vector<std::string>> missing;
  for (const SensorInfo& info : kSensors) {
    if (const SensorReading& reading = device.readings[info.sensor]) {
      cells.push_back(faint(fmt::format("  {:{}}", info.label, kSensorLabelWidth)) +
                      plain(format_reading(info.sensor, reading->value)));
    } else if (reading.error() != Absent::unsupported || plot_of(info.sensor)) {
      missing[reading.error()].emplace_back(info.label);
    }
  }
  std::vector<Line> lines = in_columns(cells, width);
  for (const auto& [reason, labels] : missing) {
    const std::string which =
        labels.size() > kMostNamedSensors ? fmt::format("{} sensors", labels.size()) : joined(labels, "; ");
    append(lines, wrapped("n/a", which + ": " + reason_for(reason, model), {Ink::faint}, width));
  }
  return lines;
}

}  // namespace

std::vector<Line> alert_lines(const Model& model, Size room) {
  const std::vector<Alert> alerts = alerts_of(model);
  std::vector<Line> lines;
  for (const Alert& alert : alerts) append(lines, lines_of(alert, room.width));
  if (std::ssize(lines) <= room.height) return lines;

  // Cut short, the worst still keeps its action.
  lines.clear();
  for (const Alert& alert : alerts) {
    lines.push_back({{alert.summary, style_of(alert.status)}});
    if (!alert.action.empty())
      lines.push_back(faint(room.width < kNarrowWidth ? "" : "  Do        ") + plain(alert.action));
  }
  lines.resize(std::min<std::size_t>(lines.size(), room.height));
  return lines;
}

std::vector<Line> detail_lines(const Model& model, int device, int width) {
  const DeviceSnapshot& snapshot = model.now.machine.devices[device];
  const DeviceIdentity& identity = snapshot.identity;
  const DeviceHealth& health = model.now.health[device];
  std::vector<Line> lines{strong(title_of(identity), Ink::accent) + strong("  " + identity.name),
                          faint(fmt::format("  {}  {}", identity.uuid, identity.pci_address)),
                          {},
                          strong("Health  ") + health_word(snapshot, health)};
  if (health.score) {
    lines.back() = lines.back() + faint(fmt::format("  score {:.2f}, {}", *health.score, band_of(*health.score)));
  }
  for (const HealthFinding& finding : health.findings) {
    append(lines, wrapped(name_of(finding.status), finding.summary, style_of(finding.status), width));
    for (const std::string& evidence : finding.evidence) append(lines, wrapped("Evidence", evidence, {}, width));
    if (!finding.action.empty()) append(lines, wrapped("Do", finding.action, {}, width));
  }
  append(lines, {{}, strong("Sensors")});
  append(lines, sensor_lines(model, snapshot, width));
  if (!model.now.machine.notices.empty()) append(lines, {{}, strong("Notes")});
  for (const Error& notice : model.now.machine.notices) {
    append(lines, wrapped("Note", notice.message, {}, width));
    if (!notice.fix.empty()) append(lines, wrapped("Fix", notice.fix, {}, width));
  }
  return lines;
}

}  // namespace warpglass::top
