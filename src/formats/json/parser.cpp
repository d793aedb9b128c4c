#include "formats/json/parser.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "base/text.hpp"
#include "formats/io/input.hpp"
#include "formats/io/surrogates.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kUnicodeEscapeBytes = 6;

constexpr auto kIsWordByte = [] {
  std::array<bool, 256> table{};
  for (std::size_t c = 0; c < table.size(); ++c) {
    table[c] = (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-' || c == '+' || c == '.';
  }
  return table;
}();

const char* skip_spaces(const char* at) {
  while (static_cast<unsigned char>(*at) <= ' ' && is_json_space(*at)) ++at;
  return at;
}

// Tests eight bytes at a time.
const char* find_quote_or_backslash(const char* at) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const auto zero_bytes = [](std::uint64_t bytes) { return (bytes - kOnes) & ~bytes & (kOnes << 7); };
  for (std::uint64_t bytes = 0;; at += sizeof bytes) {
    std::memcpy(&bytes, at, sizeof bytes);
    const std::uint64_t found = zero_bytes(bytes ^ (kOnes * '"')) | zero_bytes(bytes ^ (kOnes * '\\'));
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
}

std::optional<char32_t> unicode_escape(const char* at) {
  if (at[0] != '\\' || at[1] != 'u') return std::nullopt;
  std::uint16_t unit = 0;
  const char* end = at + kUnicodeEscapeBytes;
  return std::from_chars(at + 2, end, unit, 16).ptr == end ? std::optional<char32_t>{unit} : std::nullopt;
}

// Returns the length of the escape, or 0 when it is not one.
std::size_t append_escape(std::string& text, const char* at) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (const std::size_t letter = kLetters.find(at[1]); letter != std::string_view::npos) {
    text += kMeanings[letter];
    return 2;
  }
  const auto unit = unicode_escape(at);
  if (!unit) return 0;
  const auto pair = from_surrogates(*unit, unicode_escape(at + kUnicodeEscapeBytes).value_or(0));
  append_utf8(text, pair.value_or(is_surrogate(*unit) ? kReplacementCharacter : *unit));
  return pair ? 2 * kUnicodeEscapeBytes : kUnicodeEscapeBytes;
}

// In a string that was written without escaping, \" is a path's last backslash if the string could end there.
const char* find_end_of_raw_string(const char* at, const char* end) {
  for (;; ++at) {
    at = find_quote_or_backslash(at);
    if (at >= end) return at;
    if (*at != '"') continue;
    if (at[-1] != '\\' || contains(",}]", {skip_spaces(at + 1), 1})) return at;
  }
}

}  // namespace

JsonParser::Outcome JsonParser::parse(std::string_view text, int depth) {
  values_.clear();
  unescaped_.clear();
  end_ = text.data() + text.size();
  const char* stop = parse_value(skip_spaces(text.data()), {}, depth);
  if (stop == nullptr) return outcome_;
  bytes_parsed_ = stop - text.data();
  return bytes_parsed_ == 0 ? Outcome::damaged : Outcome::parsed;
}

const JsonValue* JsonParser::parse_text(std::string_view text, int depth) {
  padded_.assign(text).append(Input::kPaddingBytes, '"');
  return parse({padded_.data(), text.size()}, depth) == Outcome::parsed ? &value() : nullptr;
}

const char* JsonParser::fail(const char* at, Outcome outcome) {
  outcome_ = outcome == Outcome::damaged && at >= end_ ? Outcome::incomplete : outcome;
  return nullptr;
}

[[gnu::always_inline]] inline const char* JsonParser::parse_string(const char* at, std::string_view& text) {
  const char* stop = find_quote_or_backslash(at);
  if (*stop == '\\') {
    stop = parse_escaped_string(at, text);
  } else {
    text = {at, static_cast<std::size_t>(stop - at)};
  }
  if (text.size() > kMostStringBytes) return fail(stop, Outcome::string_too_long);
  return stop < end_ ? stop + 1 : fail(stop);
}

// Returns the closing quotation mark.
const char* JsonParser::parse_escaped_string(const char* at, std::string_view& text) {
  std::string& unescaped = unescaped_.emplace_front();
  for (const char* plain = at;;) {
    const char* stop = find_quote_or_backslash(plain);
    unescaped.append(plain, stop);
    if (*stop == '"') {
      text = unescaped;
      return stop;
    }
    const std::size_t length = append_escape(unescaped, stop);
    if (length == 0) {
      stop = find_end_of_raw_string(stop, end_);
      text = {at, static_cast<std::size_t>(stop - at)};
      return stop;
    }
    plain = stop + length;
  }
}

[[gnu::always_inline]] inline const char* JsonParser::parse_value(const char* at, std::string_view key, int depth) {
  const std::size_t index = values_.size();
  JsonValue& value = values_.emplace_back();
  value.key = key;
  if (*at == '"') {
    value.type = JsonValue::Type::string;
    return parse_string(at + 1, value.text);
  }
  if (*at == '{' || *at == '[') {
    if (depth >= kMostNesting) return fail(at, Outcome::too_deep);
    value.type = *at == '{' ? JsonValue::Type::object : JsonValue::Type::array;
    at = parse_items(at + 1, *at == '{' ? '}' : ']', depth + 1);
    values_[index].extent = static_cast<std::uint32_t>(values_.size() - index);
    return at;
  }
  const char* stop = at;
  while (kIsWordByte[static_cast<unsigned char>(*stop)]) ++stop;
  value.type = JsonValue::Type::word;
  value.text = {at, static_cast<std::size_t>(stop - at)};
  return stop < end_ ? stop : fail(stop);
}

const char* JsonParser::parse_items(const char* at, char closer, int depth) {
  for (at = skip_spaces(at); *at != closer;) {
    std::string_view key;
    if (closer == '}') {
      at = *at == '"' ? parse_string(at + 1, key) : fail(at);
      if (at == nullptr) return nullptr;
      at = skip_spaces(at);
      if (*at != ':') return fail(at);
      at = skip_spaces(at + 1);
    }
    at = parse_value(at, key, depth);
    if (at == nullptr) return nullptr;
    at = skip_spaces(at);
    if (*at == ',') {
      at = skip_spaces(at + 1);
    } else if (*at != closer) {
      return fail(at);
    }
  }
  return at + 1;
}

}  // namespace warpglass::formats
