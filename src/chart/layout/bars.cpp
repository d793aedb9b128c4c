#include "chart/layout/furniture.hpp"

namespace warpglass::chart {
namespace {

// In CSS pixels, for each bar with its gap.
constexpr double kLowestBarRow = 17;
constexpr double kHighestBarRow = 30;

}  // namespace

Result<Geometry> lay_out(Workspace& space, const Chart& chart, const Bars& content, const Box& area) {
  Painter& painter = space.painter;
  const Font font = painter.font(kTextSize);
  const int margin = painter.px(kMargin);
  const int gap = painter.px(kLabelGap);
  Axes axes{space, area};
  Box& plot = axes.plot;
  painter.clip(area);
  TextRow heading{painter, area.left + margin, area.top + painter.px(kLabelGap + kRowHeight / 2), area.right - margin};
  heading.put_heading(chart);
  plot.top = heading.left == area.left + margin ? area.top + gap : heading.middle + painter.px(kRowHeight / 2 + 6);

  const auto room = static_cast<std::size_t>(std::max(0, (plot.height() - gap) / painter.px(kLowestBarRow)));
  const bool cut = content.bars.size() > room;
  const auto bars = std::span{content.bars}.first(cut ? room - std::min<std::size_t>(room, 1) : content.bars.size());
  int label_width = 0;
  int text_width = 0;
  Extent values;
  values.add(0);
  for (const Bar& bar : bars) {
    label_width = std::max(label_width, std::min(painter.width_of(bar.label, font), area.width() / 2));
    text_width = std::max(text_width, std::min(painter.width_of(bar.text, font), area.width() / 4));
    values.add(bar.value);
  }
  plot.left += margin + label_width + gap;
  plot.right = std::max(plot.left + 1, area.right - margin - text_width - gap);
  axes.x = fitted_ruler(values.range().length() > 0 ? values.range() : Range{}, false, plot.left, plot.right, 0, 0);
  if (content.bars.empty()) axes.draw_notice("No data");

  const int rows = static_cast<int>(bars.size()) + (cut ? 1 : 0);
  const int row_height = std::min(painter.px(kHighestBarRow), (plot.height() - gap) / std::max(1, rows));
  const int reach = row_height * 3 / 10;
  int middle = plot.top + row_height / 2;
  for (const Bar& bar : bars) {
    painter.text(area.left + margin, middle, bar.label, {font, Ink::text}, label_width);
    const int zero = axes.x.pixel(0);
    const int end = std::isfinite(bar.value) ? axes.x.pixel(bar.value) : zero;
    const int right = std::max({zero, end, std::min(zero, end) + painter.hairline()});
    painter.rounded({std::min(zero, end), middle - reach, right, middle + reach}, ink_of(bar.hue), painter.px(2));
    painter.text(right + gap, middle, bar.text, {font, Ink::grey}, area.right - right - gap);
    middle += row_height;
  }
  if (cut && room > 0) {
    painter.text(area.left + margin, middle, Label{}.add("+{} more", content.bars.size() - bars.size()),
                 {font, Ink::grey});
  }
  axes.draw_stale(chart.stale);
  return axes.geometry();
}

}  // namespace warpglass::chart
