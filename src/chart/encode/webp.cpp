// Lossless WebP (RFC 9649) with the colour-indexing transform alone. A pixel's index travels as its green; red, blue
// and alpha then have one symbol each, which takes no bits.

#include <array>

#include "chart/encode/formats.hpp"
#include "chart/encode/prefix_code.hpp"

namespace warpglass::chart {
namespace {

constexpr std::array<std::uint8_t, 19> kWebpLengthOrder{17, 18, 0, 1,  2,  3,  4,  5,  16, 6,
                                                        7,  8,  9, 10, 11, 12, 13, 14, 15};
constexpr std::uint32_t kLongestWebpCode = 15;
// With fewer, several pixels would have to be packed into each.
constexpr std::size_t kFewestColours = 17;

// How often charts have a copy in each of the format's ranges of length, on the scale of the palette's weights.
constexpr std::array<std::uint32_t, 24> kCopyWeights{3300, 1350, 800, 900, 720, 270, 240, 150, 180, 130, 200, 220,
                                                     380,  180,  280, 180, 200, 120, 130, 70,  110, 15,  25,  40};

void put_single_symbol(BitWriter& out) { out.put(0b0001, 4); }

void put_webp_code(BitWriter& out, std::span<const Code> codes) {
  out.put(0, 1);  // not the short form
  const LengthCode lengths{codes};
  lengths.put_description(out, kWebpLengthOrder);
  out.put(0, 1);  // every symbol's length follows
  lengths.put_lengths(out, codes);
}

// An image of one row, in which each colour is a difference from the one before.
void put_webp_palette(BitWriter& out, std::vector<Rgb> colours) {
  colours.resize(std::max(colours.size(), kFewestColours));
  using Channels = std::array<std::uint8_t, 4>;
  std::vector<Channels> differences;
  Channels last{};
  for (const Rgb colour : colours) {
    const Channels channels{colour.green, colour.red, colour.blue, 255};
    for (std::size_t at = 0; at < 4; ++at) last[at] = static_cast<std::uint8_t>(channels[at] - last[at]);
    differences.push_back(std::exchange(last, channels));
  }

  out.put(colours.size() - 1, 8);
  out.put(0, 1);  // no colour cache
  std::array<std::vector<Code>, 4> codes;
  for (std::size_t channel = 0; channel < 4; ++channel) {
    std::vector<std::uint32_t> counts(channel == 0 ? 256 + kCopyWeights.size() : 256);
    for (const Channels& difference : differences) ++counts[difference[channel]];
    codes[channel] = prefix_code(counts, kLongestWebpCode);
    put_webp_code(out, codes[channel]);
  }
  put_single_symbol(out);  // distances
  for (const Channels& difference : differences) {
    for (std::size_t channel = 0; channel < 4; ++channel) put_code(out, codes[channel][difference[channel]]);
  }
}

Code copy_code(std::span<const Code> symbols, int length) {
  const auto value = static_cast<std::uint32_t>(length - 1);
  if (value < 4) return symbols[256 + value];
  const auto extra = static_cast<std::uint32_t>(std::bit_width(value)) - 2;
  return followed_by(symbols[256 + 2 * extra + (value >> extra)], value & ((1U << extra) - 1), extra);
}

void set_little_endian(std::uint8_t* bytes, std::size_t value) {
  const auto word = static_cast<std::uint32_t>(value);
  std::memcpy(bytes, &word, sizeof word);
}

}  // namespace

Codebook webp_codebook(std::span<const Rgb> colours, std::span<const std::uint32_t> weights) {
  std::vector<std::uint32_t> all_weights{weights.begin(), weights.end()};
  all_weights.resize(256);
  all_weights.insert(all_weights.end(), kCopyWeights.begin(), kCopyWeights.end());
  const std::vector<Code> symbols = prefix_code(all_weights, kLongestWebpCode);

  Codebook book{.format = Format::webp, .codes = symbols};
  book.codes.resize(kWebpCodes);
  for (int length = 1; length <= kWebpSegment; ++length) {
    const Code copy = copy_code(symbols, length);
    book.codes[webp_code_index(kLikeAbove, length)] = followed_by(copy, 0, 1);
    book.codes[webp_code_index(kLikeLeft, length)] = followed_by(copy, 1, 1);
  }

  BitWriter& out = book.header;
  out.put(0, 4);      // no alpha, version 0
  out.put(0b111, 3);  // a transform: colour indexing
  put_webp_palette(out, {colours.begin(), colours.end()});
  out.put(0, 3);  // no more transforms, no colour cache, one set of codes
  put_webp_code(out, symbols);
  for (int channel = 0; channel < 3; ++channel) put_single_symbol(out);
  out.put(0b0011, 4);  // two distances: symbol 0, which is the pixel above,
  out.put(1, 8);       // and symbol 1, which is the pixel to the left
  return book;
}

void begin_webp(int width, int height, BitWriter& out) {
  out.put_text("RIFF....WEBPVP8L....\x2F");
  out.put(width - 1, 14);
  out.put(height - 1, 14);
}

void finish_webp(BitWriter& out) {
  out.pad_to_byte();
  set_little_endian(out.data() + 16, out.size() - 20);
  if (out.size() % 2 != 0) out.put(0, 8);
  set_little_endian(out.data() + 4, out.size() - 8);
}

}  // namespace warpglass::chart
