#pragma once

#include <span>
#include <vector>

#include "chart/encode/bit_writer.hpp"
#include "chart/encode/tokens.hpp"
#include "chart/options.hpp"

namespace warpglass::chart {

struct Rgb {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
};

// All of an encoder that depends only on the palette. The codes are fixed in advance from what charts usually hold, so
// a frame needs no histogram and no second pass.
struct Codebook {
  Format format = Format::webp;
  std::vector<Code> codes;  // as tokens.hpp lays them out
  BitWriter header;         // from after the picture's size up to its first token
};

// For at most kMostColours. `weights` says how often each is expected to differ from its neighbours; none may be 0.
Codebook make_codebook(Format format, std::span<const Rgb> colours, std::span<const std::uint32_t> weights);

// The tokens go between these two. `rows` is for PNG's checksum.
void begin_file(const Codebook& codebook, int width, int height, BitWriter& out);
void finish_file(const Codebook& codebook, int width, std::span<const RowSums> rows, BitWriter& out);

}  // namespace warpglass::chart
