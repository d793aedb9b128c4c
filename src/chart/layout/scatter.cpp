#include "chart/layout/scatter.hpp"

namespace warpglass::chart {
namespace {

constexpr std::size_t kFewPoints = 300;
constexpr std::size_t kManyPoints = 3000;
constexpr std::size_t kMostLabelsTried = 1000;
constexpr double kLargestRadius = 40;
constexpr double kWidestPointLabel = 190;

// Empty when it is not in view.
Box box_of_point(const Painter& painter, const Axes& axes, const Series& series, std::size_t index) {
  const double x = axes.x.at(x_of(series, index));
  const double y = axes.y.at(series.y[index]);
  if (!(x >= axes.plot.left && x <= axes.plot.right && y >= axes.plot.top && y <= axes.plot.bottom)) return {};
  double radius = series.y.size() <= kFewPoints ? 4 : series.y.size() <= kManyPoints ? 2 : 1;
  if (!series.radii.empty() && series.radii[index] > 0) radius = std::min(series.radii[index], kLargestRadius);
  const int diameter = std::max(1, painter.px(2 * radius));
  const int left = static_cast<int>(x) - diameter / 2;
  const int top = static_cast<int>(y) - diameter / 2;
  return {left, top, left + diameter, top + diameter};
}

void draw_point_label(Workspace& space, const Box& plot, const Box& point, std::string_view text) {
  Painter& painter = space.painter;
  const Font font = painter.font(kTextSize - 1);
  const int width = std::min(painter.width_of(text, font), painter.px(kWidestPointLabel));
  const int height = painter.px(14);
  const int gap = painter.px(5);
  const int beside = (point.top + point.bottom - height) / 2;
  const int centred = (point.left + point.right - width) / 2;
  for (const auto& [left, top] : {std::pair{point.right + gap, beside},
                                  {point.left - gap - width, beside},
                                  {centred, point.bottom + gap / 2},
                                  {centred, point.top - height - gap / 2}}) {
    const Box box{left, top, left + width, top + height};
    const Box shown = box.within(plot);
    if (shown.width() < width || shown.height() < height) continue;
    if (std::ranges::any_of(space.taken, [&](const Box& other) { return !other.within(box).empty(); })) continue;
    space.taken.push_back(box);
    painter.text(left, top + height / 2, text, {font, Ink::text}, width);
    return;
  }
}

}  // namespace

void draw_points(Workspace& space, const Axes& axes, const Series& series, Ink ink) {
  Painter& painter = space.painter;
  const bool few = series.y.size() <= kFewPoints;
  // Of many points on one pixel only the first is drawn, which bounds the scene by the picture's size.
  const std::size_t columns = axes.plot.width() + 1;
  if (!few) space.occupied.assign(columns * (axes.plot.height() + 1), false);
  for (std::size_t index = 0; index < series.y.size(); ++index) {
    const Box box = box_of_point(painter, axes, series, index);
    if (box.empty()) continue;
    const int x = box.left + box.width() / 2;
    const int y = box.top + box.width() / 2;
    if (few) {
      painter.disc(x, y, box.width() + 2 * painter.hairline(), Ink::paper);
    } else {
      auto occupied = space.occupied[(y - axes.plot.top) * columns + (x - axes.plot.left)];
      if (occupied) continue;
      occupied = true;
    }
    painter.disc(x, y, box.width(), ink);
  }
}

void draw_point_labels(Workspace& space, const Axes& axes, std::span<const Series> all) {
  const auto each_labelled = [&](auto visit) {
    std::size_t tried = 0;
    for (const Series& series : all) {
      for (std::size_t index = 0; series.mark == Mark::points && index < series.labels.size(); ++index) {
        if (++tried > kMostLabelsTried) return;
        const Box box = box_of_point(space.painter, axes, series, index);
        if (!box.empty()) visit(box, series.labels[index]);
      }
    }
  };
  space.taken.clear();
  each_labelled([&](const Box& box, const std::string&) { space.taken.push_back(box); });
  each_labelled([&](const Box& box, const std::string& label) {
    if (!label.empty()) draw_point_label(space, axes.plot, box, label);
  });
}

}  // namespace warpglass::chart
