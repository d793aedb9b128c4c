#include <rapidcheck.h>
#include <zlib.h>

#include "base/simd.hpp"
#include "chart/cpu/canvas.hpp"
#include "chart/encode/prefix_code.hpp"
#include "chart/layout/workspace.hpp"
#include "chart/samples_test.hpp"

namespace warpglass::chart {
namespace {

struct Indexed {
  int width = 0;
  int height = 0;
  std::vector<Rgb> colours;
  std::vector<std::uint32_t> weights;
  std::vector<Colour> pixels;

  Image image() const {
    Image image{width, height};
    for (const Colour pixel : pixels) image.pixels.push_back(hex_of(colours[pixel]));
    return image;
  }
  std::string encoded(Canvas& canvas, Format format) const {
    const auto copy_rows = [&](Colour* rows, std::ptrdiff_t top, std::ptrdiff_t bottom) {
      std::copy(pixels.begin() + top * width, pixels.begin() + bottom * width, rows);
    };
    return std::string{canvas.encode(make_codebook(format, colours, weights), width, height, copy_rows)};
  }
};

// Stretches of noise, of one colour and of the row above, each up to `longest` pixels.
Indexed random_picture(int width, int height, int colours, unsigned longest, unsigned seed) {
  std::mt19937 random{seed};
  const auto byte = [&] { return static_cast<std::uint8_t>(random()); };
  Indexed picture{width, height};
  for (int index = 0; index < colours; ++index) {
    picture.colours.push_back({byte(), byte(), byte()});
    picture.weights.push_back(1U << random() % 20);
  }
  std::vector<Colour>& pixels = picture.pixels;
  while (std::ssize(pixels) < std::ptrdiff_t{width} * height) {
    const auto kind = random() % 3;
    const auto colour = static_cast<Colour>(random() % colours);
    for (auto left = 1 + random() % longest; left > 0; --left) {
      const bool copies = kind == 0 && std::ssize(pixels) >= width;
      pixels.push_back(copies      ? pixels[pixels.size() - width]
                       : kind == 1 ? colour
                                   : static_cast<Colour>(random() % colours));
    }
  }
  pixels.resize(static_cast<std::size_t>(width) * height);
  return picture;
}

// libpng stops reading at the last pixel, so it need not notice a wrong Adler-32.
bool inflates_whole(std::string_view png, int width, int height) {
  const std::size_t start = png.find("IDAT\x78\x01") + 4;
  std::vector<Bytef> rows(static_cast<std::size_t>(width + 1) * height);
  uLongf size = rows.size();
  return uncompress(rows.data(), &size, reinterpret_cast<const Bytef*>(&png[start]), png.size() - start - 16) == Z_OK &&
         size == rows.size();
}

bool survives(const Indexed& picture, Canvas& canvas) {
  const Image expected = picture.image();
  for (const Simd simd : supported_simd()) {
    const SimdChoice choice{simd};
    const std::string png = picture.encoded(canvas, Format::png);
    if (Image::decode(png) != expected || !inflates_whole(png, picture.width, picture.height)) return false;
    if (Image::decode(picture.encoded(canvas, Format::webp)) != expected) return false;
  }
  return true;
}

TEST(Encoders, AnyPictureDecodesPixelForPixel) {
  Canvas canvas;
  EXPECT_TRUE(rc::check([&] {
    const int width = *rc::gen::inRange(1, 400);
    const int height = *rc::gen::inRange(1, 60);
    const int colours = *rc::gen::element(1, 2, 3, 16, 17, 100, kMostColours);
    const unsigned longest = *rc::gen::element(1U, 4U, 70U, 300U, 9000U);
    RC_ASSERT(survives(random_picture(width, height, colours, longest, *rc::gen::arbitrary<unsigned>()), canvas));
  }));
}

TEST(Encoders, SizesAroundWordsSegmentsAndBandsDecode) {
  Canvas canvas;
  for (const auto& [width, height] : {std::pair{1, 1},
                                      {1, 5000},
                                      {63, 65},
                                      {64, 64},
                                      {65, 63},
                                      {4095, 2},
                                      {4096, 2},
                                      {4097, 3},
                                      {kLongestSide, 34},
                                      {1400, 190}}) {
    EXPECT_TRUE(survives(random_picture(width, height, 5, 6000, width), canvas)) << width << " x " << height;
    EXPECT_TRUE(survives(random_picture(width, height, 1, 6000, width), canvas)) << width << " x " << height;
  }
}

TEST(Encoders, ACodeIsCompleteAndNoLongerThanAsked) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::uint32_t> weights(*rc::gen::inRange(2, 100));
    for (std::uint32_t& weight : weights) weight = (1U << *rc::gen::resize(100, rc::gen::inRange(0, 25))) - 1;
    const std::vector<Code> codes = prefix_code(weights, 7);
    int room = 1 << 7;
    for (std::size_t symbol = 0; symbol < codes.size(); ++symbol) {
      RC_ASSERT(length_of(codes[symbol]) <= 7U);
      RC_ASSERT(weights[symbol] == 0U || length_of(codes[symbol]) > 0U);
      if (length_of(codes[symbol]) > 0) room -= 1 << (7 - length_of(codes[symbol]));
    }
    RC_ASSERT(room == 0);
  }));
}

TEST(Palette, FitsTheEncodersAndHoldsEachInkExactly) {
  for (const Theme theme : {Theme::dark, Theme::light}) {
    for (const bool heat : {false, true}) {
      const Palette& palette = Palette::of(theme, heat);
      EXPECT_LE(palette.colours().size(), kMostColours);
      for (int beneath = 0; beneath < std::ssize(palette.colours()); ++beneath) {
        EXPECT_EQ(palette.over(static_cast<Colour>(beneath), Ink::red, 0), beneath);
        EXPECT_EQ(hex_of(palette.colours()[palette.over(static_cast<Colour>(beneath), Ink::red, kSolid)]),
                  hex_of(Ink::red, theme));
      }
    }
  }
}

TEST(Canvas, PaintsEveryShapeAsItsDefinitionDoes) {
  const Samples samples;
  Workspace space;
  Scene scene;
  Canvas canvas;
  for (const Chart& chart : samples.charts()) {
    must(lay_out(space, chart, {{431, 260, 1.5}}, scene));
    Indexed expected{scene.width, scene.height, {scene.palette->colours().begin(), scene.palette->colours().end()}};
    expected.pixels.resize(static_cast<std::size_t>(scene.width) * scene.height);
    for (const Shape& shape : scene.shapes) {
      for (int x = shape.left; x < shape.right; ++x) {
        paint_column(shape, scene.data(),
                     {x, shape.top, shape.bottom, &expected.pixels[shape.top * scene.width + x], scene.width});
      }
    }
    const Image image = expected.image();
    for (const Simd simd : supported_simd()) {
      const SimdChoice choice{simd};
      EXPECT_TRUE(Image::decode(canvas.render(scene, Format::webp)) == image) << chart.title;
      EXPECT_TRUE(Image::decode(canvas.render(scene, Format::png)) == image) << chart.title;
    }
  }
}

}  // namespace
}  // namespace warpglass::chart
