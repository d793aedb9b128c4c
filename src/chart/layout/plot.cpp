#include "chart/cpu/kernels.hpp"
#include "chart/layout/scatter.hpp"

namespace warpglass::chart {
namespace {

constexpr std::size_t kMostSeries = 1000;
constexpr std::size_t kMostTagged = 6;
constexpr int kMostLegendRows = 3;
// In CSS pixels.
constexpr double kLineWidth = 1.75;
constexpr double kSwatch = 8;
constexpr double kLegendValueWidth = 64;

Status check_series(const Series& series) {
  const auto fault = [&](const std::string& what) {
    return Error{series.name.empty() ? fmt::format("a series {}", what)
                                     : fmt::format("the series \"{}\" {}", series.name, what)};
  };
  const std::size_t size = size_of(series);
  if (!is_known(series.mark) || (series.hue && !is_known(*series.hue))) return fault("has no known mark or hue");
  if (series.resident && (series.mark == Mark::points || !series.x.empty())) {
    return fault("is on a GPU, so it must be an evenly spaced line or area");
  }
  for (const auto& [count, what] :
       {std::pair{series.x.size(), "x values"}, {series.labels.size(), "labels"}, {series.radii.size(), "radii"}}) {
    if (count != 0 && count != size) return fault(fmt::format("has {} {} for {} y values", count, what, size));
  }
  if (series.x.empty()) {
    if (series.x_step > 0 && std::isfinite(x_of(series, size))) return {};
    return fault(fmt::format("starts at {} in steps of {}", series.x_start, series.x_step));
  }
  if (series.mark == Mark::points) return {};
  if (const std::size_t fall = find_fall(series.x); fall < size) {
    Error error = fault(
        fmt::format("has an x that {} at point {}", std::isnan(series.x[fall]) ? "is not a number" : "falls", fall));
    error.fix = "sort it by x, or draw it as points";
    return error;
  }
  return std::isfinite(series.x.front()) && std::isfinite(series.x.back()) ? Status{} : fault("has an infinite x");
}

class PlotLayout {
 public:
  PlotLayout(Workspace& space, const Chart& chart, const Plot& content, const Box& area)
      : space_(space), painter_(space.painter), chart_(chart), content_(content), area_(area), axes_(space, area) {
    // Over time, the newest values are the ones to read off.
    axes_.y_on_right = content.x.scale == Scale::time || content.x.scale == Scale::elapsed;
    if (space.outlines.size() < content.series.size()) space.outlines.resize(content.series.size());
  }

  Result<Geometry> draw() {
    axes_.plot.top = put_legend(false) + axes_.y_name_height(content_.y);
    axes_.plot.bottom -= axes_.x_axis_height(content_.x);
    // The axis' width depends on the range, which is known only once the points are reduced to the plot's width.
    const int guess = axes_.y_axis_width();
    Status status = fit(guess);
    if (!status) return status.error();
    const int needed = axes_.y_axis_width(written_on(content_.y, axes_.y, axes_.y.range().high));
    if (needed > guess) status = fit(needed);
    if (!status) return status.error();
    if (has_x_) axes_.choose_x_ticks(content_.x);

    axes_.draw_grid();
    axes_.shade_regions(content_.regions);
    draw_series();
    axes_.draw_regions(content_.regions);
    draw_levels();
    if (!has_y_) axes_.draw_notice(has_x_ && chart_.view.x ? "No data in view" : "No data");
    draw_last_values();

    if (const auto pointer = axes_.pointer(chart_); pointer && has_y_) {
      axes_.draw_crosshair(pointer->first, pointer->second,
                           written_on(content_.x, axes_.x, axes_.x.value_at(pointer->first + 0.5)),
                           written_on(content_.y, axes_.y, axes_.y.value_at(pointer->second + 0.5)));
    }
    axes_.draw_axes();
    axes_.draw_names(content_.x, content_.y);
    put_legend(true);
    axes_.draw_stale(chart_.stale);
    return axes_.geometry();
  }

 private:
  Ink ink(std::size_t index) const {
    return ink_of(content_.series[index].hue.value_or(static_cast<Hue>(index % (kHues - 1))));
  }
  bool is_line(std::size_t index) const { return content_.series[index].mark != Mark::points; }

  void fit_x() {
    const bool log = content_.x.scale == Scale::log;
    Extent extent;
    Extent of_lines;
    for (const Series& series : content_.series) {
      const std::size_t size = size_of(series);
      std::size_t at = 0;
      for (; at < size && (series.mark == Mark::points || (log && x_of(series, at) <= 0)); ++at) {
        if (!log || x_of(series, at) > 0) extent.add(x_of(series, at));
      }
      if (at == size) continue;
      for (const double end : {x_of(series, at), x_of(series, size - 1)}) {
        extent.add(end);
        of_lines.add(end);
      }
    }
    has_x_ = !extent.empty() || chart_.view.x;
    if (content_.x.from_zero && !log) extent.add(0);
    Range range = chart_.view.x.value_or(extent.range());
    if (!chart_.view.x && chart_.view.latest > 0 && (!log || chart_.view.latest < range.high)) {
      range.low = range.high - chart_.view.latest;
    }
    if (range.length() == 0 && content_.x.scale == Scale::time) range = {range.low - 30, range.high + 30};
    // Lines run from edge to edge, but a point there would be cut in half.
    const bool padded = !chart_.view.x && (of_lines.empty() || of_lines.range() != extent.range());
    const double margin = padded ? axes_.plot.width() * 0.04 : 0;
    axes_.x = fitted_ruler(range, log, axes_.plot.left, axes_.plot.right,
                           range.low == 0 && content_.x.from_zero ? 0 : margin, margin);
  }

  Status fit(int axis_width) {
    Box& plot = axes_.plot;
    const int margin = axes_.bare ? 0 : painter_.px(kMargin);
    plot.left = area_.left + (axes_.y_on_right ? margin : axis_width);
    plot.right = area_.right - (axes_.y_on_right ? axis_width : 2 * margin);
    fit_x();

    const bool log = content_.y.scale == Scale::log;
    Extent extent;
    for (std::size_t index = 0; index < content_.series.size(); ++index) {
      const Series& series = content_.series[index];
      if (is_line(index)) {
        if (Status status = space_.outlines[index].reduce(series, axes_.x, plot); !status) return status;
        space_.outlines[index].measure(extent, log);
        continue;
      }
      for (std::size_t at = 0; at < series.y.size(); ++at) {
        const double x = x_of(series, at);
        if (x >= axes_.x.range().low && x <= axes_.x.range().high && (!log || series.y[at] > 0))
          extent.add(series.y[at]);
      }
    }
    has_y_ = !extent.empty();
    fit_y(extent);
    if (has_y_ || chart_.view.y) axes_.choose_y_ticks(content_.y);
    return {};
  }

  void fit_y(Extent extent) {
    const Box& plot = axes_.plot;
    const bool log = content_.y.scale == Scale::log;
    for (const Level& level : content_.levels) {
      if (!log || level.y > 0) extent.add(level.y);
    }
    if (content_.y.from_zero && !log) extent.add(0);
    if (content_.y.from_zero && extent.range() == Range{0, 0}) extent.add(1);
    const double margin = chart_.view.y ? 0 : std::max<double>(plot.height() * 0.06, painter_.px(axes_.bare ? 2 : 6));
    const bool on_zero = content_.y.from_zero && extent.range().low == 0 && !chart_.view.y;
    const double for_level = content_.levels.empty() || chart_.view.y ? 0 : painter_.px(18);
    axes_.y = fitted_ruler(chart_.view.y.value_or(extent.range()), log, plot.bottom, plot.top,
                           on_zero ? painter_.hairline() : margin, std::max(margin, for_level));
    const bool spans_zero = extent.range().low < 0 && extent.range().high > 0;
    baseline_ = spans_zero || (content_.y.from_zero && !log) ? std::clamp(axes_.y.pixel(0), plot.top, plot.bottom)
                                                             : plot.bottom;
  }

  void draw_series() {
    Trace& trace = space_.traces[0];
    for (std::size_t index = 0; index < content_.series.size(); ++index) {
      if (content_.series[index].mark != Mark::area) continue;
      space_.outlines[index].trace(axes_.y, trace);
      trace.wash_to(painter_, ink(index), baseline_);
    }
    for (std::size_t index = 0; index < content_.series.size(); ++index) {
      if (!is_line(index)) {
        draw_points(space_, axes_, content_.series[index], ink(index));
        continue;
      }
      space_.outlines[index].trace(axes_.y, trace);
      trace.stroke(painter_, ink(index), kLineWidth);
      space_.outlines[index].dot_lone_points(axes_.y, painter_, ink(index));
    }
    if (!axes_.bare) draw_point_labels(space_, axes_, content_.series);
  }

  void draw_levels() {
    for (const Level& level : content_.levels) {
      const int row = axes_.y.pixel(level.y);
      if (!has_y_ || row < axes_.plot.top || row >= axes_.plot.bottom) continue;
      axes_.draw_level(row, painter_.palette().solid(ink_of(level.hue)));
      if (axes_.bare) continue;
      const int rise = painter_.px(row - axes_.plot.top < painter_.px(16) ? -10 : 9);
      painter_.text(axes_.plot.left + painter_.px(kLabelGap), row - rise, level.label,
                    {painter_.font(kTextSize - 1), ink_of(level.hue)}, axes_.plot.width() / 2);
    }
  }

  void draw_last_values() {
    if (!axes_.y_on_right || !content_.last_values || content_.series.size() > kMostTagged) return;
    for (std::size_t index = 0; index < content_.series.size(); ++index) {
      const double value = is_line(index) ? space_.outlines[index].last_value() : kAbsent;
      const int row = axes_.y.pixel(value);
      if (row < axes_.plot.top || row > axes_.plot.bottom) continue;
      axes_.draw_y_tag(row, written_on(content_.y, axes_.y, value), chart_.stale.empty() ? ink(index) : Ink::grey);
    }
  }

  void put_legend_entry(TextRow& row, std::size_t index) {
    const int swatch = painter_.px(kSwatch);
    painter_.disc(row.left + swatch / 2, row.middle, swatch, ink(index));
    row.left += swatch + painter_.px(6);
    row.left = painter_.text(row.left, row.middle, content_.series[index].name, {painter_.font(kTextSize), Ink::text},
                             row.right - row.left) +
               painter_.px(6);
    const auto pointer = axes_.pointer(chart_);
    if (!pointer || !is_line(index)) return;
    row.put(written_on(content_.y, axes_.y, space_.outlines[index].value_near(pointer->first + 0.5)), ink(index), 0);
  }

  // Returns where the heading and the legend end. Without `shown`, it only measures them.
  int put_legend(bool shown) {
    if (axes_.bare) return area_.top;
    painter_.clip(shown ? area_ : Box{});
    const int left = area_.left + painter_.px(kMargin);
    const int right = area_.right - painter_.px(kMargin);
    TextRow row{painter_, left, area_.top + painter_.px(kLabelGap + kRowHeight / 2), right};
    row.put_heading(chart_);
    int rows_left = std::min(kMostLegendRows, area_.height() / painter_.px(140));
    for (std::size_t index = 0; index < content_.series.size(); ++index) {
      const std::string& name = content_.series[index].name;
      if (name.empty()) continue;
      const int width = painter_.width_of(name, painter_.font(kTextSize)) +
                        painter_.px(kSwatch + 6 + (chart_.crosshair ? kLegendValueWidth + 6 : 0));
      const bool more_follow = index + 1 < content_.series.size();
      if (row.left > left && row.left + width + (rows_left == 0 && more_follow ? painter_.px(80) : 0) > right) {
        if (rows_left-- == 0) {
          row.put(Label{}.add("+{} more", content_.series.size() - index), Ink::grey, 0);
          break;
        }
        row.left = left;
        row.middle += painter_.px(kRowHeight);
      }
      const int next = row.left + width + painter_.px(16);
      put_legend_entry(row, index);
      row.left = next;
    }
    return row.left == left ? area_.top + painter_.px(kMargin) : row.middle + painter_.px(kRowHeight / 2 + 6);
  }

  Workspace& space_;
  Painter& painter_;
  const Chart& chart_;
  const Plot& content_;
  Box area_;
  Axes axes_;
  bool has_x_ = false;
  bool has_y_ = false;
  int baseline_ = 0;
};

}  // namespace

Result<Geometry> lay_out(Workspace& space, const Chart& chart, const Plot& plot, const Box& area) {
  if (plot.series.size() > kMostSeries) {
    return Error{fmt::format("a chart takes at most {} series, not {}", kMostSeries, plot.series.size())};
  }
  if (const Status status = check_view(chart.view, plot.x, plot.y); !status) return status.error();
  for (const Series& series : plot.series) {
    if (const Status status = check_series(series); !status) return status.error();
  }
  return PlotLayout{space, chart, plot, area}.draw();
}

}  // namespace warpglass::chart
