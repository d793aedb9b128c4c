#include "chart/cpu/canvas.hpp"

#include "base/numbers.hpp"
#include "chart/cpu/kernels.hpp"

namespace warpglass::chart {

void Canvas::resize(int width, int height) {
  if (width == width_ && height == height_) return;
  constexpr std::size_t kCacheLine = 64;
  const std::size_t before = width + 1;
  const std::size_t needed = before + kCacheLine + static_cast<std::size_t>(width) * height + kVectorOverrun;
  memory_.resize(needed);
  const auto address = reinterpret_cast<std::uintptr_t>(memory_.data());
  first_ = rounded_up(address + before, kCacheLine) - address;
  std::fill_n(memory_.begin(), first_, 0);
  width_ = width;
  height_ = height;
}

void Canvas::paint(const Scene& scene) {
  resize(scene.width, scene.height);
  std::memset(pixels().data(), kBackground, pixels().size());
  paint_rows(scene.shapes, scene.data(), pixels().data(), width_, 0, height_);
}

std::string_view Canvas::encode(const Codebook& codebook) {
  const bool webp = codebook.format == Format::webp;
  const Code* codes = codebook.codes.data();
  const Colour* all = pixels().data();
  const int count = width_ * height_;
  const int segment = webp ? kWebpSegment : width_;
  rows_.clear();
  begin_file(codebook, width_, height_, file_);
  for (int first = 0; first < count; first += segment) {
    BitCursor cursor = file_.open(std::size_t{kMostBytesPerPixel} * (segment + 1));
    if (webp) {
      put_webp_segment(codes, all, width_, first, std::min(segment, count - first), cursor);
    } else {
      rows_.push_back(put_png_row(codes, all + first, width_, cursor));
    }
    file_.close(cursor);
  }
  finish_file(codebook, width_, rows_, file_);
  return file_.view();
}

}  // namespace warpglass::chart
