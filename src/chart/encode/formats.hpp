#pragma once

#include "chart/encode/codebook.hpp"

namespace warpglass::chart {

Codebook webp_codebook(std::span<const Rgb> colours, std::span<const std::uint32_t> weights);
void begin_webp(int width, int height, BitWriter& out);
void finish_webp(BitWriter& out);

Codebook png_codebook(std::span<const Rgb> colours);
void begin_png(int width, int height, BitWriter& out);
void finish_png(const Codebook& codebook, int width, std::span<const RowSums> rows, BitWriter& out);

}  // namespace warpglass::chart
