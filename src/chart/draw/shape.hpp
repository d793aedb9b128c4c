#pragma once

// What a chart comes down to. All of it is in whole numbers, so that a CPU and a GPU give the same pixels.

#include <cstddef>
#include <cstdint>

#include "gpu/portable.hpp"

namespace warpglass::chart {

// A pixel is an index into the palette.
using Colour = std::uint8_t;
inline constexpr Colour kBackground = 0;

// How much of a pixel an ink covers, from 0 to kSolid.
inline constexpr int kSolid = 15;
inline constexpr int kCoverages = kSolid + 1;
// Text uses every other one. It looks the same, and takes a tenth off the file.
constexpr bool is_text_coverage(int coverage) { return coverage > 1 && coverage % 2 == 1; }
inline constexpr int kBlendsOfInk = 256 * kCoverages;

// A stroke is cut into upright strips, each with a top and a bottom edge. These count eighths of a pixel from a margin
// above the picture.
inline constexpr int kStripsPerPixel = 4;
inline constexpr int kEdgesPerPixel = 8;
inline constexpr int kEdgeMargin = 16;

// The highest top and the lowest bottom of some strips.
struct Heights {
  std::uint16_t top;
  std::uint16_t bottom;

  WARPGLASS_PORTABLE bool empty() const { return top > bottom; }
};

enum class ShapeKind : std::uint8_t {
  fill,
  tint,           // of one coverage
  dashes_across,  // `stride` long, and as far apart
  dashes_down,
  stamp,        // coverages, row by row in the cells
  image,        // colours, likewise
  stroke,       // the strips' tops in the edges, and their bottoms `stride` later
  thin_stroke,  // likewise, with one strip for each pixel, which fills every row that it touches
  wash          // likewise, in whole pixels. Each row has two colours: one for the background, one for all else
};

struct Shape {
  std::int16_t left = 0;
  std::int16_t top = 0;
  std::int16_t right = 0;
  std::int16_t bottom = 0;
  ShapeKind kind = ShapeKind::fill;
  Colour colour = 0;
  std::uint8_t ink = 0;
  std::uint8_t coverage = 0;
  std::uint32_t cells = 0;  // where its own begin
  std::uint32_t edges = 0;
  std::uint32_t stride = 0;
};

struct ShapeData {
  const std::uint8_t* cells = nullptr;
  const std::uint16_t* edges = nullptr;
  const Colour* blends = nullptr;  // by ink, by the colour beneath, by coverage
};

WARPGLASS_PORTABLE int least(int a, int b) { return a < b ? a : b; }
WARPGLASS_PORTABLE int most(int a, int b) { return a > b ? a : b; }

// Part of a column of pixels.
struct PixelColumn {
  int x;
  int top;
  int bottom;
  Colour* pixels;  // the one at `top`
  std::ptrdiff_t stride;

  WARPGLASS_PORTABLE Colour& operator[](int y) const { return pixels[(y - top) * stride]; }
};

// The rows that strips touch begin and end here.
WARPGLASS_PORTABLE int first_row(int top_edge) { return top_edge / kEdgesPerPixel - kEdgeMargin; }
WARPGLASS_PORTABLE int end_row(int bottom_edge) { return first_row(bottom_edge + kEdgesPerPixel - 1); }

WARPGLASS_PORTABLE void paint_strips(const std::uint16_t* tops, const std::uint16_t* bottoms, const Colour* blends,
                                     PixelColumn column) {
  static_assert(kStripsPerPixel == 4);
  const int top[] = {tops[0], tops[1], tops[2], tops[3]};
  const int bottom[] = {bottoms[0], bottoms[1], bottoms[2], bottoms[3]};
  const int first = most(column.top, first_row(least(least(top[0], top[1]), least(top[2], top[3]))));
  const int end = least(column.bottom, end_row(most(most(bottom[0], bottom[1]), most(bottom[2], bottom[3]))));
  for (int y = first; y < end; ++y) {
    const int edge = (y + kEdgeMargin) * kEdgesPerPixel;
    int covered = 0;
    for (int strip = 0; strip < kStripsPerPixel; ++strip) {
      covered += most(0, least(bottom[strip], edge + kEdgesPerPixel) - most(top[strip], edge));
    }
    column[y] =
        blends[column[y] * kCoverages + least(kSolid, covered * kCoverages / (kStripsPerPixel * kEdgesPerPixel))];
  }
}

WARPGLASS_PORTABLE void paint_solid_strip(int top, int bottom, Colour colour, PixelColumn column) {
  const int end = least(column.bottom, end_row(bottom));
  for (int y = most(column.top, first_row(top)); y < end; ++y) column[y] = colour;
}

// The definition of every shape. The column lies within the shape's bounds.
WARPGLASS_PORTABLE void paint_column(const Shape& shape, const ShapeData& data, const PixelColumn& column) {
  const int across = column.x - shape.left;
  const int stride = static_cast<int>(shape.stride);
  const Colour* blends = data.blends + std::ptrdiff_t{shape.ink} * kBlendsOfInk;
  const std::uint8_t* cells = data.cells + shape.cells;
  const std::uint16_t* tops = data.edges + shape.edges;
  switch (shape.kind) {
    case ShapeKind::fill:
      for (int y = column.top; y < column.bottom; ++y) column[y] = shape.colour;
      break;
    case ShapeKind::tint:
      for (int y = column.top; y < column.bottom; ++y) column[y] = blends[column[y] * kCoverages + shape.coverage];
      break;
    case ShapeKind::dashes_across:
    case ShapeKind::dashes_down:
      for (int y = column.top; y < column.bottom; ++y) {
        const int along = shape.kind == ShapeKind::dashes_across ? across : y - shape.top;
        if (along / stride % 2 == 0) column[y] = shape.colour;
      }
      break;
    case ShapeKind::stamp:
      for (int y = column.top; y < column.bottom; ++y) {
        column[y] = blends[column[y] * kCoverages + cells[(y - shape.top) * stride + across]];
      }
      break;
    case ShapeKind::image:
      for (int y = column.top; y < column.bottom; ++y) column[y] = cells[(y - shape.top) * stride + across];
      break;
    case ShapeKind::stroke:
      tops += std::ptrdiff_t{across} * kStripsPerPixel;
      paint_strips(tops, tops + stride, blends, column);
      break;
    case ShapeKind::thin_stroke:
      paint_solid_strip(tops[across], tops[across + stride], shape.colour, column);
      break;
    case ShapeKind::wash:
      for (int y = most(column.top, tops[across]); y < least(column.bottom, tops[across + stride]); ++y) {
        column[y] = cells[(y - shape.top) * 2 + (column[y] == kBackground ? 0 : 1)];
      }
      break;
  }
}

}  // namespace warpglass::chart
