#pragma once

#include "formats/prices/time_column.hpp"

namespace warpglass::formats {

struct PriceColumns {
  // By role, from the open to the volume. The close is always there.
  std::array<std::optional<std::size_t>, 5> places;
  DecimalMark price_mark = DecimalMark::point;
  DecimalMark volume_mark = DecimalMark::point;

  std::optional<std::size_t>& operator[](PriceRole role) { return places[static_cast<std::size_t>(role)]; }
  std::optional<std::size_t> operator[](PriceRole role) const { return places[static_cast<std::size_t>(role)]; }
};

// By their names or, where those are missing or unknown, by which columns bound the others.
Result<PriceColumns> find_price_columns(const Sheet& sheet, const TimeColumn& times, const PriceOptions& options,
                                        std::vector<Error>& notes);

}  // namespace warpglass::formats
