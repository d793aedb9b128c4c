#pragma once

#include "formats/prices/sheet.hpp"

namespace warpglass::formats {

struct RowTime {
  std::optional<WallTime> time;
  UtcOffset offset{};
};

struct TimeColumn {
  std::size_t date = 0;
  std::optional<std::size_t> clock;  // where the time of day has a column of its own
  std::vector<RowTime> times;        // one for each row of the sheet
};

// Finds the column by its name and by what it holds, and reads it.
Result<TimeColumn> read_time_column(const Sheet& sheet, const PriceOptions& options, std::vector<Error>& notes);

}  // namespace warpglass::formats
