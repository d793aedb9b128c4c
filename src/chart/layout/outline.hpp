#pragma once

#include <vector>

#include "chart/draw/trace.hpp"
#include "chart/layout/ruler.hpp"
#include "chart/resident_series.hpp"

namespace warpglass::chart {

inline std::size_t size_of(const Series& series) { return series.resident ? series.resident->size() : series.y.size(); }
inline double x_of(const Series& series, std::size_t index) {
  return series.x.empty() ? series.x_start + static_cast<double>(index) * series.x_step : series.x[index];
}

// The few points that draw the same line as a series of any length: its own where they are sparse, and elsewhere the
// first, least, greatest and last of each pixel column. One point beyond each end of the view is included.
class Outline {
 public:
  Status reduce(const Series& series, const Ruler& x, const Box& plot);

  // Adds the heights that are in view.
  void measure(Extent& extent, bool only_positive) const;
  // Of the point nearest to a pixel, and of the last that is in view and not absent.
  double value_near(double pixel) const;
  double last_value() const;
  void trace(const Ruler& y, Trace& trace) const;
  // Marks the points that have a gap on both sides, which a line would not show.
  void dot_lone_points(const Ruler& y, Painter& painter, Ink ink) const;

 private:
  struct Vertex {
    double pixel;
    double value;
  };

  void add(double pixel, double value) { vertices_.push_back({pixel, std::isfinite(value) ? value : kAbsent}); }
  void add_column(int pixel, const Column& column);
  bool in_view(const Vertex& vertex) const {
    return vertex.pixel >= plot_.left - 0.5 && vertex.pixel <= plot_.right + 0.5;
  }

  Box plot_;
  std::vector<Vertex> vertices_;
  std::vector<std::uint64_t> bounds_;
  std::vector<Column> columns_;
};

}  // namespace warpglass::chart
