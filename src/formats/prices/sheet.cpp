#include "formats/prices/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <set>

#include "base/near_name.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostRowsAboveData = 100;
constexpr std::size_t kRowsToJudgeColumn = 400;
constexpr std::size_t kMostSymbolsListed = 8;

bool is_value(std::string_view cell) { return WrittenNumber::read(cell) || read_written_time(cell); }

std::size_t values_in(const Grid& grid, std::size_t row) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < grid.width(row); ++column) count += is_value(grid.cell(row, column)) ? 1 : 0;
  return count;
}

// How many of the columns that we know a row names.
std::size_t roles_in(const Grid& grid, std::size_t row) {
  std::bitset<static_cast<std::size_t>(PriceRole::skip) + 1> roles;
  for (std::size_t column = 0; column < grid.width(row); ++column)
    roles.set(static_cast<std::size_t>(meaning_of_column(grid.cell(row, column)).role));
  return roles.reset(static_cast<std::size_t>(PriceRole::skip)).count();
}

bool is_ticker_row(const Grid& grid, std::size_t row) {
  return meaning_of_column(grid.cell(row, 0)).role == PriceRole::symbol && roles_in(grid, row) <= 2;
}

std::size_t commonest_width(const Grid& grid, std::size_t first_row) {
  std::map<std::size_t, std::size_t> counts;
  for (std::size_t row = first_row; row < std::min(grid.rows(), first_row + kRowsToJudgeColumn); ++row) {
    if (values_in(grid, row) >= 2) ++counts[grid.written_width(row)];
  }
  const auto most = std::max_element(counts.begin(), counts.end(), [](auto a, auto b) { return a.second < b.second; });
  return most == counts.end() ? 0 : most->first;
}

struct HeaderPlace {
  std::optional<std::size_t> names;
  std::size_t first_data = 0;
};

// The names are in the row that has the most known ones, or failing that in the last row above the data.
HeaderPlace find_header(const Grid& grid) {
  const std::size_t width = commonest_width(grid, 0);
  const std::size_t looked_at = std::min(grid.rows(), kMostRowsAboveData);
  HeaderPlace place;
  std::size_t most_roles = 0;
  for (std::size_t row = 0; row < looked_at; ++row) {
    const bool is_wide = 2 * grid.width(row) > width || grid.width(row) > 4;
    const std::size_t values = values_in(grid, row);
    std::size_t roles = grid.width(row) > 1 && !is_ticker_row(grid, row) ? roles_in(grid, row) : 0;
    // Names such as "SMA 20" pass for amounts of money.
    if (values > 0 && roles < 3) roles = 0;
    // A header that comes again further down is from a second file, appended.
    if (roles == 0 && values >= std::clamp<std::size_t>(width, 2, 4)) break;
    if (roles > most_roles && (is_wide || roles > 1)) {
      most_roles = roles;
      place = {row, row + 1};
    }
  }
  const std::size_t least_values = place.names ? 1 : 2;
  while (place.first_data < grid.rows() &&
         (values_in(grid, place.first_data) < least_values || is_ticker_row(grid, place.first_data)))
    ++place.first_data;
  if (!place.names && place.first_data > 0 && grid.width(place.first_data - 1) > 1) place.names = place.first_data - 1;
  return place;
}

void name_columns(Sheet& sheet, const HeaderPlace& place) {
  const Grid& grid = sheet.grid;
  const std::size_t row = *place.names;
  // R leaves out the name of the column of row names.
  const bool lacks_first =
      grid.written_width(row) + 1 == grid.width(place.first_data) &&
      grid.width(place.first_data) == sheet.usual_width &&
      (meaning_of_column(grid.cell(row, 0)).role < PriceRole::date ||
       (!read_written_time(grid.cell(place.first_data, 0)) && read_written_time(grid.cell(place.first_data, 1))));
  const std::size_t shift = lacks_first ? 1 : 0;
  sheet.header_width = grid.written_width(row) + shift;
  sheet.usual_width = std::max(sheet.usual_width, grid.written_width(row));
  sheet.columns.resize(sheet.usual_width);
  for (std::size_t column = 0; column < grid.width(row); ++column)
    sheet.columns[column + shift] = {
        std::string(grid.cell(row, column)), {}, meaning_of_column(grid.cell(row, column))};

  for (std::size_t other = row > 0 ? row - 1 : 0; other < place.first_data; ++other) {
    if (other == row) continue;
    // pandas puts the name of the index on a row of its own.
    if (const ColumnMeaning first = meaning_of_column(grid.cell(other, 0));
        other > row && first.role == PriceRole::date)
      sheet.columns[0] = {std::string(grid.cell(other, 0)), {}, first};
    if (!is_ticker_row(grid, other)) continue;
    for (std::size_t column = 1; column < sheet.columns.size(); ++column) {
      if (sheet.columns[column].meaning.role < PriceRole::date) sheet.columns[column].symbol = grid.cell(other, column);
    }
  }
}

Result<std::string> choose_symbol(const std::set<std::string_view>& symbols, const std::string& wanted) {
  const std::vector<std::string_view> known(symbols.begin(), symbols.end());
  if (wanted.empty() && known.size() <= 1) return std::string(known.empty() ? "" : known.front());
  if (wanted.empty()) {
    std::vector<std::string> some;
    for (std::size_t at = 0; at < std::min(known.size(), kMostSymbolsListed); ++at)
      some.push_back(quoted_cell(known[at]));
    return Error{fmt::format("it holds the prices of {} symbols: {}{}", format_count(std::ssize(known)),
                             joined(some, ", "), known.size() > some.size() ? "..." : ""),
                 "choose one with --symbol"};
  }
  for (const std::string_view symbol : known) {
    if (lowercased(symbol) == lowercased(wanted)) return std::string(symbol);
  }
  return Error{"it has no prices of " + quoted_cell(wanted),
               suggestion_for(wanted, std::span{known}.first(std::min<std::size_t>(known.size(), 100)))};
}

Status keep_one_symbol(Sheet& sheet, const std::string& wanted) {
  const auto found = std::find_if(sheet.columns.begin(), sheet.columns.end(),
                                  [](const SheetColumn& column) { return column.meaning.role == PriceRole::symbol; });
  const auto column = static_cast<std::size_t>(found - sheet.columns.begin());
  const bool is_in_rows = found != sheet.columns.end();
  std::set<std::string_view> symbols;
  for (const SheetColumn& each : sheet.columns) symbols.insert(each.symbol);
  for (const std::uint32_t row : is_in_rows ? std::span{sheet.rows} : std::span<std::uint32_t>{}) {
    // Totals and notes below the data are no symbols.
    const std::string_view symbol = sheet.grid.cell(row, column);
    if (!symbols.contains(symbol) && values_in(sheet.grid, row) >= 2 && lowercased(symbol) != "total")
      symbols.insert(symbol);
  }
  symbols.erase("");
  if (symbols.empty()) return {};
  auto chosen = choose_symbol(symbols, wanted);
  if (!chosen) return chosen.error();
  sheet.symbol = std::move(*chosen);
  const auto is_other = [&](std::string_view symbol) { return symbol != sheet.symbol && symbols.contains(symbol); };
  if (is_in_rows) std::erase_if(sheet.rows, [&](std::uint32_t row) { return is_other(sheet.grid.cell(row, column)); });
  for (SheetColumn& each : sheet.columns) {
    if (is_other(each.symbol)) each.meaning = {};
  }
  return {};
}

}  // namespace

std::span<const std::uint32_t> Sheet::first_rows() const {
  return std::span{rows}.first(std::min(rows.size(), kRowsToJudgeColumn));
}

std::string Sheet::describe(std::size_t column) const {
  const std::string& name = columns[column].name;
  return fmt::format("column {}{}", column + 1, name.empty() ? "" : " (" + quoted_cell(name) + ")");
}

std::string quoted_cell(std::string_view cell) { return '"' + shortened(printable(cell), 40) + '"'; }

bool is_only_header(const Grid& grid) {
  constexpr std::size_t kMostHeaderRows = 3;
  if (grid.rows() > kMostHeaderRows) return false;
  bool has_time = false;
  bool has_close = false;
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    for (std::size_t column = 0; column < grid.width(row); ++column) {
      const std::string_view cell = grid.cell(row, column);
      if (cell.find_first_of("0123456789") != std::string_view::npos) return false;
      // With no values to go by, the separator may be the wrong one.
      if (grid.width(row) == 1 && cell.find_first_of(";\t|") == std::string_view::npos) return false;
      for (const std::string& word : words_of_column(cell)) {
        const PriceRole role = meaning_of_column(word).role;
        has_time |= role == PriceRole::date || role == PriceRole::time;
        has_close |= role == PriceRole::close;
      }
    }
  }
  return has_time && has_close;
}

Result<Sheet> find_sheet(Grid grid, const PriceOptions& options) {
  if (grid.rows() == 0) return Error{"it is empty"};
  const HeaderPlace place = find_header(grid);
  if (place.first_data == grid.rows()) {
    return Error{fmt::format("it has no row with a time and a price; line {} starts {}", grid.line(0),
                             quoted_cell(grid.cell(0, 0))),
                 "a table of prices has a row for each time, with at least a close"};
  }
  Sheet sheet{.grid = std::move(grid)};
  sheet.usual_width = std::max(commonest_width(sheet.grid, place.first_data), options.columns.size());
  sheet.columns.resize(sheet.usual_width);
  if (place.names) name_columns(sheet, place);
  for (std::size_t column = 0; !options.columns.empty() && column < sheet.columns.size(); ++column)
    sheet.columns[column].meaning = {column < options.columns.size() ? options.columns[column] : PriceRole::skip};
  for (std::size_t row = place.first_data; row < sheet.grid.rows(); ++row)
    sheet.rows.push_back(static_cast<std::uint32_t>(row));
  if (const Status kept = keep_one_symbol(sheet, options.symbol); !kept) return kept.error();
  return sheet;
}

}  // namespace warpglass::formats
