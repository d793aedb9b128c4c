#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "cli/top/readouts.hpp"
#include "cli/top/sections.hpp"
#include "cli/top/widgets.hpp"

namespace warpglass::top {
namespace {

constexpr int kNarrowestPanel = 76;
constexpr int kPanelGap = 3;
constexpr int kGutter = 21;
constexpr int kLeastTickSpacing = 12;
constexpr double kFullScaleCelsius = 100;

// Which steps of the history each column shows.
struct Axis {
  std::int64_t first = 0;
  std::int64_t steps = 1;
  int columns = 1;
  std::int64_t now = 0;

  std::int64_t start_of(int column) const { return first + steps * column / columns; }
  std::int64_t end_of(int column) const { return std::max(start_of(column + 1), start_of(column) + 1); }
  int column_of(std::int64_t step) const { return static_cast<int>(((step - first + 1) * columns - 1) / steps); }
};

Axis axis_for(const Model& model, const View& view, int columns) {
  const std::int64_t now = model.history.step_at(model.now.machine.time);
  if (model.replay) {
    const std::int64_t all = std::max<std::int64_t>(model.replay->length / model.history.step(), 1);
    const std::int64_t steps = std::max(all >> view.zoom, std::min<std::int64_t>(all, columns / 4 + 1));
    return {std::clamp<std::int64_t>(now - steps / 2, 0, all - steps), steps, columns, now};
  }
  // A column keeps its steps as the graph moves, so that its shape holds still.
  const std::int64_t each = std::int64_t{1} << -view.zoom;
  return {rounded_up(now + 1, each) - each * columns, each * columns, columns, now};
}

struct Trace {
  std::vector<std::optional<double>> columns;
  std::optional<double> peak;
  double full = 1;
};

Trace trace_of(const Model& model, const DeviceSnapshot& device, const Plot& plot, const Axis& axis) {
  Trace trace;
  for (int column = 0; column < axis.columns; ++column) {
    trace.columns.push_back(model.history.peak(device.identity.uuid, plot, axis.start_of(column), axis.end_of(column)));
    trace.peak = std::max(trace.peak, trace.columns.back());
  }
  const double without_limit = plot.sensor == Sensor::temperature ? kFullScaleCelsius : trace.peak.value_or(1);
  trace.full = std::max(full_scale(device.readings, plot).value_or(without_limit), 1.0);
  return trace;
}

std::vector<Plot> plots_for(const Model& model, const DeviceSnapshot& device) {
  std::vector<Plot> plots;
  for (const Plot& plot : kPlots) {
    // It stands in for DRAM traffic, and says less.
    if (plot.sensor == Sensor::memory_busy && model.history.has_seen(device.identity.uuid, *plot_of(Sensor::dram))) {
      continue;
    }
    const bool has_remedy = device.readings.lacks(plot.sensor, Absent::no_permission) ||
                            device.readings.lacks(plot.sensor, Absent::old_driver);
    if (plot.sensor == Sensor::busy || has_remedy || model.history.has_seen(device.identity.uuid, plot)) {
      plots.push_back(plot);
    }
  }
  return plots;
}

void draw_plot(Canvas& canvas, Rect area, const Model& model, const DeviceSnapshot& device, const Plot& plot,
               const Axis& axis) {
  const Trace trace = trace_of(model, device, plot, axis);
  const Line value = readout(device.readings, plot.sensor, plot.limit, true);
  canvas.put(area.x, area.y, strong(std::string(plot.name), plot.ink), kGutter);
  canvas.put(area.x + std::max(kGutter - 1 - width_of(value), 0), area.y, value, kGutter - 1);
  if (area.height > 1 && trace.peak) {
    const Line peak = faint("peak " + format_reading(plot.sensor, *trace.peak));
    canvas.put(area.x + std::max(kGutter - 1 - width_of(peak), 0), area.y + 1, peak, kGutter - 1);
  }

  const int left = area.x + kGutter + 1;
  const int cursor = model.replay ? axis.column_of(axis.now) : axis.columns;
  for (int row = 0; row < area.height; ++row) {
    const int y = area.bottom() - 1 - row;
    canvas.fill(left - 1, y, 1, y == area.y ? "┤" : "│", {Ink::rule});
    for (int column = 0; column < axis.columns; ++column) {
      const auto& height = trace.columns[column];
      const std::string_view glyph = height ? column_glyph(*height / trace.full, row, area.height) : " ";
      if (column == cursor) {
        canvas.fill(left + column, y, 1, glyph == " " ? "│" : glyph, {Ink::plain});
      } else if (glyph != " ") {
        canvas.fill(left + column, y, 1, glyph, {column > cursor ? Ink::rule : plot.ink});
      }
    }
  }
  if (const SensorReading& reading = device.readings[plot.sensor]; !trace.peak && !reading) {
    canvas.put(left + 1, area.y, faint(reason_for(reading.error(), model)), axis.columns - 1);
  }
}

// A round length of time, no shorter than asked.
Duration round_time(Duration least) {
  for (const int ms : {10, 20, 50, 100, 200, 500}) {
    if (const Duration time = std::chrono::milliseconds{ms}; time >= least) return time;
  }
  for (const int s : {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800}) {
    if (const Duration time = std::chrono::seconds{s}; time >= least) return time;
  }
  return std::chrono::ceil<std::chrono::hours>(least);
}

void draw_axis(Canvas& canvas, Rect area, const Model& model, const Axis& axis) {
  const Duration step = model.history.step();
  const Duration per_column = step * axis.steps / axis.columns;
  const int left = area.x + kGutter + 1;
  const double span = seconds(std::max(per_column, step));
  const Line legend = faint(span < 1 ? fmt::format("peaks of {:.0f} ms", span * 1000)
                                     : fmt::format("peaks of {:g} s", std::round(span * 10) / 10));
  canvas.put(area.x + std::max(kGutter - 1 - width_of(legend), 0), area.y, legend, kGutter - 1);
  canvas.fill(left - 1, area.y, 1, "└", {Ink::rule});
  canvas.fill(left, area.y, axis.columns, "─", {Ink::rule});

  const Duration tick = round_time(per_column * kLeastTickSpacing);
  const int decimals = tick >= std::chrono::seconds{1} ? 0 : tick >= std::chrono::milliseconds{100} ? 1 : 2;
  if (!model.replay) {
    for (Duration age{}; age / per_column < axis.columns; age += tick) {
      const std::string label = age == Duration{} ? " now " : " -" + clock_text(age, decimals) + " ";
      const Line line = faint(label) + Line{{"┴", {Ink::rule}}};
      const int x = area.right() - static_cast<int>(age / per_column) - width_of(line);
      if (x >= left) canvas.put(x, area.y, line, area.width);
    }
    return;
  }
  const Duration start = step * axis.first;
  for (Duration time = tick * divided_up(start.count(), tick.count()); time < start + step * axis.steps; time += tick) {
    const Line line = Line{{"┴", {Ink::rule}}} + faint(" " + clock_text(time, decimals) + " ");
    const int x = left + static_cast<int>((time - start) / per_column);
    if (x + width_of(line) <= area.right()) canvas.put(x, area.y, line, area.width);
  }
  for (const Mark& mark : model.replay->marks) {
    const std::int64_t at = (mark.elapsed - Duration{1}) / step;
    if (at < axis.first || at >= axis.first + axis.steps) continue;
    canvas.fill(left + axis.column_of(at), area.y, 1, "!", {Ink::critical, true});
  }
}

void draw_panel(Canvas& canvas, Rect area, const Model& model, const View& view, int index) {
  const DeviceSnapshot& device = model.now.machine.devices[index];
  const Ink ink = index == chosen_device(model, view) ? Ink::accent : Ink::plain;
  draw_heading(canvas, area, strong(title_of(device.identity), ink) + plain("  " + device.identity.name),
               remarks_on(device));

  const std::vector<Plot> plots = plots_for(model, device);
  const Axis axis = axis_for(model, view, std::max(area.width - kGutter - 1, 1));
  const int rows = area.height - 2;
  const int count = std::min(static_cast<int>(plots.size()), rows);
  int y = area.y + 1;
  for (int at = 0; at < count; ++at) {
    const int height = rows / count + (at < rows % count ? 1 : 0);
    draw_plot(canvas, {area.x, y, area.width, height}, model, device, plots[at], axis);
    y += height;
  }
  draw_axis(canvas, {area.x, y, area.width, 1}, model, axis);
}

}  // namespace

int graph_count(const Model& model, const View& view) {
  return static_cast<int>(plots_for(model, model.now.machine.devices[chosen_device(model, view)]).size());
}

void draw_graphs(Canvas& canvas, Rect area, const Model& model, const View& view) {
  const int devices = static_cast<int>(model.now.machine.devices.size());
  const int panels = std::clamp((area.width + kPanelGap) / (kNarrowestPanel + kPanelGap), 1, devices);
  const int first = std::min(chosen_device(model, view) / panels * panels, devices - panels);
  const int stride = area.width + kPanelGap;
  for (int at = 0; at < panels; ++at) {
    const int x = stride * at / panels;
    const int width = stride * (at + 1) / panels - x - kPanelGap;
    draw_panel(canvas, {area.x + x, area.y, width, area.height}, model, view, first + at);
  }
}

Line sparkline(const Model& model, const View& view, const DeviceSnapshot& device, int width) {
  const Plot& sm = *plot_of(Sensor::sm_active);
  const Plot& plot = model.history.has_seen(device.identity.uuid, sm) ? sm : *plot_of(Sensor::busy);
  const Trace trace = trace_of(model, device, plot, axis_for(model, view, width));
  std::string text;
  for (const auto& height : trace.columns) text += height ? column_glyph(*height / trace.full, 0, 1) : " ";
  return {{text, {plot.ink}}};
}

}  // namespace warpglass::top
