#pragma once

#include <span>

#include "formats/prices/grid.hpp"
#include "formats/prices/price_table.hpp"

namespace warpglass::formats {

struct SheetColumn {
  std::string name;
  std::string symbol;  // from a header row of tickers
  ColumnMeaning meaning;
};

// A grid with its header told from its data.
struct Sheet {
  Grid grid;
  std::vector<SheetColumn> columns;
  std::vector<std::uint32_t> rows;  // of data, in the grid
  std::size_t usual_width = 0;      // no good row has more cells
  std::size_t header_width = 0;
  std::string symbol;

  // The first rows, which are enough to tell what a column holds.
  std::span<const std::uint32_t> first_rows() const;
  // Such as `column 3 ("High")`.
  std::string describe(std::size_t column) const;
};

// Whether it names a time and a close, and has no values.
bool is_only_header(const Grid& grid);

// Passes over titles, units and the like above the data. In a table with a column of symbols, keeps the rows of one.
Result<Sheet> find_sheet(Grid grid, const PriceOptions& options);

// In quotation marks, cut short and safe to print.
std::string quoted_cell(std::string_view cell);

}  // namespace warpglass::formats
