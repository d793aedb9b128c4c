#include "formats/io/csv_scanner.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostRowBytes = 4 << 20;

}  // namespace

std::optional<std::size_t> split_csv_row(std::string_view text, char separator, std::vector<std::string>& cells) {
  cells.assign(1, {});
  const auto ends_cell = [&](char c) { return c == separator || c == '\n' || c == '\r'; };
  bool quoted = false;
  std::size_t leading_blanks = 0;  // of the cell, as far as it has been looked at
  const auto is_blank = [&](std::string_view cell) {
    leading_blanks = std::min(cell.find_first_not_of(" \t\r\n", leading_blanks), cell.size());
    return leading_blanks == cell.size();
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    std::string& cell = cells.back();
    if (c == '"' && quoted) {
      // rocprofv3 does not double the quotation marks in a marker's text.
      const std::string_view rest = text.substr(at + 1);
      const std::size_t next = rest.find_first_not_of(separator == ' ' ? "" : " ");
      quoted = next != std::string_view::npos && !ends_cell(rest[next]);
      if (quoted) cell += c;
      if (rest.starts_with("\"")) ++at;
    } else if (c == '"' && is_blank(cell)) {
      quoted = true;
    } else if (quoted || !ends_cell(c)) {
      cell += c;
    } else if (c == separator) {
      cells.emplace_back();
      leading_blanks = 0;
    } else {
      return at + 1;
    }
  }
  return std::nullopt;
}

bool CsvScanner::next_row() {
  while (input_.ensure(1)) {
    const auto split_row = [&] { return split_csv_row(input_.window(), separator_, cells_); };
    auto length = split_row();
    while (!length && input_.window().size() <= kMostRowBytes && input_.extend()) length = split_row();
    if (length.value_or(input_.window().size()) > kMostRowBytes) {
      limit_ = Error{"a row is longer than the limit of 4 MiB", "look for a quotation mark that is never closed"};
      return false;
    }
    input_.consume(length.value_or(input_.window().size()));
    for (std::string& cell : cells_) {
      if (const std::string_view text = trimmed(cell); text.size() != cell.size()) cell = std::string(text);
    }
    if (std::any_of(cells_.begin(), cells_.end(), [](const std::string& cell) { return !cell.empty(); })) return true;
  }
  return false;
}

}  // namespace warpglass::formats
