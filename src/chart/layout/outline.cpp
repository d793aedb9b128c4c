#include "chart/layout/outline.hpp"

#include "chart/cpu/kernels.hpp"

namespace warpglass::chart {
namespace {

constexpr std::size_t kMostPointsPerPixel = 4;

// The first point from `first` on whose x is at least this. `guess` is how far on it probably lies: in a long series,
// a search that starts near its end touches far less memory.
std::size_t first_from(const Series& series, double x, std::size_t first, std::size_t guess) {
  const std::size_t size = size_of(series);
  if (series.x.empty()) {
    const double index = std::ceil((x - series.x_start) / series.x_step);
    return static_cast<std::size_t>(std::clamp(index, static_cast<double>(first), static_cast<double>(size)));
  }
  std::size_t low = std::min(first + guess, size);
  std::size_t high = low;
  for (std::size_t leap = 4; low > first && series.x[low - 1] >= x; leap *= 4) low -= std::min(leap, low - first);
  for (std::size_t leap = 4; high < size && series.x[high] < x; leap *= 4) high += std::min(leap, size - high);
  return std::lower_bound(series.x.data() + low, series.x.data() + high, x) - series.x.data();
}

}  // namespace

Status Outline::reduce(const Series& series, const Ruler& x, const Box& plot) {
  plot_ = plot;
  vertices_.clear();
  const std::size_t size = size_of(series);
  const auto width = static_cast<std::size_t>(plot.width());
  const std::size_t first = first_from(series, x.range().low, 0, 0);
  // A last point on the very edge is in view, whatever rounding says.
  const std::size_t end = first_from(series, x.value_at(plot.right + 1e-3), first, size - first);
  const std::size_t before = first - std::min<std::size_t>(first, 1);
  const std::size_t after = std::min(end + 1, size);
  if (!series.resident && end - first <= kMostPointsPerPixel * width) {
    for (std::size_t at = before; at < after; ++at) add(x.at(x_of(series, at)), series.y[at]);
    return {};
  }

  bounds_.assign({before, first});
  for (int pixel = plot.left + 1; pixel < plot.right; ++pixel) {
    const std::size_t guess = bounds_.back() - bounds_[bounds_.size() - 2];
    bounds_.push_back(std::min(end, first_from(series, x.value_at(pixel), bounds_.back(), guess)));
  }
  bounds_.insert(bounds_.end(), {end, after});
  columns_.resize(width + 2);
  if (!series.resident) {
    reduce_columns(series.y.data(), bounds_, columns_);
  } else if (Status status = series.resident->reduce(bounds_, columns_); !status) {
    return status;
  }
  vertices_.reserve(4 * columns_.size());
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const std::size_t count = bounds_[at + 1] - bounds_[at];
    if (count == 1) add(x.at(x_of(series, bounds_[at])), columns_[at].first);
    if (count > 1) add_column(plot.left + static_cast<int>(at) - 1, columns_[at]);
  }
  return {};
}

void Outline::add_column(int pixel, const Column& column) {
  add(pixel + 0.05, column.first);
  // An extreme at either end is there already, and leaving it out keeps a smooth line smooth.
  const bool falls = column.first > column.last;
  for (const double extreme : {falls ? column.max : column.min, falls ? column.min : column.max}) {
    if (column.min <= column.max && extreme != column.first && extreme != column.last) add(pixel + 0.5, extreme);
  }
  add(pixel + 0.95, column.last);
}

void Outline::measure(Extent& extent, bool only_positive) const {
  const bool any_in_view = std::ranges::any_of(vertices_, [&](const Vertex& vertex) { return in_view(vertex); });
  const bool crosses_view = !any_in_view && vertices_.size() == 2;
  for (const Vertex& vertex : vertices_) {
    if ((in_view(vertex) || crosses_view) && (!only_positive || vertex.value > 0)) extent.add(vertex.value);
  }
}

double Outline::value_near(double pixel) const {
  const Vertex* nearest = nullptr;
  for (const Vertex& vertex : vertices_) {
    if (nearest == nullptr || !(std::abs(vertex.pixel - pixel) > std::abs(nearest->pixel - pixel))) nearest = &vertex;
  }
  return nearest == nullptr ? kAbsent : nearest->value;
}

double Outline::last_value() const {
  for (std::size_t at = vertices_.size(); at-- > 0;) {
    if (in_view(vertices_[at]) && !std::isnan(vertices_[at].value)) return vertices_[at].value;
  }
  return kAbsent;
}

void Outline::trace(const Ruler& y, Trace& trace) const {
  trace.begin(plot_);
  for (const Vertex& vertex : vertices_) trace.add(vertex.pixel, y.at(vertex.value));
}

void Outline::dot_lone_points(const Ruler& y, Painter& painter, Ink ink) const {
  const auto is_gap = [&](std::size_t at) { return at >= vertices_.size() || std::isnan(vertices_[at].value); };
  const bool crowded = std::ssize(vertices_) * 4 > plot_.width();
  for (std::size_t at = 0; at < vertices_.size(); ++at) {
    if (!is_gap(at + 1) || !is_gap(at - 1) || is_gap(at) || !in_view(vertices_[at])) continue;
    painter.disc(static_cast<int>(vertices_[at].pixel), y.pixel(vertices_[at].value), painter.px(crowded ? 2 : 6), ink);
  }
}

}  // namespace warpglass::chart
