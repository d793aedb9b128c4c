#pragma once

// How pixels become bits, on a CPU and on a GPU alike. A picture is cut into segments that are coded independently. In
// each, a vector pass marks the pixels that start a token, and each token is then looked up in a table of codes.

#include <cstdint>

#include "chart/draw/shape.hpp"

namespace warpglass::chart {

// Bits to write, above five that count them.
using Code = std::uint32_t;
WARPGLASS_PORTABLE constexpr Code make_code(std::uint32_t bits, std::uint32_t count) { return bits << 5 | count; }
WARPGLASS_PORTABLE constexpr std::uint32_t bits_of(Code code) { return code >> 5; }
WARPGLASS_PORTABLE constexpr std::uint32_t length_of(Code code) { return code & 31; }

// No token takes more for each of its pixels.
inline constexpr int kMostBytesPerPixel = 2;

WARPGLASS_PORTABLE std::uint64_t first_bits(int count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

// WebP. A segment is as long as the longest copy. A token is a run of pixels that equal those above them, or else a
// run that equal their left neighbours, or else one pixel. Its kind is one of two values that no colour has, or else
// that pixel's colour.
inline constexpr int kWebpSegment = 4096;
inline constexpr int kMostColours = 254;
inline constexpr Colour kLikeAbove = 254;
inline constexpr Colour kLikeLeft = 255;
WARPGLASS_PORTABLE constexpr int webp_code_index(int kind, int length) { return kind + 2 * (length - 1); }
inline constexpr int kWebpCodes = webp_code_index(kLikeLeft, kWebpSegment) + 1;

// What must fill the row above the picture, and the pixel before that. For WebP, it is like no colour.
WARPGLASS_PORTABLE constexpr Colour colour_above_picture(bool webp) { return webp ? kLikeLeft : 0; }

// Which of 64 pixels equal the one above, and which the one to the left.
struct Likeness {
  std::uint64_t above;
  std::uint64_t left;
};

// `before` has the pixel before these in its top bits, or zeros at the start of a segment.
WARPGLASS_PORTABLE std::uint64_t webp_starts(Likeness these, Likeness before) {
  const std::uint64_t left = these.left & ~these.above;
  const std::uint64_t above_goes_on = these.above & (these.above << 1 | before.above >> 63);
  const std::uint64_t left_goes_on = left & (left << 1 | (before.left & ~before.above) >> 63);
  return ~(above_goes_on | left_goes_on);
}

// PNG. A segment is a row, less the row above it. A token is a run of equal differences. The table has 256 bytes, the
// end of the block, and then repeats by length.
inline constexpr int kEndOfBlock = 256;
inline constexpr int kShortestRepeat = 3;
inline constexpr int kLongestRepeat = 258;
inline constexpr int kPngCodes = kEndOfBlock + kLongestRepeat + 1;
inline constexpr int kUpFilter = 2;

template <class Put>
WARPGLASS_PORTABLE void put_png_run(const Code* codes, int value, int length, Put&& put) {
  put(codes[value]);
  int left = length - 1;
  for (; left >= kShortestRepeat; left -= least(left, kLongestRepeat)) {
    put(codes[kEndOfBlock + least(left, kLongestRepeat)]);
  }
  for (; left > 0; --left) put(codes[value]);
}

// What one row adds to Adler-32. Runs of zeros, which are most of a chart, add nothing.
struct RowSums {
  std::uint64_t plain = 0;
  std::uint64_t weighted = 0;

  // `remaining` counts the row's bytes from the run's first.
  WARPGLASS_PORTABLE void add(int value, int length, int remaining) {
    const auto total = static_cast<std::uint64_t>(value) * length;
    plain += total;
    weighted += total * (2 * remaining - length + 1) / 2;
  }
};

}  // namespace warpglass::chart
