#include "cli/top/canvas.hpp"

#include <fmt/core.h>
#include <langinfo.h>

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cwchar>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass::top {
namespace {

constexpr std::string_view kOwnGlyphs = "▁▂▃▄▅▆▇█━╸─│┤└┴▸▾▴·…●";
constexpr std::string_view kAsciiGlyphs = "_..::###==-|+++>v^.~*";
// A letter and its accents. Curses keeps no more in a cell.
constexpr std::size_t kMostCharactersInCell = 4;

struct Glyph {
  std::string text;
  int width = 1;
};

// Terminals disagree on what joiners and variation selectors do to the width of their neighbours.
bool is_accent(char32_t c) { return c < 0x2000 || (c >= 0x3099 && c <= 0x309A); }

std::vector<Glyph> glyphs_of(std::string_view raw) {
  const std::string text = printable(raw);
  std::vector<Glyph> glyphs;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at]);
    const int length = std::max(std::countl_one(lead), 1);
    const std::string character = text.substr(at, length);
    at += length;
    char32_t code_point = lead & (0xFFU >> length);
    for (const char byte : character.substr(1)) code_point = code_point << 6 | (byte & 0x3F);

    const int width = length == 1 || contains(kOwnGlyphs, character) ? 1 : wcwidth(static_cast<wchar_t>(code_point));
    if (width != 0) {
      glyphs.push_back(width < 0 ? Glyph{"?"} : Glyph{character, width});
    } else if (is_accent(code_point) && !glyphs.empty() && text_width(glyphs.back().text) < kMostCharactersInCell) {
      glyphs.back().text += character;
    }
  }
  return glyphs;
}

std::string_view in_ascii(std::string_view glyph) {
  if (glyph.size() == 1) return glyph;
  const std::size_t at = glyph.empty() ? std::string_view::npos : kOwnGlyphs.find(glyph);
  return at == std::string_view::npos ? "?" : kAsciiGlyphs.substr(text_width(kOwnGlyphs.substr(0, at)), 1);
}

std::string escape_for(Style style) {
  const short colour = colour_of(style.ink).of_256;
  return fmt::format("\x1b[0{}{}{}m", style.bold ? ";1" : "", style.reverse ? ";7" : "",
                     colour < 0 ? "" : fmt::format(";38;5;{}", colour));
}

}  // namespace

Colour colour_of(Ink ink) {
  // Middle tones, which can be read on a dark background and on a light one.
  // clang-format off
  constexpr std::array<Colour, kInks> kColours{{
      {-1, -1}, {245, -1}, {240, -1}, {39, 6}, {71, 2}, {214, 3}, {203, 1},
      {67, 4}, {39, 6}, {135, 5}, {37, 6}, {72, 2}, {104, 4}, {139, 5}}};
  // clang-format on
  return kColours[static_cast<std::size_t>(ink)];
}

Line operator+(Line first, const Line& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool adopt_locale() {
  if (std::setlocale(LC_CTYPE, "")) return std::string_view{nl_langinfo(CODESET)} == "UTF-8";
  // Containers and ssh often name a locale that is not installed.
  for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string name = lowercased(environment_variable(variable).value_or(""));
    if (name.empty()) continue;
    return (contains(name, "utf-8") || contains(name, "utf8")) && std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
  }
  return false;
}

int width_of(std::string_view text) {
  int width = 0;
  for (const Glyph& glyph : glyphs_of(text)) width += glyph.width;
  return width;
}

int width_of(const Line& line) {
  int width = 0;
  for (const Run& run : line) width += width_of(run.text);
  return width;
}

Canvas::Canvas(Size size, bool ascii) : size_(size), ascii_(ascii), cells_(index(0, size.height)) {}

void Canvas::set(int x, int y, std::string_view glyph, Style style) {
  if (x < 0 || y < 0 || x >= size_.width || y >= size_.height) return;
  cells_[index(x, y)] = {std::string(ascii_ ? in_ascii(glyph) : glyph), style};
}

int Canvas::put(int x, int y, const Line& line, int room) {
  room = std::min(room, size_.width - x);
  if (room <= 0) return x;
  const int end = x + room - (width_of(line) > room ? 1 : 0);
  for (const Run& run : line) {
    for (const Glyph& glyph : glyphs_of(run.text)) {
      if (x + glyph.width > end) {
        set(x, y, "…", run.style);
        return x + 1;
      }
      for (int half = 0; half < glyph.width; ++half) set(x++, y, half == 0 ? glyph.text : "", run.style);
    }
  }
  return x;
}

void Canvas::fill(int x, int y, int count, std::string_view glyph, Style style) {
  for (int at = x; at < x + count; ++at) set(at, y, glyph, style);
}

void Canvas::put_lines(Rect area, const std::vector<Line>& lines, int first) {
  for (int row = 0; row < area.height && first + row < std::ssize(lines); ++row) {
    put(area.x, area.y + row, lines[first + row], area.width);
  }
}

std::string Canvas::text(bool colour) const {
  std::string text;
  for (int y = 0; y < size_.height; ++y) {
    int end = size_.width;
    while (end > 0 && at(end - 1, y).text == " ") --end;
    Style style;
    for (int x = 0; x < end; ++x) {
      if (colour && at(x, y).style != style) text += escape_for(style = at(x, y).style);
      text += at(x, y).text;
    }
    text += style == Style{} ? "\n" : escape_for({}) + "\n";
  }
  return text;
}

}  // namespace warpglass::top
