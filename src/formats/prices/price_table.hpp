#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/price_candle.hpp"
#include "formats/io/input.hpp"
#include "formats/prices/column_names.hpp"
#include "formats/prices/numbers.hpp"
#include "formats/prices/timestamps.hpp"

namespace warpglass::formats {

// What is left empty is inferred.
struct PriceOptions {
  std::optional<DateOrder> date_order;
  std::optional<DecimalMark> decimal_mark;
  std::vector<PriceRole> columns;
  std::string symbol;
};

enum class RowFault : std::uint8_t { bad, repeated, conflicting, inconsistent, zero_prices, bad_volume };
constexpr auto enum_names(RowFault) {
  return std::to_array<std::string_view>(
      {"bad", "repeated", "conflicting", "inconsistent", "zero_prices", "bad_volume"});
}

struct FaultyRows {
  RowFault fault{};
  std::vector<std::size_t> lines;  // ascending
  std::string first_cause;

  // "3 rows could not be read and are left out: lines 7, 9-10 (line 7: ...)".
  std::string summary() const;
};

struct PriceTable {
  std::vector<PriceCandle> candles;  // oldest first, each later than the one before
  std::vector<UtcOffset> offsets;    // one for each candle, as its time was written
  std::string symbol;                // empty unless the table names one
  std::vector<FaultyRows> faults;
  std::vector<Error> notes;  // what was inferred on less than proof, and the flag that overrules it
};

// Errors name the flags of `warpglass chart`.
Result<PriceTable> read_price_table(Input& input, const PriceOptions& options = {});
// The text is UTF-8.
Result<PriceTable> parse_price_table(std::string_view text, const PriceOptions& options = {});

}  // namespace warpglass::formats
