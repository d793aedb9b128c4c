#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <complex>

#include "base/text.hpp"
#include "formats/arrays/readers.hpp"
#include "formats/io/csv_scanner.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kLinesToChooseSeparator = 20;
// Any cell may turn out to be complex.
constexpr std::size_t kMostTextCells = kMostArrayFloats / 2;

std::optional<double> take_real(std::string_view& text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{}) return std::nullopt;
  text = {end, text.end()};
  return value;
}

struct WrittenCell {
  std::complex<double> value;
  bool is_complex = false;
};

// "1.5", "1,5", "2j", "1+2i" and "(1-2j)", as people, MATLAB and NumPy write them. NaN passes, and is named by its
// user.
std::optional<WrittenCell> number_in_cell(std::string cell) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  // Around a real number, brackets are an accountant's minus.
  if (cell.starts_with('(') && cell.ends_with("j)")) cell = cell.substr(1, cell.size() - 2);
  std::string_view text = cell;
  const auto is_unit = [&] { return text == "i" || text == "j"; };
  const auto first = take_real(text);
  if (!first) return std::nullopt;
  if (text.empty()) return WrittenCell{*first};
  if (is_unit()) return WrittenCell{{0, *first}, true};
  const auto second = text.starts_with('+') || text.starts_with('-') ? take_real(text) : std::nullopt;
  if (!second || !is_unit()) return std::nullopt;
  return WrittenCell{{*first, *second}, true};
}

void drop_blank_cells(std::vector<std::string>& cells, char separator) {
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

// The one that makes numbers of most of the text. On a tie a comma parts cells, and is no decimal mark.
char separator_of(std::string_view text) {
  char best = ',';
  std::size_t most = 0;
  for (const char separator : {',', ';', '\t', ' ', '|'}) {
    std::size_t understood = 0;
    std::vector<std::string> cells;
    std::string_view rest = text;
    for (std::size_t line = 0; line < kLinesToChooseSeparator && !rest.empty(); ++line) {
      rest.remove_prefix(split_csv_row(rest, separator, cells).value_or(rest.size()));
      for (const std::string& cell : cells)
        understood += number_in_cell(std::string(trimmed(cell))) ? cell.size() + 1 : 0;
    }
    if (understood <= most) continue;
    most = understood;
    best = separator;
  }
  return best;
}

// pandas names columns 0, 1, 2 unless told otherwise.
bool counts_from_zero(std::span<const std::string> cells) {
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (cells[at] != std::to_string(at)) return false;
  }
  return true;
}

class TextArrayBuilder {
 public:
  Status add(std::span<const std::string> cells) {
    // A spreadsheet's #DIV/0! is no comment.
    if (cells.empty() || cells.front() == "#" || cells.front().starts_with("# ")) return {};
    if (array_.rows == 0 && is_heading(cells)) return {};
    if (has_row_names_) cells = cells.subspan(1);
    if (array_.rows == 0) {
      array_.columns = cells.size();
      may_be_column_numbers_ = cells.size() > 1 && counts_from_zero(cells);
    }
    if (cells.size() != array_.columns)
      return Error{
          fmt::format("row {} has {} numbers, but the first has {}", array_.rows + 1, cells.size(), array_.columns)};
    if (array_.floats.size() / 2 + cells.size() > kMostTextCells)
      return Error{fmt::format("it holds more than the limit of {} cells of text", kMostTextCells), "save it as .npy"};
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const auto cell = number_in_cell(cells[column]);
      if (!cell) {
        return Error{fmt::format("row {}, column {} is \"{}\", not a number", array_.rows + 1, column + 1,
                                 shortened(printable(cells[column]), 40))};
      }
      array_.floats.push_back(static_cast<float>(cell->value.real()));
      array_.floats.push_back(static_cast<float>(cell->value.imag()));
      is_complex_ |= cell->is_complex;
      has_points_ |= contains(cells[column], ".");
      has_commas_ |= contains(cells[column], ",");
      // One of the two marks thousands, and "1,200" has been or would be read as 1.2.
      if (has_points_ && has_commas_) {
        return Error{fmt::format("by row {}, its numbers have both points and commas", array_.rows + 1),
                     "save them without marks between thousands"};
      }
    }
    ++array_.rows;
    return {};
  }

  Result<NumberArray> finish() {
    if (array_.rows == 0) return Error{"it holds no row of numbers", "give a .npy file, or numbers as text"};
    if (may_be_column_numbers_ && (has_points_ || has_commas_))
      return Error{"its first row counts 0, 1, ..., so it may be a header",
                   "remove it, or write its numbers as 0.0, 1.0"};
    if (!is_complex_) array_.drop_imaginary_parts();
    return std::move(array_);
  }

 private:
  // A header with an empty corner stands over a column of row names, as pandas and R write them.
  bool is_heading(std::span<const std::string> cells) {
    const auto is_number = [](const std::string& cell) { return number_in_cell(cell).has_value(); };
    const bool is_wordy = std::none_of(cells.begin(), cells.end(), is_number);
    const bool has_empty_corner = cells.front().empty() && (is_wordy || counts_from_zero(cells.subspan(1)));
    if (is_wordy || has_empty_corner) has_row_names_ = has_empty_corner;
    return is_wordy || has_empty_corner;
  }

  NumberArray array_{.is_complex = true};
  bool is_complex_ = false;
  bool has_row_names_ = false;
  bool may_be_column_numbers_ = false;
  bool has_points_ = false;
  bool has_commas_ = false;
};

}  // namespace

Result<NumberArray> read_text_array(Input& input) {
  if (input.window().starts_with("PK\3\4"))
    return Error{"it is a zip archive, such as .npz or .xlsx", "save each array as a .npy or CSV file of its own"};
  if (contains(input.window().substr(0, 1024), {"\0", 1})) return Error{"it is binary, but not a .npy file"};
  const char separator = separator_of(input.window());
  CsvScanner scanner{input, separator};
  TextArrayBuilder builder;
  while (scanner.next_row()) {
    std::vector<std::string> cells = scanner.cells();
    drop_blank_cells(cells, separator);
    if (const Status added = builder.add(cells); !added) return added.error();
  }
  if (const Status read = scanner.status(); !read) return read.error();
  return builder.finish();
}

}  // namespace warpglass::formats
