#pragma once

#include <forward_list>
#include <vector>

#include "formats/json/value.hpp"

namespace warpglass::formats {

inline constexpr std::size_t kMostStringBytes = 4 << 20;
inline constexpr int kMostNesting = 128;

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

// Parses one value that lies whole in memory. It forgives what profilers get wrong: control characters and stray
// backslashes in strings, trailing commas, and a key without a value.
class JsonParser {
 public:
  enum class Outcome : std::uint8_t { parsed, incomplete, damaged, too_deep, string_too_long };

  // `Input::kPaddingBytes` of quotation marks must follow the text. `depth` counts the containers around the value.
  Outcome parse(std::string_view text, int depth);
  // For text from anywhere, which it copies. Null on failure.
  const JsonValue* parse_text(std::string_view text, int depth = 0);
  // These hold until the next parse, and while the text does.
  const JsonValue& value() const { return values_.front(); }
  std::size_t bytes_parsed() const { return bytes_parsed_; }

 private:
  // Each returns where it stopped, or null on failure.
  const char* parse_value(const char* at, std::string_view key, int depth);
  const char* parse_items(const char* at, char closer, int depth);
  const char* parse_string(const char* at, std::string_view& text);
  const char* parse_escaped_string(const char* at, std::string_view& text);
  const char* fail(const char* at, Outcome outcome = Outcome::damaged);

  std::vector<JsonValue> values_;
  std::forward_list<std::string> unescaped_;
  std::string padded_;
  const char* end_ = nullptr;
  std::size_t bytes_parsed_ = 0;
  Outcome outcome_{};
};

}  // namespace warpglass::formats
