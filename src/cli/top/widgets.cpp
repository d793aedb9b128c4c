#include "cli/top/widgets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "report/page.hpp"

namespace warpglass::top {
namespace {

std::string repeated(std::string_view glyph, int count) {
  std::string text;
  for (int done = 0; done < count; ++done) text += glyph;
  return text;
}

int parts_filled(double share, int parts) { return static_cast<int>(std::lround(std::clamp(share, 0.0, 1.0) * parts)); }

int natural_width(const Column& column) {
  int width = width_of(column.title);
  for (const Line& cell : column.cells) width = std::max(width, width_of(cell));
  return width;
}

}  // namespace

Line meter(double share, int width, Ink ink) {
  const int halves = parts_filled(share, 2 * width);
  return {{repeated("━", halves / 2) + repeated("╸", halves % 2), {ink}},
          {repeated("─", width - (halves + 1) / 2), {Ink::rule}}};
}

std::string_view column_glyph(double share, int row, int rows) {
  constexpr auto kEighths = std::to_array<std::string_view>({" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  // A full column stops short, so that it does not run into the graph above.
  const int headroom = rows == 1 ? 2 : 3;
  return kEighths[std::clamp(1 + parts_filled(share, 8 * rows - headroom - 1) - 8 * row, 0, 8)];
}

Line fitting(const std::vector<Line>& parts, const Line& separator, int room) {
  Line line;
  for (const Line& part : parts) {
    Line longer = line.empty() ? part : line + separator + part;
    if (width_of(longer) <= room) line = std::move(longer);
  }
  return line;
}

void draw_heading(Canvas& canvas, Rect area, const Line& title, const std::vector<Line>& notes) {
  constexpr int kShortestRule = 5;
  canvas.fill(area.x, area.y, area.width, "─", {Ink::rule});
  const int end = canvas.put(area.x, area.y, title + plain(" "), area.width);
  const Line shown = fitting(notes, {{" · ", {Ink::rule}}}, area.right() - end - kShortestRule);
  if (!shown.empty()) canvas.put(area.right() - width_of(shown) - 1, area.y, plain(" ") + shown, area.width);
}

std::vector<Line> wrapped(std::string_view label, std::string_view text, Style style, int width) {
  Page page{{.width = static_cast<std::size_t>(width)}};
  label.empty() ? page.paragraph(text) : page.labelled(label, text);
  const std::string rows = page.take();
  std::vector<Line> lines;
  for (const std::string_view row : split(rows, '\n')) {
    const std::size_t lead = lines.empty() ? row.find(label) + label.size() : 0;
    if (row.empty()) continue;
    lines.push_back(faint(std::string(row.substr(0, lead))) + Line{{std::string(row.substr(lead)), style}});
  }
  return lines;
}

std::string clock_text(Duration time, int decimals) {
  const std::int64_t ms = std::chrono::duration_cast<std::chrono::milliseconds>(time).count();
  const std::int64_t minutes = ms / 60'000;
  const std::string head = minutes < 60 ? std::to_string(minutes) : fmt::format("{}:{:02}", minutes / 60, minutes % 60);
  const std::string tail = fmt::format(".{:03}", ms % 1000).substr(0, decimals > 0 ? decimals + 1 : 0);
  return fmt::format("{}:{:02}{}", head, ms / 1000 % 60, tail);
}

int fit_columns(std::vector<Column>& columns, int room, int gap) {
  std::map<int, int> needs;
  for (Column& column : columns) {
    column.width = column.least > 0 ? std::min(column.least, natural_width(column)) : natural_width(column);
    needs[column.rank] += column.width + gap;
  }
  room += gap;
  for (auto& [rank, need] : needs) {
    if (need > room && rank > 0) need = 0;
    room -= need;
  }
  for (Column& column : columns) {
    if (needs[column.rank] == 0) column.width = 0;
    if (column.width == 0 || room <= 0) continue;
    const int more = std::min(natural_width(column) - column.width, room);
    column.width += more;
    room -= more;
  }
  return room;
}

void draw_columns(Canvas& canvas, Rect area, const std::vector<Column>& columns, int gap, int first) {
  int x = area.x;
  for (const Column& column : columns) {
    if (column.width == 0) continue;
    // A bar has no title, and stands close to its number.
    if (column.title.empty()) x -= gap - 1;
    const Line title = column.is_marked ? strong(column.title, Ink::accent) : faint(column.title);
    for (int row = 0; row < area.height && first + row <= std::ssize(column.cells); ++row) {
      const Line& cell = row == 0 ? title : column.cells[first + row - 1];
      const int start = x + (column.is_number ? column.width - width_of(cell) : 0);
      canvas.put(start, area.y + row, cell, std::min(column.width, area.right() - start));
    }
    x += column.width + gap + (column.title.empty() ? gap - 1 : 0);
  }
}

}  // namespace warpglass::top
