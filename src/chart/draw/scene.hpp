#pragma once

#include <algorithm>
#include <vector>

#include "chart/draw/palette.hpp"
#include "chart/draw/shape.hpp"

namespace warpglass::chart {

// In the picture's own pixels; the right and bottom edges lie outside it.
struct Box {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  bool empty() const { return left >= right || top >= bottom; }
  Box within(const Box& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
};

// A laid-out picture: shapes to paint in order over the background. It refers to nothing but its palette.
struct Scene {
  int width = 0;
  int height = 0;
  const Palette* palette = nullptr;
  std::vector<Shape> shapes;
  std::vector<std::uint8_t> cells;
  std::vector<std::uint16_t> edges;

  ShapeData data() const { return {cells.data(), edges.data(), palette->blends().data()}; }
};

}  // namespace warpglass::chart
