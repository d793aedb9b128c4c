#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace warpglass::formats {

enum class DecimalMark : std::uint8_t { point, comma };

// "." or "point", "," or "comma".
Result<DecimalMark> parse_decimal_mark(std::string_view text);

// A cell such as "$1,234.50", "(12,5)" or "60.58K", before it is known which of its marks is the decimal one.
class WrittenNumber {
 public:
  static std::optional<WrittenNumber> read(std::string_view cell);

  // Empty for "12", and for "1,234", which could be either.
  std::optional<DecimalMark> evident_mark() const;
  // The mark of a number such as "1,234".
  std::optional<DecimalMark> doubtful_mark() const;
  // As C writes it, such as "-60.58e3". Empty when its marks do not fit this decimal one.
  std::optional<std::string> plain(DecimalMark mark) const;
  std::optional<double> value(DecimalMark mark) const;
  bool has_exponent() const { return has_exponent_; }

 private:
  std::string digits_;  // with its points and commas, and a space for any other mark between thousands
  int exponent_ = 0;
  bool has_exponent_ = false;
  bool is_negative_ = false;
};

// Whether the cell says that there is no value: empty, "null", "N/A", "-" and the like.
bool is_blank_value(std::string_view cell);

}  // namespace warpglass::formats
