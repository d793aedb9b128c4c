#pragma once

#include "formats/prices/sheet.hpp"

namespace warpglass::formats {

struct WrittenDates {
  const Sheet& sheet;
  std::size_t column;
  std::span<const std::optional<WrittenTime>> times;  // one for each row of the sheet
  bool has_clock_column;
};

// Whether 03/04/24 is in March or in April. A day above 12 proves it. Failing that, the order and the spacing of the
// rows may leave only one sensible reading, which earns a note. Otherwise it is an error.
Result<DateOrder> infer_date_order(const WrittenDates& dates, std::vector<Error>& notes);

}  // namespace warpglass::formats
