#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/top/sections.hpp"
#include "cli/top/widgets.hpp"
#include "report/health_report.hpp"

namespace warpglass::top {
namespace {

constexpr int kShortestCommand = 12;
constexpr int kRoomyCommand = 24;
constexpr std::size_t kLongestUser = 16;

struct Entry {
  int device = 0;
  const DeviceProcess* process = nullptr;
};

// Amounts go from the largest, and names from the first.
bool is_descending(SortKey key) { return key == SortKey::memory || key == SortKey::busy; }

bool is_less(SortKey key, const Entry& a, const Entry& b) {
  // clang-format off
  switch (key) {
    case SortKey::memory: return a.process->memory_bytes < b.process->memory_bytes;
    case SortKey::busy:   return a.process->busy_pct < b.process->busy_pct;
    case SortKey::device: return a.device < b.device;
    case SortKey::pid:    return a.process->pid < b.process->pid;
    case SortKey::user:   return a.process->user < b.process->user;
    default:              return a.process->command < b.process->command;
  }
  // clang-format on
}

std::vector<Entry> entries_of(const Model& model, const View& view) {
  std::vector<Entry> entries;
  const auto& devices = model.now.machine.devices;
  for (int device = 0; device < std::ssize(devices); ++device) {
    if (view.is_filtered && device != chosen_device(model, view)) continue;
    for (const DeviceProcess& process : devices[device].processes) entries.push_back({device, &process});
  }
  const bool descends = is_descending(view.sort) != view.is_reversed;
  std::stable_sort(entries.begin(), entries.end(), [&](const Entry& a, const Entry& b) {
    return descends ? is_less(view.sort, b, a) : is_less(view.sort, a, b);
  });
  return entries;
}

std::vector<Column> columns_of(const std::vector<Entry>& entries, const Model& model, const View& view, int width) {
  std::vector<Column> columns;
  const auto add = [&](Column column, std::optional<SortKey> key, auto cell) {
    for (const Entry& entry : entries) column.cells.push_back(cell(*entry.process, entry.device));
    if (std::all_of(column.cells.begin(), column.cells.end(), [](const Line& line) { return line.empty(); })) return;
    if (key == view.sort) {
      column.title += is_descending(view.sort) != view.is_reversed ? " ▾" : " ▴";
      column.is_marked = true;
      column.rank = 0;
    }
    columns.push_back(std::move(column));
  };
  const Line absent = faint(std::string(kNotAvailable));
  add({.title = " DEVICE", .rank = 2}, SortKey::device, [&](const DeviceProcess&, int device) {
    const Ink ink = device == chosen_device(model, view) ? Ink::accent : Ink::plain;
    return Line{{" " + title_of(model.now.machine.devices[device].identity), {ink}}};
  });
  add({.title = "PID", .is_number = true}, SortKey::pid,
      [](const DeviceProcess& process, int) { return plain(std::to_string(process.pid)); });
  add({.title = "USER", .rank = 3}, SortKey::user, [](const DeviceProcess& process, int) {
    return process.user.empty() ? Line{} : plain(shortened(printable(process.user), kLongestUser));
  });
  add({.title = "BUSY", .rank = 4, .is_number = true}, SortKey::busy, [&](const DeviceProcess& process, int) {
    return process.busy_pct ? plain(fmt::format("{:.0f}%", *process.busy_pct)) : absent;
  });
  add({.title = "MEMORY", .rank = 1, .is_number = true}, SortKey::memory, [&](const DeviceProcess& process, int) {
    return process.memory_bytes ? plain(format_bytes(*process.memory_bytes)) : absent;
  });
  add({.title = "RUNS IN", .rank = 5}, std::nullopt,
      [](const DeviceProcess& process, int) { return owner_of(process).empty() ? Line{} : plain(owner_of(process)); });
  add({.title = "COMMAND", .least = width < kNarrowWidth ? kShortestCommand : kRoomyCommand}, SortKey::command,
      [](const DeviceProcess& process, int) {
        return process.is_foreign ? faint("(in another PID namespace, or gone)") : plain(process.command);
      });
  return columns;
}

}  // namespace

int process_count(const Model& model, const View& view) { return static_cast<int>(entries_of(model, view).size()); }

int draw_processes(Canvas& canvas, Rect area, const Model& model, const View& view) {
  const std::vector<Entry> entries = entries_of(model, view);
  const int count = static_cast<int>(entries.size());
  const int rows = std::clamp(area.height - 2, 0, count);
  const int first = std::min(view.scroll, count - rows);

  std::string title = model.replay ? "Recorded processes" : "Processes";
  if (view.is_filtered) title += " on " + title_of(model.now.machine.devices[chosen_device(model, view)].identity);
  std::string extent = count == 0 ? "none" : std::to_string(count);
  if (rows > 0 && rows < count) extent = fmt::format("{}-{} of {}", first + 1, first + rows, count);
  draw_heading(canvas, area, strong(title) + faint("  " + extent));
  if (rows == 0) return 0;

  std::vector<Column> columns = columns_of(entries, model, view, area.width);
  const int gap = area.width < kNarrowWidth ? 1 : 2;
  fit_columns(columns, area.width, gap);
  draw_columns(canvas, {area.x, area.y + 1, area.width, rows + 1}, columns, gap, first);
  return count - rows;
}

}  // namespace warpglass::top
