#pragma once

#include <cmath>
#include <limits>
#include <string_view>

#include "chart/draw/scene.hpp"
#include "chart/draw/stamps.hpp"

namespace warpglass::chart {

struct TextStyle {
  Font font;
  Ink ink = Ink::text;
};

// Adds shapes to a scene, cut to a clipping box.
class Painter {
 public:
  static constexpr int kAnyWidth = 1 << 20;

  // Empties the scene.
  void begin(Scene& scene, const Palette& palette, const Size& size);

  const Palette& palette() const { return *scene_->palette; }
  double ratio() const { return ratio_; }
  // CSS pixels to the picture's own.
  int px(double css) const { return static_cast<int>(std::lround(css * ratio_)); }
  int hairline() const { return std::max(1, static_cast<int>(ratio_)); }
  Font font(double css, bool bold = false) const { return {px(css), bold}; }
  Box whole() const { return {0, 0, scene_->width, scene_->height}; }
  void clip(const Box& box) { clip_ = box.within(whole()); }

  void fill(const Box& box, Colour colour) { add(box, {.kind = ShapeKind::fill, .colour = colour}); }
  void tint(const Box& box, Ink ink, int coverage);
  void dashes(const Box& box, Colour colour, int length);
  void outline(const Box& box, Colour colour, int thickness);
  void rounded(const Box& box, Ink ink, int radius);
  void disc(int x, int y, int diameter, Ink ink);
  // The colours to fill in, row by row. The box must lie within the clipping box.
  std::span<Colour> image(const Box& box);

  // Zeros to fill in for a stroke or a wash, as Shape has them: the tops, then the bottoms.
  std::span<std::uint16_t> take_edges(int strips);
  // Each uses the edges that were taken last. The box must lie within the clipping box.
  void stroke(const Box& box, Ink ink, bool thin);
  void wash(const Box& box, Ink ink, bool faint);

  // `middle` is halfway up the digits. Text wider than `room` ends in an ellipsis. Returns where it ends.
  int text(int left, int middle, std::string_view text, const TextStyle& style, int room = kAnyWidth);
  int width_of(std::string_view text, Font font);
  // How many bytes of the text fit.
  std::size_t fitting(std::string_view text, Font font, int room);

 private:
  void add(const Box& box, Shape shape) {
    const Box shown = box.within(clip_);
    if (shown.empty()) return;
    shape.left = static_cast<std::int16_t>(shown.left);
    shape.top = static_cast<std::int16_t>(shown.top);
    shape.right = static_cast<std::int16_t>(shown.right);
    shape.bottom = static_cast<std::int16_t>(shown.bottom);
    scene_->shapes.push_back(shape);
  }
  void press(Stamp& stamp, int x, int y, Ink ink);

  Stamp& take_glyph(std::string_view& text, Font font);

  Stamps stamps_;
  Scene* scene_ = nullptr;
  std::uint64_t scene_number_ = 0;
  std::uint32_t last_edges_ = 0;
  double ratio_ = 1;
  Box clip_;
};

}  // namespace warpglass::chart
