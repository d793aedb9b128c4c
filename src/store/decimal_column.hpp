#pragma once

#include <cstdint>
#include <vector>

namespace warpglass {

inline constexpr int kMostDecimalDigits = 15;

// Doubles as integers, without loss. Readings are short decimals, whose bits look like noise to a compressor, so each
// becomes its rank among all decimals of as many digits as the column needs. Close values then have close codes.
struct DecimalColumn {
  std::uint8_t digits = 0;  // 0 when some value is no short decimal; the codes are then the doubles' bits
  std::vector<std::int64_t> codes;
};

// NaN, which stands for an absent value, is kept.
DecimalColumn to_decimal_column(const std::vector<double>& values);
std::vector<double> from_decimal_column(const DecimalColumn& column);

}  // namespace warpglass
