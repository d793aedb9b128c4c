#pragma once

// The loops that use vector instructions.

#include <span>

#include "chart/column.hpp"
#include "chart/draw/shape.hpp"
#include "chart/encode/codebook.hpp"

namespace warpglass::chart {

// They may read this many bytes past the pixels that they are given.
inline constexpr int kVectorOverrun = 64;

void find_nearest(std::span<const Rgb> palette, std::span<const Rgb> wanted, Colour* nearest);

// Column i has the values from bounds[i] up to bounds[i + 1].
void reduce_columns(const double* values, std::span<const std::uint64_t> bounds, std::span<Column> columns);
// The first that is NaN or less than the one before, or the size.
std::size_t find_fall(std::span<const double> values);
// Each of `highest` becomes the greater of itself and its value. A NaN among the values is passed over.
void keep_highest(std::span<const float> values, float* highest);

// The edges of a stroke. The pen is its half-height over each strip that it covers, and `tops` and `bottoms` begin as
// far before the first strip as the pen reaches.
void sweep_pen(std::span<const std::uint16_t> pen, const std::uint16_t* tops, const std::uint16_t* bottoms,
               std::span<std::uint16_t> edges);

Heights heights_of(const std::uint16_t* tops, const std::uint16_t* bottoms, std::size_t count);

// Paints these rows of the shapes, each as paint_column would. `pixels` is the first of them.
void paint_rows(std::span<const Shape> shapes, const ShapeData& data, Colour* pixels, int width, int top, int bottom);

// The row above the pixels must lie before them, and one pixel more.
void put_webp_segment(const Code* codes, const Colour* pixels, int width, int count, BitCursor& out);
RowSums put_png_row(const Code* codes, const Colour* row, int width, BitCursor& out);

}  // namespace warpglass::chart
