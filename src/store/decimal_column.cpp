#include "store/decimal_column.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace warpglass {
namespace {

constexpr std::int64_t kAbsentCode = 1;
constexpr std::int64_t kFirstRankCode = 2;
// Powers of ten up to this are exact doubles, so one multiplication or division rounds correctly.
constexpr int kLargestScale = 22;

constexpr auto kPowersOfTen = [] {
  std::array<double, kLargestScale + 1> powers{1};
  for (std::size_t power = 1; power < powers.size(); ++power) powers[power] = powers[power - 1] * 10;
  return powers;
}();

std::int64_t power_of_ten(int power) { return static_cast<std::int64_t>(kPowersOfTen[power]); }

// mantissa x 10^scale
struct Decimal {
  std::int64_t mantissa = 0;
  int digits = 0;
  int scale = 0;
};

Decimal shortest_decimal(double magnitude) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), magnitude, std::chars_format::scientific).ptr;
  Decimal decimal;
  const char* at = text.data();
  for (; *at != 'e'; ++at) {
    if (*at == '.') continue;
    decimal.mantissa = decimal.mantissa * 10 + (*at - '0');
    ++decimal.digits;
  }
  std::from_chars(at + (at[1] == '+' ? 2 : 1), end, decimal.scale);
  decimal.scale -= decimal.digits - 1;
  return decimal;
}

DecimalColumn as_bits(const std::vector<double>& values) {
  DecimalColumn column;
  for (const double value : values) column.codes.push_back(std::bit_cast<std::int64_t>(value));
  return column;
}

double value_of(std::int64_t code, int digits) {
  if (digits == 0) return std::bit_cast<double>(code);
  if (code == 0) return 0;
  const std::uint64_t magnitude = code < 0 ? -static_cast<std::uint64_t>(code) : code;
  const std::uint64_t rank = magnitude - kFirstRankCode;
  const std::uint64_t smallest = power_of_ten(digits - 1);
  const std::uint64_t decade = rank / (9 * smallest);
  if (magnitude == kAbsentCode || decade > 2UL * kLargestScale) return std::numeric_limits<double>::quiet_NaN();
  const auto mantissa = static_cast<double>(rank % (9 * smallest) + smallest);
  const int scale = static_cast<int>(decade) - kLargestScale;
  const double value = scale < 0 ? mantissa / kPowersOfTen[-scale] : mantissa * kPowersOfTen[scale];
  return code < 0 ? -value : value;
}

}  // namespace

DecimalColumn to_decimal_column(const std::vector<double>& values) {
  std::vector<Decimal> decimals(values.size());
  int digits = 1;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isinf(values[row])) return as_bits(values);
    if (values[row] == 0 || std::isnan(values[row])) continue;
    decimals[row] = shortest_decimal(std::abs(values[row]));
    digits = std::max(digits, decimals[row].digits);
  }
  if (digits > kMostDecimalDigits) return as_bits(values);

  DecimalColumn column{static_cast<std::uint8_t>(digits), std::vector<std::int64_t>(values.size())};
  const std::int64_t smallest = power_of_ten(digits - 1);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const Decimal& decimal = decimals[row];
    if (std::isnan(values[row])) column.codes[row] = kAbsentCode;
    if (decimal.digits == 0) continue;
    const int padding = digits - decimal.digits;
    const int scale = decimal.scale - padding;
    if (std::abs(scale) > kLargestScale) return as_bits(values);
    const std::int64_t rank =
        (scale + kLargestScale) * (9 * smallest) + decimal.mantissa * power_of_ten(padding) - smallest;
    column.codes[row] = (values[row] < 0 ? -1 : 1) * (rank + kFirstRankCode);
  }
  return column;
}

std::vector<double> from_decimal_column(const DecimalColumn& column) {
  std::vector<double> values(column.codes.size());
  std::transform(column.codes.begin(), column.codes.end(), values.begin(),
                 [&](std::int64_t code) { return value_of(code, column.digits); });
  return values;
}

}  // namespace warpglass
