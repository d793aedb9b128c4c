#include "chart/cpu/canvas.hpp"

#include "base/numbers.hpp"
#include "chart/cpu/kernels.hpp"

namespace warpglass::chart {
namespace {

constexpr int kBandBytes = 128 << 10;
constexpr int kFewestBandRows = 32;
constexpr std::size_t kCacheLine = 64;

}  // namespace

std::string_view Canvas::render(const Scene& scene, Format format) {
  return encode(scene.palette->codebook(format), scene.width, scene.height, [&](Colour* pixels, int top, int bottom) {
    std::memset(pixels, kBackground, static_cast<std::size_t>(bottom - top) * scene.width);
    paint_rows(scene.shapes, scene.data(), pixels, scene.width, top, bottom);
  });
}

std::string_view Canvas::encode(const Codebook& codebook, int width, int height, PaintRows paint) {
  const bool webp = codebook.format == Format::webp;
  const int segment = webp ? kWebpSegment : width;
  const int band_rows = std::min(height, std::max(kFewestBandRows, kBandBytes / width));
  // What the encoder looks back at comes first, then the last band's unfinished segment, then the band.
  const std::size_t before = width + 1;
  memory_.resize(before + kCacheLine + segment + static_cast<std::size_t>(band_rows) * width + kVectorOverrun);
  const auto address = reinterpret_cast<std::uintptr_t>(memory_.data());
  Colour* const pixels = memory_.data() + (rounded_up(address + before, kCacheLine) - address);
  std::memset(pixels - before, colour_above_picture(webp), before);

  rows_.clear();
  begin_file(codebook, width, height, file_);
  for (int top = 0, left_over = 0; top < height; top += band_rows) {
    const int bottom = std::min(height, top + band_rows);
    paint(pixels + left_over, top, bottom);
    const int count = left_over + (bottom - top) * width;
    left_over = bottom == height ? 0 : count % segment;
    const int ready = count - left_over;
    for (int first = 0; first < ready; first += segment) {
      put_segment(codebook, pixels + first, width, std::min(segment, ready - first));
    }
    std::memmove(pixels - before, pixels + ready - before, before + left_over);
  }
  finish_file(codebook, width, rows_, file_);
  return file_.view();
}

void Canvas::put_segment(const Codebook& codebook, const Colour* pixels, int width, int count) {
  BitCursor cursor = file_.open(std::size_t{kMostBytesPerPixel} * (count + 1));
  if (codebook.format == Format::webp) {
    put_webp_segment(codebook.codes.data(), pixels, width, count, cursor);
  } else {
    rows_.push_back(put_png_row(codebook.codes.data(), pixels, width, cursor));
  }
  file_.close(cursor);
}

}  // namespace warpglass::chart
