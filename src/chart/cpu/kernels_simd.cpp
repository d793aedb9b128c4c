#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "base/simd.hpp"
#include "chart/cpu/kernels.hpp"

// Highway compiles this file once for each set of instructions.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "chart/cpu/kernels_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace warpglass::chart::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::uint8_t, 64>;

void find_nearest(std::span<const Rgb> palette, std::span<const Rgb> wanted, Colour* nearest) {
  // The distance, less what does not depend on the palette's colour, goes above the index: the least is the answer.
  constexpr std::array<int, 3> kWeights{3, 4, 2};
  const hn::CappedTag<std::int32_t, 16> lanes;
  std::array<std::array<std::int32_t, 256>, 4> terms{};
  for (std::size_t index = 0; index < 256; ++index) {
    const Rgb colour = palette[std::min(index, palette.size() - 1)];
    const std::array<int, 3> channels{colour.red, colour.green, colour.blue};
    terms[3][index] = static_cast<std::int32_t>(index);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      terms[channel][index] = -2 * 256 * kWeights[channel] * channels[channel];
      terms[3][index] += 256 * kWeights[channel] * channels[channel] * channels[channel];
    }
  }
  for (const Rgb colour : wanted) {
    auto best = hn::Set(lanes, std::numeric_limits<std::int32_t>::max());
    for (std::size_t index = 0; index < 256; index += hn::Lanes(lanes)) {
      const auto term = [&](int channel, int value) HWY_ATTR {
        return hn::Mul(hn::LoadU(lanes, &terms[channel][index]), hn::Set(lanes, value));
      };
      const auto products = hn::Add(hn::Add(term(0, colour.red), term(1, colour.green)), term(2, colour.blue));
      best = hn::Min(best, hn::Add(products, hn::LoadU(lanes, &terms[3][index])));
    }
    *nearest++ = static_cast<Colour>(hn::GetLane(hn::MinOfLanes(lanes, best)));
  }
}

Column reduce_column(const double* values, std::size_t count) {
  const hn::ScalableTag<double> lanes;
  const std::size_t step = hn::Lanes(lanes);
  const auto infinity = hn::Set(lanes, kInfinity);
  auto lows = infinity;
  auto highs = hn::Neg(infinity);
  std::size_t at = 0;
  for (; at + step <= count; at += step) {
    hwy::Prefetch(values + at + 256);
    const auto some = hn::LoadU(lanes, values + at);
    const auto finite = hn::Lt(hn::Abs(some), infinity);
    lows = hn::Min(lows, hn::IfThenElse(finite, some, infinity));
    highs = hn::Max(highs, hn::IfThenElse(finite, some, hn::Neg(infinity)));
  }
  Column column{values[0], hn::GetLane(hn::MinOfLanes(lanes, lows)), hn::GetLane(hn::MaxOfLanes(lanes, highs)),
                values[count - 1]};
  for (; at < count; ++at) {
    if (!std::isfinite(values[at])) continue;
    column.min = std::min(column.min, values[at]);
    column.max = std::max(column.max, values[at]);
  }
  return column;
}

void reduce_columns(const double* values, std::span<const std::uint64_t> bounds, std::span<Column> columns) {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::size_t count = bounds[index + 1] - bounds[index];
    columns[index] = count == 0 ? kEmptyColumn : reduce_column(values + bounds[index], count);
  }
}

std::size_t find_fall(std::span<const double> values) {
  if (values.empty() || std::isnan(values[0])) return 0;
  const hn::ScalableTag<double> lanes;
  std::size_t at = 1;
  for (; at + hn::Lanes(lanes) <= values.size(); at += hn::Lanes(lanes)) {
    hwy::Prefetch(values.data() + at + 256);
    if (!hn::AllTrue(lanes, hn::Ge(hn::LoadU(lanes, &values[at]), hn::LoadU(lanes, &values[at - 1])))) break;
  }
  while (at < values.size() && values[at] >= values[at - 1]) ++at;
  return at;
}

void keep_highest(std::span<const float> values, float* highest) {
  const hn::ScalableTag<float> lanes;
  std::size_t at = 0;
  for (; at + hn::Lanes(lanes) <= values.size(); at += hn::Lanes(lanes)) {
    const auto some = hn::LoadU(lanes, &values[at]);
    const auto kept = hn::LoadU(lanes, highest + at);
    hn::StoreU(hn::IfThenElse(hn::Gt(some, kept), some, kept), lanes, highest + at);
  }
  for (; at < values.size(); ++at) highest[at] = std::max(highest[at], values[at]);
}

template <class Lanes>
HWY_INLINE void sweep_strips(Lanes lanes, std::span<const std::uint16_t> pen, const std::uint16_t* tops,
                             const std::uint16_t* bottoms, std::uint16_t* swept_tops, std::uint16_t* swept_bottoms) {
  auto top = hn::Set(lanes, 0xFFFF);
  auto bottom = hn::Zero(lanes);
  for (std::size_t at = 0; at < pen.size(); ++at) {
    top = hn::Min(top, hn::SaturatedSub(hn::LoadU(lanes, tops + at), hn::Set(lanes, pen[at])));
    bottom = hn::Max(bottom, hn::SaturatedAdd(hn::LoadU(lanes, bottoms + at), hn::Set(lanes, pen[at])));
  }
  hn::StoreU(top, lanes, swept_tops);
  hn::StoreU(bottom, lanes, swept_bottoms);
}

void sweep_pen(std::span<const std::uint16_t> pen, const std::uint16_t* tops, const std::uint16_t* bottoms,
               std::span<std::uint16_t> edges) {
  const std::size_t strips = edges.size() / 2;
  const hn::ScalableTag<std::uint16_t> lanes;
  std::size_t at = 0;
  for (; at + hn::Lanes(lanes) <= strips; at += hn::Lanes(lanes)) {
    sweep_strips(lanes, pen, tops + at, bottoms + at, &edges[at], &edges[strips + at]);
  }
  for (; at < strips; ++at) {
    sweep_strips(hn::CappedTag<std::uint16_t, 1>{}, pen, tops + at, bottoms + at, &edges[at], &edges[strips + at]);
  }
}

Heights heights_of(const std::uint16_t* tops, const std::uint16_t* bottoms, std::size_t count) {
  const hn::ScalableTag<std::uint16_t> lanes;
  auto top = hn::Set(lanes, 0xFFFF);
  auto bottom = hn::Zero(lanes);
  std::size_t at = 0;
  for (; at + hn::Lanes(lanes) <= count; at += hn::Lanes(lanes)) {
    top = hn::Min(top, hn::LoadU(lanes, tops + at));
    bottom = hn::Max(bottom, hn::LoadU(lanes, bottoms + at));
  }
  Heights heights{hn::GetLane(hn::MinOfLanes(lanes, top)), hn::GetLane(hn::MaxOfLanes(lanes, bottom))};
  for (; at < count; ++at) heights = {std::min(heights.top, tops[at]), std::max(heights.bottom, bottoms[at])};
  return heights;
}

// Two stores that may overlap cover any width from one word to two.
template <class Word>
HWY_INLINE void fill_narrow(Colour* row, int width, int height, std::ptrdiff_t stride, Colour colour) {
  const auto word = static_cast<Word>(colour * 0x0101010101010101U);
  for (; height > 0; --height, row += stride) {
    std::memcpy(row, &word, sizeof word);
    if (sizeof word > 1) std::memcpy(row + width - sizeof word, &word, sizeof word);
  }
}

HWY_INLINE void fill_rows(Colour* row, int width, int height, std::ptrdiff_t stride, Colour colour) {
  if (width == 1) return fill_narrow<std::uint8_t>(row, width, height, stride, colour);
  if (width < 4) return fill_narrow<std::uint16_t>(row, width, height, stride, colour);
  if (width < 8) return fill_narrow<std::uint32_t>(row, width, height, stride, colour);
  if (width <= 16) return fill_narrow<std::uint64_t>(row, width, height, stride, colour);
  for (; height > 0; --height, row += stride) std::memset(row, colour, width);
}

// Returns how many columns it has done.
HWY_INLINE int wash_rows(const Shape& shape, const ShapeData& data, Colour* rows, int stride, int top, int bottom) {
  const hn::ScalableTag<std::int16_t> lanes;
  const hn::Rebind<std::uint8_t, decltype(lanes)> bytes;
  const auto step = static_cast<int>(hn::Lanes(lanes));
  const auto* edges = reinterpret_cast<const std::int16_t*>(data.edges + shape.edges);
  int x = 0;
  for (; x + step <= shape.right - shape.left; x += step) {
    const auto tops = hn::LoadU(lanes, edges + x);
    const auto bottoms = hn::LoadU(lanes, edges + shape.stride + x);
    const int end = std::min<int>(bottom, *std::max_element(edges + shape.stride + x, edges + shape.stride + x + step));
    for (int y = std::max<int>(top, *std::min_element(edges + x, edges + x + step)); y < end; ++y) {
      Colour* pixels = rows + std::ptrdiff_t{y - top} * stride + x;
      const Colour* colours = data.cells + shape.cells + std::ptrdiff_t{y - shape.top} * 2;
      const auto old = hn::PromoteTo(lanes, hn::LoadU(bytes, pixels));
      const auto row = hn::Set(lanes, static_cast<std::int16_t>(y));
      const auto washed =
          hn::IfThenElse(hn::Eq(old, hn::Zero(lanes)), hn::Set(lanes, colours[0]), hn::Set(lanes, colours[1]));
      const auto inside = hn::AndNot(hn::Gt(tops, row), hn::Gt(bottoms, row));
      hn::StoreU(hn::DemoteTo(bytes, hn::IfThenElse(inside, washed, old)), bytes, pixels);
    }
  }
  return x;
}

HWY_INLINE void stroke_rows(const Shape shape, const ShapeData& data, Colour* rows, int stride, int top, int bottom) {
  const Colour* blends = data.blends + std::ptrdiff_t{shape.ink} * kBlendsOfInk;
  const std::uint16_t* tops = data.edges + shape.edges;
  const std::uint16_t* bottoms = tops + shape.stride;
  for (std::ptrdiff_t x = 0; x < shape.right - shape.left; ++x) {
    const PixelColumn column{0, top, bottom, rows + x, stride};
    if (shape.kind == ShapeKind::thin_stroke) {
      paint_solid_strip(tops[x], bottoms[x], shape.colour, column);
    } else {
      paint_strips(tops + x * kStripsPerPixel, bottoms + x * kStripsPerPixel, blends, column);
    }
  }
}

// `rows` is the shape's first pixel in row `top`.
HWY_INLINE void paint_shape(const Shape& shape, const ShapeData& data, Colour* rows, int stride, int top, int bottom) {
  const int width = shape.right - shape.left;
  const Colour* blends = data.blends + std::ptrdiff_t{shape.ink} * kBlendsOfInk;
  const auto each_row = [&](auto paint) HWY_ATTR {
    const std::size_t cells_stride = shape.stride;
    const std::uint8_t* cells = data.cells + shape.cells + cells_stride * (top - shape.top);
    for (int y = top; y < bottom; ++y, rows += stride, cells += cells_stride) paint(rows, cells);
  };
  int done = 0;
  switch (shape.kind) {
    case ShapeKind::fill:
      return fill_rows(rows, width, bottom - top, stride, shape.colour);
    case ShapeKind::tint:
      return each_row([&, shades = blends + shape.coverage](Colour* row, const std::uint8_t*) {
        for (std::ptrdiff_t x = 0; x < width; ++x) row[x] = shades[std::ptrdiff_t{row[x]} * kCoverages];
      });
    case ShapeKind::stamp:
      return each_row([=](Colour* row, const std::uint8_t* cells) {
        for (int x = 0; x < width; ++x) row[x] = blends[row[x] * kCoverages + cells[x]];
      });
    case ShapeKind::image:
      return each_row([&](Colour* row, const std::uint8_t* cells) { std::memcpy(row, cells, width); });
    case ShapeKind::dashes_across:
      for (int x = 0, length = static_cast<int>(shape.stride); x < width; x += 2 * length) {
        fill_rows(rows + x, std::min(length, width - x), bottom - top, stride, shape.colour);
      }
      return;
    case ShapeKind::stroke:

    case ShapeKind::thin_stroke:
      return stroke_rows(shape, data, rows, stride, top, bottom);
    case ShapeKind::wash:
      done = wash_rows(shape, data, rows, stride, top, bottom);
      break;
    case ShapeKind::dashes_down:
      break;
  }
  for (int x = done; x < width; ++x) paint_column(shape, data, {shape.left + x, top, bottom, rows + x, stride});
}

void paint_rows(std::span<const Shape> shapes, const ShapeData& data, Colour* pixels, int width, int top, int bottom) {
  for (const Shape& shape : shapes) {
    const int first = std::max<int>(top, shape.top);
    const int end = std::min<int>(bottom, shape.bottom);
    if (first < end)
      paint_shape(shape, data, pixels + std::ptrdiff_t{first - top} * width + shape.left, width, first, end);
  }
}

HWY_INLINE std::uint64_t bits_of_mask(hn::Mask<Bytes> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(Bytes{}, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// Appends the places of the set bits. It writes six at a time, whether they exist or not, to mispredict less.
HWY_INLINE std::uint16_t* list_bits(std::uint64_t bits, int first, std::uint16_t* places) {
  std::uint16_t* const end = places + hwy::PopCount(bits);
  do {
#pragma GCC unroll 6
    for (int at = 0; at < 6; ++at, bits &= bits - 1) {
      *places++ = static_cast<std::uint16_t>(first + std::countr_zero(bits));
    }
  } while (places < end);
  return end;
}

// A bit for each group of 64 pixels in which a token can start. Most of a chart only carries on a copy of the row
// above.
HWY_INLINE std::uint64_t busy_words(const Colour* pixels, int width, int count) {
  static_assert(kWebpSegment == 64 * 64);
  const int words = (count + 63) / 64;
  std::uint64_t copies = 0;
#pragma GCC unroll 4
  for (const Colour* word = pixels + std::ptrdiff_t{words} * 64; word != pixels;) {
    word -= 64;
    auto same = hn::Eq(hn::LoadU(Bytes{}, word), hn::LoadU(Bytes{}, word - width));
#pragma GCC unroll 4
    for (std::size_t offset = hn::Lanes(Bytes{}); offset < 64; offset += hn::Lanes(Bytes{}))
      same = hn::And(same, hn::Eq(hn::LoadU(Bytes{}, word + offset), hn::LoadU(Bytes{}, word + offset - width)));
    copies = 2 * copies + (hn::AllTrue(Bytes{}, same) ? 1 : 0);
  }
  return ~(copies & copies << 1) & first_bits(words);
}

// Also writes each pixel's kind.
HWY_INLINE Likeness compare_word(const Colour* pixels, int width, Colour* kinds) {
  Likeness likeness{0, 0};
#pragma GCC unroll 4
  for (std::size_t offset = 0; offset < 64; offset += hn::Lanes(Bytes{})) {
    const auto these = hn::LoadU(Bytes{}, pixels + offset);
    const auto above = hn::Eq(these, hn::LoadU(Bytes{}, pixels + offset - width));
    const auto left = hn::Eq(these, hn::LoadU(Bytes{}, pixels + offset - 1));
    const auto otherwise = hn::IfThenElse(left, hn::Set(Bytes{}, kLikeLeft), these);
    hn::StoreU(hn::IfThenElse(above, hn::Set(Bytes{}, kLikeAbove), otherwise), Bytes{}, kinds + offset);
    likeness.above |= bits_of_mask(above) << offset;
    likeness.left |= bits_of_mask(left) << offset;
  }
  return likeness;
}

void put_webp_segment(const Code* codes, const Colour* pixels, int width, int count, BitCursor& out) {
  alignas(64) std::array<Colour, kWebpSegment> kinds;
  std::array<std::uint16_t, kWebpSegment + 8> starts;
  std::uint16_t* end = starts.data();
  Likeness before{0, 0};
  for (std::uint64_t busy = busy_words(pixels, width, count); busy != 0; busy &= busy - 1) {
    const int at = 64 * std::countr_zero(busy);
    const Likeness these = compare_word(pixels + at, width, &kinds[at]);
    end = list_bits(webp_starts(these, before), at, end);
    before = these;
  }
  while (end[-1] >= count) --end;
  *end = static_cast<std::uint16_t>(count);

  const auto token = [&](const std::uint16_t* start) {
    return codes[webp_code_index(kinds[*start], start[1] - *start)];
  };
  BitCursor cursor = out;
  const std::uint16_t* start = starts.data();
  for (; start + 2 <= end; start += 2) {
    const Code one = token(start);
    const Code other = token(start + 1);
    cursor.put(bits_of(one) | std::uint64_t{bits_of(other)} << length_of(one), length_of(one) + length_of(other));
  }
  if (start < end) cursor.put(bits_of(token(start)), length_of(token(start)));
  out = cursor;
}

RowSums put_png_row(const Code* codes, const Colour* row, int width, BitCursor& out) {
  std::array<std::uint16_t, kLongestSide + 8> starts;
  std::uint16_t* end = starts.data();
  const auto differences = [width](const Colour* pixels) HWY_ATTR {
    return hn::Sub(hn::LoadU(Bytes{}, pixels), hn::LoadU(Bytes{}, pixels - width));
  };
  for (int at = 0; at < width; at += 64) {
    std::uint64_t same = 0;
#pragma GCC unroll 4
    for (std::size_t offset = 0; offset < 64; offset += hn::Lanes(Bytes{})) {
      same |= bits_of_mask(hn::Eq(differences(row + at + offset), differences(row + at + offset - 1))) << offset;
    }
    end = list_bits((~same | (at == 0 ? 1 : 0)) & first_bits(width - at), at, end);
  }
  *end = static_cast<std::uint16_t>(width);

  BitCursor cursor = out;
  const auto put = [&](Code code) { cursor.put(bits_of(code), length_of(code)); };
  RowSums sums;
  put(codes[kUpFilter]);
  sums.add(kUpFilter, 1, width + 1);
  for (const std::uint16_t* start = starts.data(); start < end; ++start) {
    const int value = static_cast<Colour>(row[*start] - row[*start - width]);
    put_png_run(codes, value, start[1] - start[0], put);
    sums.add(value, start[1] - start[0], width - *start);
  }
  out = cursor;
  return sums;
}

}  // namespace warpglass::chart::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::chart {

void find_nearest(std::span<const Rgb> palette, std::span<const Rgb> wanted, Colour* nearest) {
  WARPGLASS_SIMD(find_nearest)(palette, wanted, nearest);
}

void reduce_columns(const double* values, std::span<const std::uint64_t> bounds, std::span<Column> columns) {
  WARPGLASS_SIMD(reduce_columns)(values, bounds, columns);
}

std::size_t find_fall(std::span<const double> values) { return WARPGLASS_SIMD(find_fall)(values); }

Heights heights_of(const std::uint16_t* tops, const std::uint16_t* bottoms, std::size_t count) {
  return WARPGLASS_SIMD(heights_of)(tops, bottoms, count);
}

void keep_highest(std::span<const float> values, float* highest) { WARPGLASS_SIMD(keep_highest)(values, highest); }

void sweep_pen(std::span<const std::uint16_t> pen, const std::uint16_t* tops, const std::uint16_t* bottoms,
               std::span<std::uint16_t> edges) {
  WARPGLASS_SIMD(sweep_pen)(pen, tops, bottoms, edges);
}

void paint_rows(std::span<const Shape> shapes, const ShapeData& data, Colour* pixels, int width, int top, int bottom) {
  WARPGLASS_SIMD(paint_rows)(shapes, data, pixels, width, top, bottom);
}

void put_webp_segment(const Code* codes, const Colour* pixels, int width, int count, BitCursor& out) {
  WARPGLASS_SIMD(put_webp_segment)(codes, pixels, width, count, out);
}

RowSums put_png_row(const Code* codes, const Colour* row, int width, BitCursor& out) {
  return WARPGLASS_SIMD(put_png_row)(codes, row, width, out);
}

}  // namespace warpglass::chart
#endif
