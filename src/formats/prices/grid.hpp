#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "formats/io/input.hpp"

namespace warpglass::formats {

inline constexpr std::size_t kMostTableBytes = 512 << 20;
inline constexpr std::size_t kMostTableRows = 10'000'000;
inline constexpr std::size_t kMostTableLineBytes = 64 << 10;

// All of the input, as UTF-8. Text that is not UTF-8 or UTF-16 is taken as Windows-1252.
Result<std::string> read_table_text(Input& input);

// The cells of a table in text, trimmed. Blank rows, and blank cells at a row's end, are left out.
class Grid {
 public:
  // The separator is the one that leaves most of the text in cells that are numbers or times.
  static Result<Grid> split(std::string_view text);

  char separator() const { return separator_; }
  std::size_t rows() const { return rows_.size(); }
  std::size_t width(std::size_t row) const { return rows_[row].width; }
  // With its blank cells.
  std::size_t written_width(std::size_t row) const { return rows_[row].written_width; }
  std::size_t line(std::size_t row) const { return rows_[row].line; }
  // Empty past the row's end.
  std::string_view cell(std::size_t row, std::size_t column) const;

 private:
  struct Row {
    std::uint32_t first_cell;
    std::uint32_t width;
    std::uint32_t written_width;
    std::uint32_t line;
  };

  Status fill(std::string_view text, char separator, std::size_t most_rows);
  void add_row(const std::vector<std::string>& cells, std::size_t line);
  std::size_t understood_bytes() const;

  char separator_ = ',';
  std::string text_;
  std::vector<std::uint32_t> cell_starts_{0};
  std::vector<Row> rows_;
};

}  // namespace warpglass::formats
