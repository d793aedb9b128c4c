// PNG with a palette, the Up filter on every row, and one Deflate block whose only matches repeat the last byte.

#include <zlib.h>

#include <array>

#include "chart/encode/formats.hpp"
#include "chart/encode/prefix_code.hpp"

namespace warpglass::chart {
namespace {

constexpr std::array<std::uint8_t, 19> kDeflateLengthOrder{16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                           11, 4,  12, 3, 13, 2, 14, 1, 15};
constexpr std::uint32_t kLongestDeflateCode = 15;
constexpr std::uint64_t kAdlerModulus = 65521;
constexpr std::size_t kFirstChunk = 8;
constexpr std::size_t kPaletteChunk = kFirstChunk + 25;

// How often charts have each symbol.
constexpr std::uint32_t kZeroWeight = 9000;
constexpr std::uint32_t kSmallDifferenceWeight = 150;
constexpr std::uint32_t kDifferenceWeight = 45;
constexpr int kSmallDifference = 20;
constexpr std::array<std::uint32_t, 29> kRepeatWeights{700, 900, 450, 300, 200, 200, 150, 150, 250, 200,
                                                       150, 150, 250, 200, 150, 150, 200, 200, 150, 100,
                                                       200, 150, 150, 100, 150, 120, 100, 80,  1500};

void put_big_endian(BitWriter& out, std::uint64_t value) {
  out.put(__builtin_bswap32(static_cast<std::uint32_t>(value)), 32);
}

std::size_t chunk_length(const std::uint8_t* chunk) {
  std::uint32_t length = 0;
  std::memcpy(&length, chunk, sizeof length);
  return __builtin_bswap32(length);
}

// Returns where it starts.
std::size_t begin_chunk(BitWriter& out, std::string_view type) {
  out.put(0, 32);
  out.put_text(type);
  return out.size() - 8;
}

void finish_chunk(BitWriter& out, std::size_t start) {
  const std::uint32_t length = __builtin_bswap32(static_cast<std::uint32_t>(out.size() - start - 8));
  std::memcpy(out.data() + start, &length, sizeof length);
  put_big_endian(out, crc32_z(0, out.data() + start + 4, out.size() - start - 4));
}

Code repeat_code(std::span<const Code> symbols, int length) {
  if (length == kLongestRepeat) return symbols.back();
  const auto value = static_cast<std::uint32_t>(length - kShortestRepeat);
  if (value < 8) return symbols[kEndOfBlock + 1 + value];
  const auto extra = static_cast<std::uint32_t>(std::bit_width(value)) - 3;
  return followed_by(symbols[kEndOfBlock + 1 + 4 * extra + (value >> extra)], value & ((1U << extra) - 1), extra);
}

std::vector<Code> deflate_symbols() {
  std::vector<std::uint32_t> weights(kEndOfBlock, kDifferenceWeight);
  for (int size = 1; size <= kSmallDifference; ++size) weights[size] = weights[256 - size] = kSmallDifferenceWeight;
  weights[0] = kZeroWeight;
  weights.push_back(1);
  weights.insert(weights.end(), kRepeatWeights.begin(), kRepeatWeights.end());
  return prefix_code(weights, kLongestDeflateCode);
}

std::uint64_t adler_of(std::span<const RowSums> rows, int width) {
  std::uint64_t plain = 1;
  std::uint64_t weighted = 0;
  for (const RowSums& row : rows) {
    weighted = (weighted + plain * (width + 1) + row.weighted) % kAdlerModulus;
    plain = (plain + row.plain) % kAdlerModulus;
  }
  return weighted << 16 | plain;
}

}  // namespace

Codebook png_codebook(std::span<const Rgb> colours) {
  std::vector<Code> symbols = deflate_symbols();
  Codebook book{.format = Format::png, .codes = symbols};
  book.codes.resize(kPngCodes);
  for (int length = kShortestRepeat; length <= kLongestRepeat; ++length) {
    book.codes[kEndOfBlock + length] = followed_by(repeat_code(symbols, length), 0, 1);
  }

  BitWriter& out = book.header;
  const std::size_t palette = begin_chunk(out, "PLTE");
  for (const Rgb colour : colours) out.put(colour.red | colour.green << 8 | colour.blue << 16, 24);
  finish_chunk(out, palette);
  begin_chunk(out, "IDAT");
  out.put(0x0178, 16);  // zlib's header
  out.put(0b101, 3);    // the last block, with codes of its own
  out.put(symbols.size() - 257, 5);
  out.put(1, 5);  // two distances, as some decoders want a whole code; only the first is used
  symbols.insert(symbols.end(), {make_code(0, 1), make_code(1, 1)});
  const LengthCode lengths{symbols};
  lengths.put_description(out, kDeflateLengthOrder);
  lengths.put_lengths(out, symbols);
  return book;
}

void begin_png(int width, int height, BitWriter& out) {
  out.put_text("\x89PNG\r\n\x1A\n");
  begin_chunk(out, "IHDR");
  put_big_endian(out, width);
  put_big_endian(out, height);
  out.put(0x0308, 40);  // 8 bits, a palette, and no interlacing
  finish_chunk(out, kFirstChunk);
}

void finish_png(const Codebook& codebook, int width, std::span<const RowSums> rows, BitWriter& out) {
  put_code(out, codebook.codes[kEndOfBlock]);
  out.pad_to_byte();
  put_big_endian(out, adler_of(rows, width));
  finish_chunk(out, kPaletteChunk + 12 + chunk_length(out.data() + kPaletteChunk));
  finish_chunk(out, begin_chunk(out, "IEND"));
}

}  // namespace warpglass::chart
