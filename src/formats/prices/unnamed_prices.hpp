#pragma once

#include "formats/prices/price_columns.hpp"

namespace warpglass::formats {

// Looks among the columns for four of which one is always highest and one always lowest. Of the other two, the open is
// the one that carries on from the row before. The volume is the next column. Empty when no four fit.
std::optional<PriceColumns> infer_price_columns(const Sheet& sheet, const TimeColumn& times,
                                                std::span<const std::size_t> among, DecimalMark mark);

}  // namespace warpglass::formats
