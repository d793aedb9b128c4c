#include "support/image.hpp"

#include <png.h>
#include <webp/decode.h>

#include <algorithm>
#include <stdexcept>

namespace warpglass::test {

Image Image::decode(std::string_view file) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(file.data());
  Image image;
  if (file.starts_with("RIFF")) {
    if (WebPGetInfo(bytes, file.size(), &image.width, &image.height) == 0) throw std::runtime_error("no WebP header");
    image.pixels.resize(static_cast<std::size_t>(image.width) * image.height);
    if (WebPDecodeBGRAInto(bytes, file.size(), reinterpret_cast<std::uint8_t*>(image.pixels.data()),
                           image.pixels.size() * 4, image.width * 4) == nullptr) {
      throw std::runtime_error("libwebp cannot decode it");
    }
  } else {
    png_image png{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&png, bytes, file.size()) == 0) throw std::runtime_error(png.message);
    png.format = PNG_FORMAT_BGRA;
    image = {static_cast<int>(png.width), static_cast<int>(png.height)};
    image.pixels.resize(std::size_t{png.width} * png.height);
    png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr);
    if (png.warning_or_error != 0) throw std::runtime_error(png.message);
  }
  for (std::uint32_t& pixel : image.pixels) {
    if (pixel >> 24 != 0xFF) throw std::runtime_error("a pixel is not opaque");
    pixel &= 0xFFFFFF;
  }
  return image;
}

int Image::count(std::uint32_t colour, int left, int top, int right, int bottom) const {
  int found = 0;
  for (int y = std::max(top, 0); y < std::min(bottom, height); ++y) {
    for (int x = std::max(left, 0); x < std::min(right, width); ++x) found += at(x, y) == colour ? 1 : 0;
  }
  return found;
}

bool Image::operator==(const Image& other) const { return width == other.width && pixels == other.pixels; }

}  // namespace warpglass::test
