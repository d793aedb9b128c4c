#include "chart/draw/painter.hpp"

#include "base/code_points.hpp"
#include "chart/cpu/kernels.hpp"

namespace warpglass::chart {
namespace {

constexpr char32_t kEllipsis = U'\u2026';
constexpr double kDigitHeight = 0.73;  // of the font's size
// Marks of no width never fill a line, so the room alone would not bound the work.
constexpr std::size_t kMostTextBytes = 4096;

// Enough for the labels of any usual chart, so that one more digit does not make a frame allocate.
constexpr std::size_t kUsualShapes = 4096;
constexpr std::size_t kUsualCells = 1 << 15;

}  // namespace

void Painter::begin(Scene& scene, const Palette& palette, const Size& size) {
  scene_ = &scene;
  ++scene_number_;
  ratio_ = size.ratio;
  stamps_.trim();
  scene.width = px(size.width);
  scene.height = px(size.height);
  scene.palette = &palette;
  scene.shapes.clear();
  scene.cells.clear();
  scene.edges.clear();
  scene.shapes.reserve(kUsualShapes);
  scene.cells.reserve(kUsualCells);
  clip_ = whole();
}

void Painter::tint(const Box& box, Ink ink, int coverage) {
  add(box, {.kind = ShapeKind::tint,
            .ink = static_cast<std::uint8_t>(ink),
            .coverage = static_cast<std::uint8_t>(coverage)});
}

void Painter::dashes(const Box& box, Colour colour, int length) {
  add(box, {.kind = box.width() > box.height() ? ShapeKind::dashes_across : ShapeKind::dashes_down,
            .colour = colour,
            .stride = static_cast<std::uint32_t>(std::max(1, length))});
}

void Painter::outline(const Box& box, Colour colour, int thickness) {
  fill({box.left, box.top, box.right, box.top + thickness}, colour);
  fill({box.left, box.bottom - thickness, box.right, box.bottom}, colour);
  fill({box.left, box.top, box.left + thickness, box.bottom}, colour);
  fill({box.right - thickness, box.top, box.right, box.bottom}, colour);
}

void Painter::rounded(const Box& box, Ink ink, int radius) {
  radius = std::min({radius, box.width() / 2, box.height() / 2});
  for (const int x : {box.left + radius, box.right - radius}) {
    for (const int y : {box.top + radius, box.bottom - radius}) disc(x, y, 2 * radius, ink);
  }
  fill({box.left + radius, box.top, box.right - radius, box.bottom}, palette().solid(ink));
  fill({box.left, box.top + radius, box.right, box.bottom - radius}, palette().solid(ink));
}

void Painter::disc(int x, int y, int diameter, Ink ink) {
  if (diameter > 0) press(stamps_.disc(diameter), x, y, ink);
}

std::span<Colour> Painter::image(const Box& box) {
  const std::size_t first = scene_->cells.size();
  scene_->cells.resize(first + static_cast<std::size_t>(box.width()) * box.height());
  add(box, {.kind = ShapeKind::image,
            .cells = static_cast<std::uint32_t>(first),
            .stride = static_cast<std::uint32_t>(box.width())});
  return std::span{scene_->cells}.subspan(first);
}

std::span<std::uint16_t> Painter::take_edges(int strips) {
  last_edges_ = static_cast<std::uint32_t>(scene_->edges.size());
  scene_->edges.resize(last_edges_ + std::size_t{2} * strips);
  return std::span{scene_->edges}.subspan(last_edges_);
}

// In short pieces with tight bounds, so that a band or a tile of the picture need not look at the whole line.
void Painter::stroke(const Box& box, Ink ink, bool thin) {
  constexpr int kPieceWidth = 32;
  const int strips = thin ? 1 : kStripsPerPixel;
  Shape piece{.kind = thin ? ShapeKind::thin_stroke : ShapeKind::stroke,
              .colour = palette().solid(ink),
              .ink = static_cast<std::uint8_t>(ink),
              .edges = last_edges_,
              .stride = static_cast<std::uint32_t>(box.width() * strips)};
  for (int left = box.left; left < box.right; left += kPieceWidth, piece.edges += kPieceWidth * strips) {
    const int width = std::min(kPieceWidth, box.right - left);
    const std::uint16_t* tops = &scene_->edges[piece.edges];
    const Heights heights = heights_of(tops, tops + piece.stride, static_cast<std::size_t>(width) * strips);
    add(Box{left, first_row(heights.top), left + width, end_row(heights.bottom)}.within(box), piece);
  }
}

void Painter::wash(const Box& box, Ink ink, bool faint) {
  add(box, {.kind = ShapeKind::wash,
            .cells = static_cast<std::uint32_t>(scene_->cells.size()),
            .edges = last_edges_,
            .stride = static_cast<std::uint32_t>(box.width())});
  for (int row = 0; row < box.height(); ++row) {
    for (const Colour colour : palette().wash(ink, static_cast<double>(row) / box.height(), faint)) {
      scene_->cells.push_back(colour);
    }
  }
}

void Painter::press(Stamp& stamp, int x, int y, Ink ink) {
  const Box box{x + stamp.left, y + stamp.top, x + stamp.left + stamp.width, y + stamp.top + stamp.height};
  const Box shown = box.within(clip_);
  if (shown.empty()) return;
  if (stamp.scene != scene_number_) {
    stamp.scene = scene_number_;
    stamp.cells = static_cast<std::uint32_t>(scene_->cells.size());
    scene_->cells.insert(scene_->cells.end(), stamp.coverages.begin(), stamp.coverages.end());
  }
  add(shown, {.kind = ShapeKind::stamp,
              .ink = static_cast<std::uint8_t>(ink),
              .cells = stamp.cells + (shown.top - box.top) * stamp.width + (shown.left - box.left),
              .stride = static_cast<std::uint32_t>(stamp.width)});
}

Stamp& Painter::take_glyph(std::string_view& text, Font font) {
  const char32_t character = take_code_point(text);
  return stamps_.glyph(font, character < U' ' || character == U'\x7F' ? U' ' : character);
}

int Painter::text(int left, int middle, std::string_view text, const TextStyle& style, int room) {
  const int baseline = middle + static_cast<int>(std::lround(style.font.pixels * kDigitHeight / 2));
  const bool cut = (room != kAnyWidth || text.size() > kMostTextBytes) && fitting(text, style.font, room) < text.size();
  if (cut) text = text.substr(0, fitting(text, style.font, room - stamps_.glyph(style.font, kEllipsis).advance));
  if (text.empty()) return left;
  const auto put = [&](Stamp& glyph) {
    press(glyph, left, baseline, style.ink);
    left += glyph.advance;
  };
  while (!text.empty()) put(take_glyph(text, style.font));
  if (cut) put(stamps_.glyph(style.font, kEllipsis));
  return left;
}

int Painter::width_of(std::string_view text, Font font) {
  int width = 0;
  for (text = text.substr(0, kMostTextBytes); !text.empty();) width += take_glyph(text, font).advance;
  return width;
}

std::size_t Painter::fitting(std::string_view text, Font font, int room) {
  std::size_t fits = 0;
  for (std::string_view rest = text; !rest.empty() && fits < kMostTextBytes; fits = text.size() - rest.size()) {
    room -= take_glyph(rest, font).advance;
    if (room < 0) break;
  }
  return fits;
}

}  // namespace warpglass::chart
