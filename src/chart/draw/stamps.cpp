#include "chart/draw/stamps.hpp"

#include <ft2build.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "chart/draw/shape.hpp"
#include FT_FREETYPE_H
#include FT_OUTLINE_H

namespace warpglass::embedded {
std::string_view chart_font();
}

namespace warpglass::chart {
namespace {

constexpr std::size_t kMostStampBytes = 8 << 20;

// DejaVu Sans has no Chinese, Japanese or Korean. These are where distributions keep fonts that do.
constexpr std::array kFallbackFonts{"/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
                                    "/usr/share/fonts/google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc",
                                    "/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc",
                                    "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc",
                                    "/usr/share/fonts/truetype/wqy/wqy-zenhei.ttc",
                                    "/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf"};

struct CloseFreeType {
  void operator()(FT_Library library) const noexcept { FT_Done_FreeType(library); }
};

std::uint64_t glyph_key(Font font, char32_t character) {
  return (static_cast<std::uint64_t>(font.pixels) * 2 + (font.bold ? 1 : 0)) << 32 | character;
}

// Thin stems look washed out when their coverage is taken as it is.
std::uint8_t text_coverage(std::uint8_t grey) {
  const double share = grey / 255.0;
  const double coverage = (share + 0.3 * share * (1 - share)) * kSolid;
  return coverage < 1.5 ? 0 : static_cast<std::uint8_t>(std::max(3, static_cast<int>(coverage) | 1));
}

Stamp draw_glyph(FT_Face face, Font font, char32_t character) {
  if (face == nullptr) return {};
  if (face->size->metrics.y_ppem != font.pixels && FT_Set_Pixel_Sizes(face, 0, font.pixels) != 0) return {};
  if (FT_Load_Char(face, character, FT_LOAD_NO_BITMAP) != 0) return {};
  FT_GlyphSlot slot = face->glyph;
  const int thickening = font.bold ? font.pixels * 3 : 0;
  if (font.bold) FT_Outline_EmboldenXY(&slot->outline, thickening, 0);
  if (FT_Render_Glyph(slot, FT_RENDER_MODE_NORMAL) != 0) return {};

  const int advance = static_cast<int>(slot->advance.x);
  Stamp stamp{.left = slot->bitmap_left,
              .top = -slot->bitmap_top,
              .width = static_cast<int>(slot->bitmap.width),
              .height = static_cast<int>(slot->bitmap.rows),
              .advance = advance == 0 ? 0 : (advance + thickening + 32) / 64};
  for (std::ptrdiff_t y = 0; y < stamp.height; ++y) {
    const std::uint8_t* row = slot->bitmap.buffer + y * slot->bitmap.pitch;
    std::transform(row, row + stamp.width, std::back_inserter(stamp.coverages), text_coverage);
  }
  return stamp;
}

Stamp draw_disc(int diameter) {
  Stamp stamp{.left = -diameter / 2, .top = -diameter / 2, .width = diameter, .height = diameter};
  const double radius = diameter / 2.0;
  for (int y = 0; y < diameter; ++y) {
    for (int x = 0; x < diameter; ++x) {
      const double inside = radius + 0.5 - std::hypot(x + 0.5 - radius, y + 0.5 - radius);
      stamp.coverages.push_back(static_cast<std::uint8_t>(std::lround(std::clamp(inside, 0.0, 1.0) * kSolid)));
    }
  }
  return stamp;
}

}  // namespace

// The library owns its faces.
struct Stamps::Faces {
  Faces() {
    FT_Library opened = nullptr;
    if (FT_Init_FreeType(&opened) != 0) return;
    library.reset(opened);
    const std::string_view font = embedded::chart_font();
    FT_New_Memory_Face(opened, reinterpret_cast<const FT_Byte*>(font.data()), static_cast<FT_Long>(font.size()), 0,
                       &embedded);
  }

  FT_Face with(char32_t character) {
    if (embedded == nullptr || FT_Get_Char_Index(embedded, character) != 0) return embedded;
    if (!std::exchange(fallback_sought, true)) {
      for (const char* path : kFallbackFonts) {
        if (FT_New_Face(library.get(), path, 0, &fallback) == 0) break;
      }
    }
    return fallback != nullptr && FT_Get_Char_Index(fallback, character) != 0 ? fallback : embedded;
  }

  std::unique_ptr<FT_LibraryRec_, CloseFreeType> library;
  FT_Face embedded = nullptr;
  FT_Face fallback = nullptr;
  bool fallback_sought = false;
};

Stamps::Stamps() : faces_(std::make_unique<Faces>()) {}
Stamps::~Stamps() = default;

Stamp& Stamps::glyph(Font font, char32_t character) {
  const std::uint64_t key = glyph_key(font, character);
  auto& [recent_key, recent] = recent_[(character + (key >> 32) * 101) % recent_.size()];
  if (recent_key != key) recent = &find_glyph(font, character);
  recent_key = key;
  return *recent;
}

Stamp& Stamps::find_glyph(Font font, char32_t character) {
  const std::uint64_t key = glyph_key(font, character);
  if (const auto found = stamps_.find(key); found != stamps_.end()) return found->second;
  // A number that changes must not make a later frame allocate.
  constexpr std::u32string_view kInNumbers = U"0123456789.,:+\u2212%KMB";
  if (character < U'0' || character > U'9') return add(key, draw_glyph(faces_->with(character), font, character));
  for (const char32_t other : kInNumbers) add(glyph_key(font, other), draw_glyph(faces_->embedded, font, other));
  return stamps_[key];
}

Stamp& Stamps::disc(int diameter) {
  const auto found = stamps_.find(diameter);
  return found != stamps_.end() ? found->second : add(diameter, draw_disc(diameter));
}

Stamp& Stamps::add(std::uint64_t key, Stamp&& stamp) {
  bytes_ += sizeof stamp + stamp.coverages.size();
  return stamps_.try_emplace(key, std::move(stamp)).first->second;
}

void Stamps::trim() {
  if (bytes_ <= kMostStampBytes) return;
  stamps_.clear();
  recent_ = {};
  bytes_ = 0;
}

}  // namespace warpglass::chart
