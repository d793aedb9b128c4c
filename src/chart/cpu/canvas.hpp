#pragma once

#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "chart/draw/scene.hpp"

namespace warpglass::chart {

// Paints and encodes a picture one band of rows at a time, so that its pixels never leave the core's own cache.
class Canvas {
 public:
  // Sets every pixel of the rows from `top` up to `bottom`.
  using PaintRows = FunctionRef<void(Colour* pixels, int top, int bottom)>;

  // Each gives a whole file, which lasts until the next call.
  std::string_view render(const Scene& scene, Format format);
  std::string_view encode(const Codebook& codebook, int width, int height, PaintRows paint);

 private:
  void put_segment(const Codebook& codebook, const Colour* pixels, int width, int count);

  std::vector<Colour> memory_;
  std::vector<RowSums> rows_;
  BitWriter file_;
};

}  // namespace warpglass::chart
