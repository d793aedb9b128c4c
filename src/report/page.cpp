#include "report/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kNarrowestPage = 40;
constexpr std::size_t kWidestProse = 120;
constexpr std::size_t kIndent = 2;
constexpr std::size_t kColumnGap = 2;
constexpr std::size_t kLabelWidth = 10;
// Text is cut to the larger of the first two before extra columns go, and to the third after.
constexpr std::size_t kComfortableText = 36;
constexpr std::size_t kComfortablePercent = 45;  // of the page
constexpr std::size_t kNarrowestText = 12;

using Widths = std::vector<std::size_t>;  // 0 for a column that is left out

std::size_t line_width(const Widths& widths) {
  return std::accumulate(widths.begin(), widths.end(), kIndent,
                         [](std::size_t sum, std::size_t width) { return width ? sum + width + kColumnGap : sum; }) -
         kColumnGap;
}

Widths with_text_cut(const TextTable& table, Widths widths, std::size_t page, std::size_t least) {
  for (std::size_t& width : widths) width = std::min(width, page);
  while (line_width(widths) > page) {
    std::size_t* widest = nullptr;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (table.columns[column].kind != TextColumn::text || widths[column] <= least) continue;
      if (!widest || widths[column] > *widest) widest = &widths[column];
    }
    if (!widest) break;
    --*widest;
  }
  return widths;
}

Widths widths_to_fit(const TextTable& table, std::size_t page) {
  Widths widths(table.columns.size(), 1);
  for (const auto& row : table.rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], text_width(row[column]));
    }
  }
  const std::size_t comfortable = std::max(kComfortableText, page * kComfortablePercent / 100);
  for (std::size_t column = widths.size(); column-- > 0;) {
    if (line_width(with_text_cut(table, widths, page, comfortable)) <= page) break;
    if (table.columns[column].kind == TextColumn::extra) widths[column] = 0;
  }
  return with_text_cut(table, widths, page, kNarrowestText);
}

std::string line_of(const TextTable& table, const std::vector<std::string>& row, const Widths& widths) {
  std::string line(kIndent, ' ');
  for (std::size_t column = 0; column < widths.size(); ++column) {
    if (widths[column] == 0) continue;
    const std::string cell = shortened(row[column], widths[column]);
    const std::string padding(widths[column] - text_width(cell), ' ');
    line += table.columns[column].kind == TextColumn::text ? cell + padding : padding + cell;
    line.append(kColumnGap, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

bool is_unit(std::string_view word) {
  constexpr auto kUnits = std::to_array<std::string_view>(
      {"ns", "us", "ms", "s", "B", "KiB", "MiB", "GiB", "TiB", "MB/s", "GB/s", "TB/s", "W", "J", "kJ", "MHz"});
  return std::find(kUnits.begin(), kUnits.end(), word.substr(0, word.find_first_of(".,:;)"))) != kUnits.end();
}

// A number stays with its unit.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    if (word.empty()) continue;
    if (!words.empty() && is_unit(word)) {
      words.back().append(" ").append(word);
    } else {
      words.emplace_back(word);
    }
  }
  return words;
}

}  // namespace

void TextTable::drop_unknown_columns() {
  for (std::ptrdiff_t column = std::ssize(columns); column-- > 0;) {
    if (std::any_of(rows.begin(), rows.end(), [&](const auto& row) { return row[column] != kNotAvailable; })) continue;
    columns.erase(columns.begin() + column);
    for (auto& row : rows) row.erase(row.begin() + column);
  }
}

Page::Page(const TextOptions& options) : options_(options) {
  options_.width = std::max(options_.width, kNarrowestPage);
}

void Page::gap() {
  if (!out_.empty() && !out_.ends_with("\n\n")) out_ += '\n';
}

void Page::heading(std::string_view title) {
  gap();
  paragraph(title, Tone::strong);
}

void Page::paragraph(std::string_view text, Tone tone) { wrap("", 0, text, tone); }

void Page::note(std::string_view text, Tone tone) { wrap(std::string(kIndent, ' '), kIndent, text, tone); }

void Page::labelled(std::string_view label, std::string_view text, Tone tone) {
  const std::string shown = printable(label);
  const std::size_t width = std::max(kLabelWidth, text_width(shown) + 1);
  wrap(std::string(kIndent, ' ') + toned(shown, Tone::faint) + std::string(width - text_width(shown), ' '),
       kIndent + width, text, tone);
}

void Page::command(std::string_view text) { out_ += std::string(2 * kIndent, ' ') + printable(text) + '\n'; }

void Page::table(TextTable table) {
  std::vector<std::string> titles;
  titles.reserve(table.columns.size());
  for (const TextColumn& column : table.columns) titles.push_back(column.title);
  table.rows.insert(table.rows.begin(), std::move(titles));
  for (auto& row : table.rows) {
    row.resize(table.columns.size());
    for (std::string& cell : row) cell = printable(cell);
  }
  const Widths widths = widths_to_fit(table, options_.width);
  for (const auto& row : table.rows) {
    const std::string line = line_of(table, row, widths);
    const bool is_title = &row == &table.rows.front();
    if (!is_title || !line.empty()) out_ += toned(line, is_title ? Tone::faint : Tone::plain) + '\n';
  }
}

// A word that is wider than the page stays whole, so that a path or a command can be copied.
void Page::wrap(std::string lead, std::size_t indent, std::string_view text, Tone tone) {
  const std::size_t page = std::min(options_.width, kWidestProse);
  std::string line;
  for (const std::string& word : words_of(printable(text))) {
    if (!line.empty() && indent + text_width(line) + 1 + text_width(word) > page) {
      out_ += lead + toned(line, tone) + '\n';
      lead.assign(indent, ' ');
      line.clear();
    }
    line += line.empty() ? word : ' ' + word;
  }
  out_ += lead + toned(line, tone) + '\n';
}

std::string Page::toned(std::string_view text, Tone tone) const {
  constexpr auto kCodes = std::to_array<std::string_view>({"", "1", "2", "33"});
  if (!options_.colour || tone == Tone::plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<std::size_t>(tone)], text);
}

}  // namespace warpglass
