#include "base/decimal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace warpglass {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool append_digit(std::int64_t& value, int digit) {
  return !__builtin_mul_overflow(value, 10, &value) && !__builtin_add_overflow(value, digit, &value);
}

std::string_view take_digits(std::string_view& text) {
  const auto count = static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

bool take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

std::optional<std::int64_t> parse_scaled(std::string_view text, int scale) {
  const bool negative = take(text, '-');
  const std::string_view whole = take_digits(text);
  const std::string_view decimals = take(text, '.') ? take_digits(text) : std::string_view{};
  if (whole.empty() && decimals.empty()) return std::nullopt;
  if (take(text, 'e') || take(text, 'E')) {
    take(text, '+');
    std::int16_t exponent = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), exponent);
    if (error != std::errc{} || end != text.end()) return std::nullopt;
    scale += exponent;
  } else if (!text.empty()) {
    return std::nullopt;
  }

  const auto digit_at = [&](std::size_t at) {
    if (at < whole.size()) return whole[at] - '0';
    return at - whole.size() < decimals.size() ? decimals[at - whole.size()] - '0' : 0;
  };
  const auto kept = static_cast<std::int64_t>(whole.size()) + scale;
  std::int64_t value = 0;
  for (std::int64_t at = 0; at < kept; ++at) {
    if (value == 0 && std::cmp_greater_equal(at, whole.size() + decimals.size())) break;  // as in 0e32767
    if (!append_digit(value, digit_at(at))) return std::nullopt;
  }
  if (kept >= 0 && digit_at(kept) >= 5 && __builtin_add_overflow(value, 1, &value)) return std::nullopt;
  return negative ? -value : value;
}

std::optional<double> parse_double(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

double round_to_digits(double value, int digits) {
  std::array<char, 40> text{};
  const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, digits - 1).ptr;
  return parse_double({text.data(), static_cast<std::size_t>(end - text.data())}).value_or(value);
}

}  // namespace warpglass
