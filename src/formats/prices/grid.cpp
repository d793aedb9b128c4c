#include "formats/prices/grid.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/io/csv_scanner.hpp"
#include "formats/prices/numbers.hpp"
#include "formats/prices/timestamps.hpp"

namespace warpglass::formats {
namespace {

constexpr std::string_view kSeparators = "\t;|,~^: ";
constexpr std::size_t kRowsToChooseSeparator = 150;
constexpr std::size_t kMostLinesInRow = 8;

Status check_is_table_text(std::string_view start) {
  constexpr const char* kSaveAsCsv = "save the sheet as CSV, or unpack the archive, and give that";
  if (start.starts_with("PK\3\4")) return Error{"it is a workbook or a zip archive", kSaveAsCsv};
  if (start.starts_with("\xD0\xCF\x11\xE0")) return Error{"it is an Excel workbook", "save the sheet as CSV"};
  if (start.starts_with("PAR1"))
    return Error{"it is a Parquet file", "give its DataFrame to warpglass.chart in Python"};
  if (contains(start.substr(0, 1024), {"\0", 1})) return Error{"it is binary data, not a table in text"};
  const std::string head = lowercased(trimmed(start.substr(0, 64)));
  if (head.starts_with("<!doctype") || head.starts_with("<html") || head.starts_with("<?xml"))
    return Error{"it is HTML or XML, such as a failed download leaves"};
  return {};
}

Result<std::string> from_windows_1252(std::string& text) {
  iconv_t opened = iconv_open("UTF-8//IGNORE", "WINDOWS-1252");
  if (opened == reinterpret_cast<iconv_t>(-1)) return Error{"it is not UTF-8", "save it as CSV in UTF-8"};
  const std::unique_ptr<void, int (*)(iconv_t)> converter{opened, iconv_close};
  std::string converted(3 * text.size(), '\0');
  char* from = text.data();
  char* into = converted.data();
  std::size_t left = text.size();
  std::size_t room = converted.size();
  // It may stop after each byte that it ignores.
  for (std::size_t before = 0; left > 0 && left != before;) {
    before = left;
    iconv(converter.get(), &from, &left, &into, &room);
  }
  converted.resize(converted.size() - room);
  return converted;
}

// With its end, which is LF, CRLF or CR.
std::string_view first_line(std::string_view text) {
  const auto end = static_cast<std::size_t>(
      std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

// Gives the lines that the row at the start of the text takes. A quoted cell may hold line breaks, but a quotation mark
// that is never closed must not swallow the rows below it.
std::size_t take_row(std::string_view& text, char separator, std::vector<std::string>& cells) {
  const std::size_t first_length = first_line(text).size();
  std::size_t length = first_length;
  for (std::size_t lines = 1; lines <= kMostLinesInRow; ++lines) {
    if (split_csv_row(text.substr(0, length), separator, cells)) {
      text.remove_prefix(length);
      return lines;
    }
    const std::string_view next = first_line(text.substr(length));
    if (next.empty() || read_written_time(next.substr(0, next.find(separator)))) break;
    length += next.size();
  }
  split_csv_row(text.substr(0, first_length), separator, cells);
  text.remove_prefix(first_length);
  return 1;
}

// Excel's "sep=;".
std::optional<char> declared_separator(std::string_view text) {
  if (text.starts_with('"')) text.remove_prefix(1);
  if (text.size() < 5 || lowercased(text.substr(0, 4)) != "sep=" || contains("\r\n", text.substr(4, 1)))
    return std::nullopt;
  return text[4];
}

}  // namespace

Result<std::string> read_table_text(Input& input) {
  if (const Status status = check_is_table_text(input.window()); !status) return status.error();
  std::string text;
  while (input.ensure(1)) {
    if (text.size() + input.window().size() > kMostTableBytes)
      return Error{"it is larger than the limit of " + format_bytes(kMostTableBytes), "cut it into parts"};
    text += input.window();
    input.consume(input.window().size());
  }
  if (!input.status()) return input.status().error();
  return is_valid_utf8(text) ? Result<std::string>{std::move(text)} : from_windows_1252(text);
}

Result<Grid> Grid::split(std::string_view text) {
  std::optional<char> separator = declared_separator(text);
  std::size_t best = 0;
  for (const char candidate : separator ? std::string_view{} : kSeparators) {
    Grid sample;
    if (const Status status = sample.fill(text, candidate, kRowsToChooseSeparator); !status) return status.error();
    const std::size_t understood = sample.understood_bytes();
    // The rare separators are also parts of times, so they must do clearly better.
    const bool is_rare = candidate == ':' || candidate == ' ';
    if (understood > (is_rare ? best + best / 2 : best)) {
      best = understood;
      separator = candidate;
    }
  }
  Grid grid;
  if (const Status status = grid.fill(text, separator.value_or(','), kMostTableRows + 1); !status)
    return status.error();
  if (grid.rows() > kMostTableRows)
    return Error{fmt::format("it has more than the limit of {} rows", format_count(kMostTableRows)),
                 "cut it into parts"};
  return grid;
}

Status Grid::fill(std::string_view text, char separator, std::size_t most_rows) {
  separator_ = separator;
  std::vector<std::string> cells;
  for (std::size_t line = 1; !text.empty() && rows() < most_rows;) {
    if (first_line(text.substr(0, kMostTableLineBytes + 1)).size() > kMostTableLineBytes) {
      return Error{fmt::format("line {} is longer than the limit of {}, so this is no table of prices", line,
                               format_bytes(kMostTableLineBytes))};
    }
    const std::size_t lines = take_row(text, separator, cells);
    // A spreadsheet that expects another separator saves each row as one quoted cell.
    if (cells.size() == 1 && contains(cells[0], {&separator, 1}))
      split_csv_row(std::string(cells[0]), separator, cells);
    // One that expects semicolons pads each row with them.
    if (separator == ',') cells.back().erase(cells.back().find_last_not_of(';') + 1);
    if (separator == ' ') std::erase_if(cells, [](const std::string& cell) { return trimmed(cell).empty(); });
    add_row(cells, line);
    line += lines;
  }
  return {};
}

void Grid::add_row(const std::vector<std::string>& cells, std::size_t line) {
  std::size_t width = cells.size();
  while (width > 0 && trimmed(cells[width - 1]).empty()) --width;
  if (width == 0) return;
  rows_.push_back({static_cast<std::uint32_t>(cell_starts_.size() - 1), static_cast<std::uint32_t>(width),
                   static_cast<std::uint32_t>(cells.size()), static_cast<std::uint32_t>(line)});
  for (std::size_t column = 0; column < width; ++column) {
    text_ += trimmed(cells[column]);
    cell_starts_.push_back(static_cast<std::uint32_t>(text_.size()));
  }
}

std::string_view Grid::cell(std::size_t row, std::size_t column) const {
  if (column >= width(row)) return {};
  const std::size_t index = rows_[row].first_cell + column;
  return std::string_view{text_}.substr(cell_starts_[index], cell_starts_[index + 1] - cell_starts_[index]);
}

std::size_t Grid::understood_bytes() const {
  std::size_t bytes = 0;
  for (std::size_t row = 0; row < rows(); ++row) {
    for (std::size_t column = 0; width(row) > 1 && column < width(row); ++column) {
      const std::string_view text = cell(row, column);
      const auto number = WrittenNumber::read(text);
      const bool is_number = number && (number->plain(DecimalMark::point) || number->plain(DecimalMark::comma));
      if (is_number || read_written_time(text) || read_time_of_day(text)) bytes += text.size();
    }
  }
  return bytes;
}

}  // namespace warpglass::formats
