#include "chart/cpu/kernels.hpp"
#include "chart/layout/furniture.hpp"

namespace warpglass::chart {
namespace {

constexpr float kNoHeat = -std::numeric_limits<float>::infinity();
// In CSS pixels.
constexpr double kColourBarWidth = 12;
constexpr double kColourBarRoom = 100;
constexpr double kUsualUnit = 24;  // which that room has space for

using CellRange = std::pair<std::size_t, std::size_t>;

// The cells whose middles lie between two values, or else the one cell that holds the middle of those.
CellRange cells_between(double low, double high, Range extent, std::size_t count) {
  const auto cells = static_cast<double>(count);
  const double from = (low - extent.low) / extent.length() * cells;
  const double to = (high - extent.low) / extent.length() * cells;
  double first = std::ceil(from - 0.5);
  double end = std::ceil(to - 0.5);
  if (first >= end) {
    first = std::floor((from + to) / 2);
    end = first + 1;
  }
  if (!(first < cells && end > 0)) return {0, 0};
  return {static_cast<std::size_t>(std::max(first, 0.0)), static_cast<std::size_t>(std::min(end, cells))};
}

// The highest value under each pixel, from the top row down.
void pool_cells(Workspace& space, const HeatMap& map, const Axes& axes) {
  const Box& plot = axes.plot;
  const auto width = static_cast<std::size_t>(plot.width());
  space.heat_pixels.assign(width * plot.height(), kNoHeat);
  if (map.values.empty()) return;
  space.heat_columns.clear();
  for (int x = plot.left; x < plot.right; ++x) {
    space.heat_columns.push_back(cells_between(axes.x.value_at(x), axes.x.value_at(x + 1), map.x_extent, map.columns));
  }
  CellRange last_rows{0, 0};
  float* pixels = space.heat_pixels.data();
  for (int y = plot.top; y < plot.bottom; ++y, pixels += width) {
    const CellRange rows =
        cells_between(axes.y.value_at(y + 1), axes.y.value_at(y), map.y_extent, map.values.size() / map.columns);
    if (std::exchange(last_rows, rows) == rows && y > plot.top) {
      std::copy_n(pixels - width, width, pixels);
      continue;
    }
    space.heat_row.assign(map.columns, kNoHeat);
    for (std::size_t row = rows.first; row < rows.second; ++row) {
      keep_highest(map.values.subspan(row * map.columns, map.columns), space.heat_row.data());
    }
    for (std::size_t x = 0; x < width; ++x) {
      for (std::size_t cell = space.heat_columns[x].first; cell < space.heat_columns[x].second; ++cell) {
        pixels[x] = std::max(pixels[x], space.heat_row[cell]);
      }
    }
  }
}

void draw_cells(Workspace& space, const Box& plot, const Ruler& levels) {
  space.painter.clip(plot);
  const Colour coldest = space.painter.palette().coldest();
  std::ranges::transform(space.heat_pixels, space.painter.image(plot).begin(), [&](float value) {
    if (value == kNoHeat) return kBackground;
    const double level = levels.at(value);
    return static_cast<Colour>(coldest + (level > 0 ? static_cast<int>(std::min(level, kHeatLevels - 1.0)) : 0));
  });
}

void draw_colour_bar(Workspace& space, const Axis& axis, const Ruler& levels, const Box& plot, const Box& area) {
  Painter& painter = space.painter;
  const int left = plot.right + painter.px(kMargin);
  const int right = left + painter.px(kColourBarWidth);
  for (int level = 0; level < kHeatLevels; ++level) {
    const auto edge = [&](int at) { return plot.bottom - plot.height() * at / kHeatLevels; };
    painter.fill({left, edge(level + 1), right, edge(level)}, static_cast<Colour>(painter.palette().coldest() + level));
  }
  const TextStyle style{painter.font(kTextSize), Ink::grey};
  const Ruler ruler{levels.range(), levels.is_log(), plot.bottom - 0.5, static_cast<double>(plot.top)};
  value_ticks(axis, ruler, painter.px(kRowSpacing), space.y_ticks);
  const int text_left = right + painter.px(6);
  for (const Tick& tick : space.y_ticks) painter.text(text_left, tick.pixel, tick.label, style, area.right - text_left);
  const int width = std::min(painter.width_of(axis.label, style.font), area.width() / 3);
  painter.text(std::min(left, area.right - painter.px(kMargin) - width), plot.top - painter.px(16), axis.label, style,
               width);
}

Status check_heat_map(const HeatMap& map) {
  if (map.values.empty()) return {};
  if (map.columns == 0 || map.values.size() % map.columns != 0) {
    return Error{fmt::format("a heat map's {} values do not make rows of {}", map.values.size(), map.columns)};
  }
  const View extents{map.x_extent, map.y_extent};
  if (!check(extents)) return Error{"a heat map's extents must be finite, each with its lower edge first"};
  if (map.colours && !(std::isfinite(map.colours->length()) && map.colours->length() >= 0)) {
    return Error{"the ends of a colour bar must be finite, the lower first"};
  }
  return check_view(extents, map.x, map.y);
}

}  // namespace

Result<Geometry> lay_out(Workspace& space, const Chart& chart, const HeatMap& map, const Box& area) {
  if (const Status status = check_heat_map(map); !status) return status.error();
  if (const Status status = check_view(chart.view, map.x, map.y); !status) return status.error();
  Painter& painter = space.painter;
  Axes axes{space, area};
  Box& plot = axes.plot;
  const bool has_bar = !axes.bare && area.width() > painter.px(4 * kColourBarRoom);
  if (!axes.bare) {
    const int left = area.left + painter.px(kMargin);
    TextRow row{painter, left, area.top + painter.px(kLabelGap + kRowHeight / 2), area.right - painter.px(kMargin)};
    painter.clip(area);
    row.put_heading(chart);
    plot.top = row.left == left ? area.top + painter.px(kMargin) : row.middle + painter.px(kRowHeight / 2 + 6);
    plot.top += std::max(axes.y_name_height(map.y), axes.y_name_height(map.value));
    plot.bottom -= axes.x_axis_height(map.x);
    const int unit = std::min(painter.width_of(map.value.unit, painter.font(kTextSize)), painter.px(kColourBarRoom));
    plot.right -=
        has_bar ? painter.px(kColourBarRoom) + std::max(0, unit - painter.px(kUsualUnit)) : painter.px(kMargin);
  }
  const auto ruler = [&](const Axis& axis, const std::optional<Range>& view, Range extent, int from, int to) {
    return fitted_ruler(view.value_or(map.values.empty() ? Range{} : extent), axis.scale == Scale::log, from, to, 0, 0);
  };
  axes.y = ruler(map.y, chart.view.y, map.y_extent, plot.bottom, plot.top);
  if (!map.values.empty()) axes.choose_y_ticks(map.y);
  plot.left += axes.y_axis_width();
  axes.x = ruler(map.x, chart.view.x, map.x_extent, plot.left, plot.right);
  if (!map.values.empty()) axes.choose_x_ticks(map.x);

  pool_cells(space, map, axes);
  const bool log = map.value.scale == Scale::log;
  Extent shown;
  for (const float value : space.heat_pixels) {
    if (!log || value > 0) shown.add(value);
  }
  const Ruler levels = fitted_ruler(map.colours.value_or(shown.range()), log, 0, kHeatLevels, 0, 0);
  draw_cells(space, plot, levels);
  axes.draw_regions(map.regions);
  if (shown.empty()) axes.draw_notice("No data");
  if (const auto pointer = axes.pointer(chart); pointer && !shown.empty()) {
    axes.draw_crosshair(pointer->first, pointer->second,
                        written_on(map.x, axes.x, axes.x.value_at(pointer->first + 0.5)),
                        written_on(map.y, axes.y, axes.y.value_at(pointer->second + 0.5)));
  }
  axes.draw_axes();
  axes.draw_names(map.x, map.y);
  if (has_bar && !shown.empty()) draw_colour_bar(space, map.value, levels, plot, area);
  axes.draw_stale(chart.stale);
  return axes.geometry();
}

}  // namespace warpglass::chart
