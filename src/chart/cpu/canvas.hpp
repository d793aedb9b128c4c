#pragma once

#include <string_view>
#include <vector>

#include "chart/draw/scene.hpp"

namespace warpglass::chart {

// A picture's pixels, and its file.
class Canvas {
 public:
  // The pixels are left as they were.
  void resize(int width, int height);
  std::span<Colour> pixels() { return {memory_.data() + first_, static_cast<std::size_t>(width_) * height_}; }

  void paint(const Scene& scene);
  // The bytes last until the next call.
  std::string_view encode(const Codebook& codebook);

 private:
  int width_ = 0;
  int height_ = 0;
  std::size_t first_ = 0;
  std::vector<Colour> memory_;  // with room on both sides for what the encoders compare the pixels with
  std::vector<RowSums> rows_;
  BitWriter file_;
};

}  // namespace warpglass::chart
