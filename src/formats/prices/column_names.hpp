#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace warpglass::formats {

enum class PriceRole : std::uint8_t { open, high, low, close, volume, date, time, symbol, skip };
constexpr auto enum_names(PriceRole) {
  return std::to_array<std::string_view>({"open", "high", "low", "close", "volume", "date", "time", "symbol", "skip"});
}

// "date,time,open,high,low,close,skip,volume".
Result<std::vector<PriceRole>> parse_price_roles(std::string_view text);

struct ColumnMeaning {
  PriceRole role = PriceRole::skip;
  int doubt = 0;  // of two columns for one role, the one with less is meant
};

// Of a name such as "<CLOSE>", "Adj Close", "AAPL.Open", "Vol." or "Schlusskurs".
ColumnMeaning meaning_of_column(std::string_view name);
// In lower case. "priceOpen (USD)" has three.
std::vector<std::string> words_of_column(std::string_view name);

}  // namespace warpglass::formats
