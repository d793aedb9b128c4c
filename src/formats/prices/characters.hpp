#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace warpglass::formats {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
// Any byte of a character beyond ASCII counts as one.
constexpr bool is_letter(char c) {
  return is_capital(c) || (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80;
}

inline bool is_among(std::string_view word, std::span<const std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// With ASCII for full-width characters and for typographic spaces, minus signs and apostrophes, and without the marks
// that make a spreadsheet keep a cell as text. The result may lie in `storage`.
std::string_view with_plain_characters(std::string_view cell, std::string& storage);

}  // namespace warpglass::formats
