#include "formats/arrays/named_numbers.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "formats/json/scanner.hpp"
#include "formats/prices/grid.hpp"
#include "formats/prices/numbers.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostNamedRecords = 100'000;

std::string field_name_of(std::string_view written) {
  std::string name;
  for (const char c : lowercased(written)) {
    const bool is_word = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
    if (is_word || !(name.empty() || name.ends_with('_'))) name += is_word ? c : '_';
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

NamedNumbers::Field field_of(std::string_view written, std::string_view plain) {
  long double value = 0;
  const auto [end, error] = std::from_chars(plain.begin(), plain.end(), value);
  const bool is_number = error == std::errc{} && end == plain.end() && std::isfinite(value);
  return {'"' + shortened(printable(written), 40) + '"', is_number ? std::optional{value} : std::nullopt};
}

// Where no cell shows it, "1.500" has a decimal point unless the table is written the continental way.
DecimalMark decimal_mark_of(const Grid& grid, std::size_t first_row) {
  for (std::size_t row = first_row; row < grid.rows(); ++row) {
    for (std::size_t column = 0; column < grid.width(row); ++column) {
      const auto number = WrittenNumber::read(grid.cell(row, column));
      if (number && number->evident_mark()) return *number->evident_mark();
    }
  }
  return grid.separator() == ';' ? DecimalMark::comma : DecimalMark::point;
}

std::optional<std::size_t> header_row_of(const Grid& grid, std::string_view key) {
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    for (std::size_t column = 0; grid.width(row) > 1 && column < grid.width(row); ++column) {
      if (field_name_of(grid.cell(row, column)).starts_with(key)) return row;
    }
  }
  return std::nullopt;
}

Result<std::vector<NamedNumbers>> records_of_table(std::string_view text, std::string_view key) {
  const auto grid = Grid::split(text);
  if (!grid) return grid.error();
  const auto header = header_row_of(*grid, key);
  if (!header) return Error{fmt::format("it has no header with a column {}", key)};
  if (grid->rows() > kMostNamedRecords) return Error{fmt::format("it has over {} rows", kMostNamedRecords)};
  const DecimalMark mark = decimal_mark_of(*grid, *header + 1);
  std::vector<NamedNumbers> records;
  for (std::size_t row = *header + 1; row < grid->rows(); ++row) {
    if (grid->width(row) == 1 && grid->cell(row, 0).starts_with('#')) continue;
    if (row + 1 == grid->rows() && field_name_of(grid->cell(row, 0)) == "total") continue;
    NamedNumbers record{fmt::format("line {}", grid->line(row))};
    if (grid->width(row) > grid->written_width(*header)) return Error{record.place + " has more cells than the header"};
    for (std::size_t column = 0; column < grid->width(row); ++column) {
      const std::string_view cell = grid->cell(row, column);
      const std::string name = field_name_of(grid->cell(*header, column));
      if (name.empty() || is_blank_value(cell)) continue;
      // A unit in a cell, as in "12 km", would be dropped or taken for thousands.
      const bool has_letters =
          cell.find_first_of("ABCDFGHIJKLMNOPQRSTUVWXYZabcdfghijklmnopqrstuvwxyz") != std::string_view::npos;
      const auto number = has_letters ? std::nullopt : WrittenNumber::read(cell);
      if (!record.fields.emplace(name, field_of(cell, number ? number->plain(mark).value_or("") : "")).second)
        return Error{"it has two columns named " + name};
    }
    records.push_back(std::move(record));
  }
  return records;
}

Result<std::vector<NamedNumbers>> records_of_text(std::string_view text, std::string_view item, std::string_view key) {
  if (!after_spaces(text).starts_with('[') && !after_spaces(text).starts_with('{')) return records_of_table(text, key);
  JsonParser parser;
  const JsonValue* root = parser.parse_text(text);
  if (root == nullptr) return Error{"its JSON is cut short or damaged"};
  return named_numbers_of(root->is_object() ? (*root)[fmt::format("{}s", item)] : *root, item);
}

}  // namespace

Result<std::vector<NamedNumbers>> named_numbers_of(const JsonValue& array, std::string_view item) {
  if (array.type != JsonValue::Type::array) return Error{fmt::format("{}s must be an array of objects", item)};
  std::vector<NamedNumbers> records;
  for (const JsonValue& object : array) {
    if (records.size() == kMostNamedRecords)
      return Error{fmt::format("there are over {} {}s", kMostNamedRecords, item)};
    NamedNumbers& record = records.emplace_back(NamedNumbers{fmt::format("{} {}", item, records.size() + 1)});
    if (!object.is_object()) return Error{record.place + " must be an object"};
    for (const JsonValue& member : object) {
      if (member.text != "null") record.fields[field_name_of(member.key)] = field_of(member.text, member.text);
    }
  }
  return records;
}

Result<std::vector<NamedNumbers>> read_named_numbers(const std::string& path, std::string_view item,
                                                     std::string_view key) {
  auto input = Input::open(path);
  if (!input) return input.error();
  const auto text = read_table_text(*input);
  auto records = text ? records_of_text(*text, item, key) : text.error();
  if (!records) return records.error().while_doing(path);
  return records;
}

}  // namespace warpglass::formats
