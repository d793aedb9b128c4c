#pragma once

#include <optional>

#include "formats/io/input.hpp"

namespace warpglass::formats {

// Gives the length of the row at the start of the text, or nothing when the text does not hold its end.
std::optional<std::size_t> split_csv_row(std::string_view text, char separator, std::vector<std::string>& cells);

// Reads rows of quoted or bare cells, trimmed, whatever ends their lines. Blank rows are skipped.
class CsvScanner {
 public:
  CsvScanner(Input& input, char separator) : input_(input), separator_(separator) {}

  // False at the end, and on failure.
  bool next_row();
  const std::vector<std::string>& cells() const { return cells_; }
  bool is_at_end() { return !input_.ensure(1); }
  Status status() const { return limit_ ? input_.status() : limit_; }

 private:
  Input& input_;
  char separator_;
  std::vector<std::string> cells_;
  Status limit_;
};

}  // namespace warpglass::formats
