#pragma once

// What the host and the kernels agree on.

#include "chart/column.hpp"
#include "chart/encode/tokens.hpp"

namespace warpglass::chart::cuda {

// Each thread paints one column of a tile. A tile paints only the shapes that touch both its column and its row of
// tiles, which two sets of bits say.
inline constexpr int kTileWidth = 32;
inline constexpr int kTileHeight = 64;
inline constexpr int kTilesInBlock = 4;
// In shared memory. An odd number of words keeps the threads of a warp on different banks.
inline constexpr int kColumnBytes = kTileHeight + 4;

struct DeviceScene {
  const Shape* shapes;
  int shape_count;
  ShapeData data;
  const Code* codes;
  std::uint32_t* touches;  // for each 32 shapes: a word for each column of tiles, and then for each row

  WARPGLASS_PORTABLE int words() const { return (shape_count + 31) / 32; }
};

// Pictures of one size. Painting puts a row of `above` over each.
struct Pictures {
  const DeviceScene* scenes;
  int width;
  int height;
  Colour above;
  Colour* first;       // aligned to 64 bytes,
  std::size_t stride;  // as the others are

  WARPGLASS_PORTABLE int tiles_across() const { return (width + kTileWidth - 1) / kTileWidth; }
  WARPGLASS_PORTABLE int tiles_down() const { return (height + kTileHeight - 1) / kTileHeight; }
  WARPGLASS_PORTABLE Colour* pixels(unsigned picture) const { return first + picture * stride; }
};

inline constexpr int kCodingThreads = 128;

// A warp codes each segment. The arrays have one entry for each segment of each picture, unless they say otherwise.
struct Coding {
  Pictures pictures;
  bool webp;
  int segment_length;
  int segments;               // of each picture
  std::uint64_t* starts;      // a bit for each pixel
  std::uint32_t* word_bits;   // for each word of `starts`: how many bits the segment's earlier words take
  std::uint32_t* bits;        // how many it takes; later, how many those before it in the picture do
  RowSums* sums;              // for PNG
  std::uint32_t* total_bits;  // for each picture
  const std::size_t* places;  // for each picture: its first word in `output`
  std::uint32_t* output;      // zeros

  WARPGLASS_PORTABLE int segment_words() const { return (segment_length + 63) / 64; }
};

// The values of a column are split among several blocks, so that even a narrow chart keeps the whole GPU busy.
inline constexpr int kReducingThreads = 256;

struct Reducing {
  const double* values;
  const std::uint64_t* bounds;
  Column* parts;  // by column, and then by block
};

}  // namespace warpglass::chart::cuda
