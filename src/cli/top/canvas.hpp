#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::top {

struct Size {
  int width = 0;
  int height = 0;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  int right() const { return x + width; }
  int bottom() const { return y + height; }
};

// Yellow and red are kept for `warning` and `critical`, which always come with a word.
enum class Ink : std::uint8_t {
  plain,
  faint,
  rule,
  accent,
  good,
  warning,
  critical,
  busy,
  sm,
  tensor,
  dram,
  memory,
  power,
  heat,
};
inline constexpr int kInks = static_cast<int>(Ink::heat) + 1;

// An ink's number on terminals of 256 colours and of 8. The terminal's own colour is -1.
struct Colour {
  short of_256 = -1;
  short of_8 = -1;
};
Colour colour_of(Ink ink);

struct Style {
  Ink ink = Ink::plain;
  bool bold = false;
  bool reverse = false;

  bool operator==(const Style&) const = default;
};

struct Run {
  std::string text;
  Style style;
};
using Line = std::vector<Run>;

Line operator+(Line first, const Line& second);

// Takes the character set from the environment, and says whether it is UTF-8. Widths depend on it, so call it first.
bool adopt_locale();

// In columns of the terminal, once it has been made printable.
int width_of(std::string_view text);
int width_of(const Line& line);

// A grid of styled characters. What it is given may come from anywhere: it is made printable here.
class Canvas {
 public:
  struct Cell {
    std::string text = " ";  // empty for the second half of a wide character
    Style style;
  };

  Canvas(Size size, bool ascii);

  Size size() const { return size_; }
  bool is_ascii() const { return ascii_; }
  const Cell& at(int x, int y) const { return cells_[index(x, y)]; }

  // Ends in an ellipsis what is wider than `room`. Returns the column after the last one written.
  int put(int x, int y, const Line& line, int room);
  void fill(int x, int y, int count, std::string_view glyph, Style style);
  // As many as fit, from the first.
  void put_lines(Rect area, const std::vector<Line>& lines, int first = 0);

  // Without trailing blanks.
  std::string text(bool colour = false) const;

 private:
  std::size_t index(int x, int y) const { return static_cast<std::size_t>(y) * size_.width + x; }
  void set(int x, int y, std::string_view glyph, Style style);

  Size size_;
  bool ascii_;
  std::vector<Cell> cells_;
};

}  // namespace warpglass::top
