#pragma once

// For tests that link warpglass_test_images.

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpglass::test {

struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;  // 0xRRGGBB

  // With libpng or libwebp. Throws when they object to anything, or a pixel is not opaque.
  static Image decode(std::string_view file);

  std::uint32_t at(int x, int y) const { return pixels.at(static_cast<std::size_t>(y) * width + x); }
  // Within a rectangle, whose right and bottom edges lie outside it.
  int count(std::uint32_t colour, int left = 0, int top = 0, int right = 1 << 20, int bottom = 1 << 20) const;
  bool operator==(const Image& other) const;
};

}  // namespace warpglass::test
