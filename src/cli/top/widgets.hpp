#pragma once

// Small pieces of a frame, which know nothing of devices.

#include <optional>

#include "base/time.hpp"
#include "cli/top/canvas.hpp"

namespace warpglass::top {

inline Line plain(std::string text) { return {{std::move(text)}}; }
inline Line faint(std::string text) { return {{std::move(text), {Ink::faint}}}; }
inline Line strong(std::string text, Ink ink = Ink::plain) { return {{std::move(text), {ink, true}}}; }

// A bar, filled to a share of 1.
Line meter(double share, int width, Ink ink);
// One cell of a column that is `rows` high and filled to a share of 1. Row 0 is the lowest, and is never empty.
std::string_view column_glyph(double share, int row, int rows);

// A rule across the area's first row, with a title and as many of the notes as fit.
void draw_heading(Canvas& canvas, Rect area, const Line& title, const std::vector<Line>& notes = {});
// The parts that fit in the room, in their order, each whole.
Line fitting(const std::vector<Line>& parts, const Line& separator, int room);
// Under its label when it has one.
std::vector<Line> wrapped(std::string_view label, std::string_view text, Style style, int width);

// "1:05", "2:01:05", "0:03.25"
std::string clock_text(Duration time, int decimals = 0);

struct Column {
  std::string title;
  int rank = 0;  // lower ranks get room first, and those of one rank come or go together
  bool is_number = false;
  bool is_marked = false;  // its title stands out
  int least = 0;           // when not 0, its cells may be cut to this width
  std::vector<Line> cells;
  int width = 0;
};

// Sets each column's width, to 0 when there is no room for it, and returns the room that is left.
int fit_columns(std::vector<Column>& columns, int room, int gap);
// The titles, and then the rows from `first` on.
void draw_columns(Canvas& canvas, Rect area, const std::vector<Column>& columns, int gap, int first);

}  // namespace warpglass::top
