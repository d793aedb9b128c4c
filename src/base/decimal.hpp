#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpglass {

// Reads a decimal number, with or without an exponent, times 10^scale, rounded to an integer. No double is involved:
// microsecond stamps with three decimals exceed 2^53 ns. Empty for anything else, and for what does not fit.
std::optional<std::int64_t> parse_scaled(std::string_view text, int scale);

inline std::optional<std::int64_t> parse_integer(std::string_view text) { return parse_scaled(text, 0); }

// Empty unless the whole text is a finite number.
std::optional<double> parse_double(std::string_view text);

// The double nearest to the value written with this many significant digits. Such values store in few bytes.
double round_to_digits(double value, int digits);

}  // namespace warpglass
