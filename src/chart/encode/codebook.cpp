#include "chart/encode/formats.hpp"

namespace warpglass::chart {

Codebook make_codebook(Format format, std::span<const Rgb> colours, std::span<const std::uint32_t> weights) {
  return format == Format::webp ? webp_codebook(colours, weights) : png_codebook(colours);
}

void begin_file(const Codebook& codebook, int width, int height, BitWriter& out) {
  out.clear();
  (codebook.format == Format::webp ? begin_webp : begin_png)(width, height, out);
  out.append(codebook.header.data(), codebook.header.bits());
}

void finish_file(const Codebook& codebook, int width, std::span<const RowSums> rows, BitWriter& out) {
  if (codebook.format == Format::webp) {
    finish_webp(out);
  } else {
    finish_png(codebook, width, rows, out);
  }
}

}  // namespace warpglass::chart
