#include "formats/prices/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "formats/prices/characters.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kLongestNumber = 400;

struct Multiple {
  std::string_view suffix;
  int exponent;
};

constexpr auto kMultiples = std::to_array<Multiple>({
    {"K", 3},
    {"k", 3},
    {"Tsd", 3},
    {"M", 6},
    {"m", 6},
    {"Mio", 6},
    {"mn", 6},
    {"B", 9},
    {"b", 9},
    {"bn", 9},
    {"Mrd", 9},
    {"T", 12},
    {"万", 4},
    {"亿", 8},
    {"億", 8},
});

constexpr auto kCurrencySigns = std::to_array<std::string_view>(
    {"$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₿", "₪", "₫", "฿", "¢", "円", "元", "원", "%"});
constexpr auto kCurrencyWords = std::to_array<std::string_view>({"kr", "zł", "Kč", "Ft", "Fr", "Rs", "Rp", "R", "p"});

// A sign such as "€" or "US$", or a code such as "CHF" or "USDT".
bool is_currency(std::string_view text) {
  const auto are_capitals = [](std::string_view part) { return std::all_of(part.begin(), part.end(), is_capital); };
  if (text.size() >= 3 && text.size() <= 4 && are_capitals(text)) return true;
  for (const std::string_view sign : kCurrencySigns) {
    if (text.ends_with(sign))
      return text.size() <= sign.size() + 2 && are_capitals(text.substr(0, text.size() - sign.size()));
  }
  return is_among(text, kCurrencyWords);
}

// Takes the signs and brackets out of what stands before or after the digits, and counts those that negate.
std::string without_signs(std::string_view affix, int& negations) {
  std::string rest;
  for (const char c : affix) {
    if (c == '-' || c == '(') ++negations;
    if (!contains("-+() ", {&c, 1})) rest += c;
  }
  if (rest.size() > 1 && rest.back() == '.') rest.pop_back();
  return rest;
}

std::optional<int> exponent_of_suffix(std::string_view suffix) {
  if (suffix.empty() || is_currency(suffix)) return 0;
  for (const Multiple& multiple : kMultiples) {
    if (!suffix.starts_with(multiple.suffix)) continue;
    const std::string_view rest = suffix.substr(multiple.suffix.size());
    if (rest.empty() || is_currency(rest)) return multiple.exponent;
  }
  return std::nullopt;
}

// In threes, or as in India, where only the last group has three digits.
bool is_grouped_well(std::string_view whole, std::string_view marks) {
  const std::size_t first = whole.find_first_of(marks);
  if (first == std::string_view::npos) return true;
  if (first == 0 || first > 3 || whole.front() == '0') return false;
  for (std::size_t at = first; at < whole.size();) {
    const std::size_t next = std::min(whole.find_first_of(marks, at + 1), whole.size());
    const std::size_t digits = next - at - 1;
    if (digits != 3 && (digits != 2 || next == whole.size() || whole[at] != ',')) return false;
    at = next;
  }
  return true;
}

}  // namespace

Result<DecimalMark> parse_decimal_mark(std::string_view text) {
  if (text == "." || text == "point") return DecimalMark::point;
  if (text == "," || text == "comma") return DecimalMark::comma;
  return Error{"'" + printable(text) + "' is not a decimal mark", "give point or comma"};
}

std::optional<WrittenNumber> WrittenNumber::read(std::string_view cell) {
  if (cell.size() > kLongestNumber) return std::nullopt;
  std::string storage;
  const std::string_view text = with_plain_characters(cell, storage);
  std::size_t start = text.find_first_of("0123456789");
  if (start == std::string_view::npos) return std::nullopt;
  if (start > 0 && text[start - 1] == '.' && (start == 1 || !is_letter(text[start - 2]))) --start;

  WrittenNumber number;
  std::size_t end = start;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    const bool is_mark = contains(".,' ", {&c, 1}) && end + 1 < text.size() && is_digit(text[end + 1]);
    if (!is_digit(c) && !is_mark) break;
    number.digits_ += c == '\'' ? ' ' : c;
  }
  std::string_view after = text.substr(end);
  if (after == ".") after = {};
  if (after.size() > 1 && (after[0] == 'e' || after[0] == 'E')) {
    std::int16_t exponent = 0;
    const auto [stop, error] = std::from_chars(after.begin() + (after[1] == '+' ? 2 : 1), after.end(), exponent);
    number.has_exponent_ = error == std::errc{};
    number.exponent_ = exponent;
    if (number.has_exponent_) after = {stop, after.end()};
  }
  if (start == 0 && after.empty()) return number;

  int negations = 0;
  const std::string prefix = without_signs(text.substr(0, start), negations);
  const auto multiple = exponent_of_suffix(without_signs(after, negations));
  if (!multiple || negations > 1 || !(prefix.empty() || is_currency(prefix))) return std::nullopt;
  if (contains(text.substr(0, start), "(") != contains(after, ")") || contains(after, "(")) return std::nullopt;
  number.exponent_ += *multiple;
  number.is_negative_ = negations == 1;
  return number;
}

std::optional<std::string> WrittenNumber::plain(DecimalMark mark) const {
  const bool is_point = mark == DecimalMark::point;
  const std::string_view digits = digits_;
  const std::string_view whole = digits.substr(0, digits.find(is_point ? '.' : ','));
  const std::string_view decimals = digits.substr(std::min(whole.size() + 1, digits.size()));
  if (!is_grouped_well(whole, is_point ? ", " : ". ") || !std::all_of(decimals.begin(), decimals.end(), is_digit))
    return std::nullopt;
  std::string text = is_negative_ ? "-" : "";
  std::copy_if(whole.begin(), whole.end(), std::back_inserter(text), is_digit);
  if (!decimals.empty()) (text += '.') += decimals;
  if (exponent_ != 0) text += "e" + std::to_string(exponent_);
  return text;
}

std::optional<double> WrittenNumber::value(DecimalMark mark) const {
  const auto text = plain(mark);
  return text ? parse_double(*text) : std::nullopt;
}

std::optional<DecimalMark> WrittenNumber::evident_mark() const {
  if (digits_.find_first_of(".,") == std::string::npos) return std::nullopt;
  const bool fits_point = plain(DecimalMark::point).has_value();
  const bool fits_comma = plain(DecimalMark::comma).has_value();
  if (fits_point != fits_comma) return fits_point ? DecimalMark::point : DecimalMark::comma;
  // Nobody marks thousands in two ways at once, or before an exponent.
  if (!fits_point || !(has_exponent_ || contains(digits_, " "))) return std::nullopt;
  return contains(digits_, ".") ? DecimalMark::point : DecimalMark::comma;
}

std::optional<DecimalMark> WrittenNumber::doubtful_mark() const {
  const std::size_t at = digits_.find_first_of(".,");
  if (at == std::string::npos || evident_mark() || !plain(DecimalMark::point)) return std::nullopt;
  return digits_[at] == '.' ? DecimalMark::point : DecimalMark::comma;
}

bool is_blank_value(std::string_view cell) {
  constexpr auto kBlanks = std::to_array<std::string_view>(
      {"", "-", "--", "–", "—", ".", "null", "none", "nan", "na", "n/a", "#n/a", "#nv", "<na>", "n.a.", "$-"});
  return cell.size() <= 4 && is_among(lowercased(cell), kBlanks);
}

}  // namespace warpglass::formats
