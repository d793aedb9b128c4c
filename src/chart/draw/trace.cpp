#include "chart/draw/trace.hpp"

#include <array>

#include "chart/cpu/kernels.hpp"

namespace warpglass::chart {
namespace {

constexpr int kPenReach = 64;  // in strips
constexpr std::uint16_t kNoTop = 0xFFFF;
// Further off than this, a point is as good as infinitely far, and products of such numbers stay finite.
constexpr double kFarAway = 1e12;

constexpr double kDensePointsPerPixel = 0.6;
constexpr int kDenseRisePerPixel = 3;

std::uint16_t edge_at(int eighths) { return static_cast<std::uint16_t>(std::clamp(eighths, 0, int{kNoTop})); }
std::uint16_t nearest_row(int eighths) {
  return edge_at((eighths + kEdgesPerPixel / 2) / kEdgesPerPixel - kEdgeMargin);
}

}  // namespace

void Trace::begin(const Box& box) {
  box_ = box;
  strips_ = box.width() * kStripsPerPixel;
  tops_.resize(strips_ + 2 * kPenReach);
  bottoms_.resize(tops_.size());
  std::memset(tops_.data(), kNoTop & 0xFF, tops_.size() * sizeof tops_[0]);
  std::memset(bottoms_.data(), 0, bottoms_.size() * sizeof bottoms_[0]);
  pen_down_ = false;
  points_ = 0;
}

void Trace::add(double x, double y) {
  if (std::isnan(x) || std::isnan(y)) {
    pen_down_ = false;
    return;
  }
  x = (std::clamp(x, -kFarAway, kFarAway) - box_.left) * kStripsPerPixel;
  y = (std::clamp(y, -kFarAway, kFarAway) + kEdgeMargin) * kEdgesPerPixel;
  if (pen_down_) {
    x = std::max(x, last_x_);
    join(last_x_, last_y_, x, y);
  } else {
    join(x, y, x, y);
  }
  pen_down_ = true;
  last_x_ = x;
  last_y_ = y;
  ++points_;
}

void Trace::join(double from_x, double from_y, double to_x, double to_y) {
  if (to_x < 0 || from_x > strips_) return;
  // What leaves the box runs along the margin, where no pen shows.
  const double highest = box_.top * kEdgesPerPixel;
  const double lowest = (box_.bottom + 2 * kEdgeMargin) * kEdgesPerPixel;
  const auto edge = [=](double y) {
    y = y > highest ? y : highest;
    return static_cast<int>(y < lowest ? y : lowest);
  };
  std::uint16_t* const tops = &tops_[kPenReach];
  std::uint16_t* const bottoms = &bottoms_[kPenReach];
  const int first = least(static_cast<int>(std::max(from_x, 0.0)), strips_ - 1);
  const int last = static_cast<int>(std::min<double>(to_x, strips_ - 1));
  const double slope = to_x - from_x > 1e-9 ? (to_y - from_y) / (to_x - from_x) : 0;
  int entry = edge(from_x < 0 ? from_y - from_x * slope : from_y);
  // Only the first strip can have been reached before.
  int top = least(tops[first], entry);
  int bottom = most(bottoms[first], entry);
  double y = from_y + (first + 1 - from_x) * slope;
  for (int strip = first; strip < last; ++strip, y += slope) {
    entry = edge(y);
    tops[strip] = static_cast<std::uint16_t>(least(top, entry));
    bottoms[strip] = static_cast<std::uint16_t>(most(bottom, entry));
    top = bottom = entry;
  }
  const int exit = edge(to_x > strips_ ? from_y + (strips_ - from_x) * slope : to_y);
  tops[last] = static_cast<std::uint16_t>(least(top, exit));
  bottoms[last] = static_cast<std::uint16_t>(most(bottom, exit));
}

Heights Trace::heights_at(int column) const {
  const int first = kPenReach + column * kStripsPerPixel;
  Heights heights{kNoTop, 0};
  for (int strip = first; strip < first + kStripsPerPixel; ++strip) {
    heights = {std::min(heights.top, tops_[strip]), std::max(heights.bottom, bottoms_[strip])};
  }
  return heights;
}

bool Trace::is_dense() const {
  if (points_ < kDensePointsPerPixel * box_.width()) return false;
  int rise = 0;
  for (int column = 0; column < box_.width(); ++column) {
    const Heights heights = heights_at(column);
    if (!heights.empty()) rise += heights.bottom - heights.top;
  }
  return rise > kDenseRisePerPixel * kEdgesPerPixel * box_.width();
}

void Trace::stroke(Painter& painter, Ink ink, double width) {
  if (is_dense()) return stroke_thin(painter, ink);
  const double radius = std::max(1.0, width * painter.ratio()) / 2;
  const int reach = std::min(static_cast<int>(radius * kStripsPerPixel - 0.25), kPenReach);
  std::array<std::uint16_t, 2 * kPenReach + 1> pen{};
  for (int strip = -reach; strip <= reach; ++strip) {
    const double across = static_cast<double>(strip) / kStripsPerPixel;
    pen[strip + reach] =
        static_cast<std::uint16_t>(std::lround(std::sqrt(radius * radius - across * across) * kEdgesPerPixel));
  }
  const std::span<std::uint16_t> edges = painter.take_edges(strips_);
  sweep_pen(std::span{pen}.first(2 * reach + 1), &tops_[kPenReach - reach], &bottoms_[kPenReach - reach], edges);
  painter.stroke(box_, ink, false);
}

void Trace::stroke_thin(Painter& painter, Ink ink) {
  const int width = box_.width();
  const int thickness = painter.hairline();
  const std::span<std::uint16_t> edges = painter.take_edges(width);
  for (int column = 0; column < width; ++column) {
    Heights heights = heights_at(column);
    for (int other = column - thickness / 2; other < column + (thickness + 1) / 2; ++other) {
      if (other == column) continue;
      const Heights beside = heights_at(other);
      heights = {std::min(heights.top, beside.top), std::max(heights.bottom, beside.bottom)};
    }
    edges[column] = kNoTop;
    if (heights.empty()) continue;
    // Whole pixels: soft ends would not show on so steep a line, and would double the size of the file.
    edges[column] = edge_at((heights.top / kEdgesPerPixel - thickness / 2) * kEdgesPerPixel);
    edges[width + column] = edge_at((heights.bottom / kEdgesPerPixel + (thickness + 1) / 2) * kEdgesPerPixel);
  }
  painter.stroke(box_, ink, true);
}

void Trace::wash_to(Painter& painter, Ink ink, int baseline) const {
  const int width = box_.width();
  const std::span<std::uint16_t> edges = painter.take_edges(width);
  for (int column = 0; column < width; ++column) {
    const Heights heights = heights_at(column);
    if (heights.empty()) continue;
    const std::uint16_t middle = nearest_row((heights.top + heights.bottom) / 2);
    edges[column] = std::min(middle, edge_at(baseline));
    edges[width + column] = std::max(middle, edge_at(baseline));
  }
  painter.wash(box_, ink, false);
}

void Trace::wash_to(Painter& painter, Ink ink, const Trace& lower) const {
  const int width = box_.width();
  const std::span<std::uint16_t> edges = painter.take_edges(width);
  for (int column = 0; column < width; ++column) {
    const Heights above = heights_at(column);
    const Heights below = lower.heights_at(column);
    if (above.empty() || below.empty()) continue;
    edges[column] = nearest_row((above.top + above.bottom) / 2);
    edges[width + column] = nearest_row((below.top + below.bottom) / 2);
  }
  painter.wash(box_, ink, true);
}

}  // namespace warpglass::chart
