#pragma once

#include <vector>

#include "chart/draw/painter.hpp"

namespace warpglass::chart {

// The path of a line that never turns left, as the heights that it spans in each upright strip of a box.
class Trace {
 public:
  void begin(const Box& box);
  // In the picture's own pixels, on or off the box. A NaN lifts the pen.
  void add(double x, double y);

  // `width` is in CSS pixels. A line with several turns in each pixel is drawn thinner, or it would be a blot.
  void stroke(Painter& painter, Ink ink, double width);
  // From the line to a height.
  void wash_to(Painter& painter, Ink ink, int baseline) const;
  // From the line down to another in the same box.
  void wash_to(Painter& painter, Ink ink, const Trace& lower) const;

 private:
  void join(double from_x, double from_y, double to_x, double to_y);
  Heights heights_at(int column) const;
  bool is_dense() const;
  void stroke_thin(Painter& painter, Ink ink);

  Box box_;
  int strips_ = 0;
  // As a stroke has them. Empty strips lie before the first and after the last, as far as a pen can reach.
  std::vector<std::uint16_t> tops_;
  std::vector<std::uint16_t> bottoms_;
  bool pen_down_ = false;
  double last_x_ = 0;
  double last_y_ = 0;
  int points_ = 0;
};

}  // namespace warpglass::chart
