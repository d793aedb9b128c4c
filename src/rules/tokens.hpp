#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::rules {

struct Token {
  enum class Kind : std::uint8_t { word, number, text, unclosed_text, symbol, end };

  Kind kind{};
  std::size_t offset = 0;
  std::string_view written;  // a number's is without its unit, which is the next token
  std::string text;          // between the quotes, with escapes undone
};

// The last is always the end.
std::vector<Token> tokens_of(std::string_view rule);

}  // namespace warpglass::rules
