#pragma once

#include <optional>

namespace warpglass::formats {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

constexpr bool is_surrogate(char32_t unit) { return unit >= 0xD800 && unit < 0xE000; }

// Empty unless the two UTF-16 units are a pair.
constexpr std::optional<char32_t> from_surrogates(char32_t high, char32_t low) {
  if (high < 0xD800 || high >= 0xDC00 || low < 0xDC00 || low >= 0xE000) return std::nullopt;
  return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

}  // namespace warpglass::formats
