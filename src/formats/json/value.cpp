#include "formats/json/value.hpp"

#include <algorithm>
#include <charconv>

#include "base/decimal.hpp"
#include "base/json_writer.hpp"

namespace warpglass::formats {
namespace {

template <class Integer>
std::optional<Integer> whole_number(std::string_view text, int base = 10) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc{} && end == text.end() ? std::optional{value} : std::nullopt;
}

void append_word(std::string& out, std::string_view word) {
  const bool is_count = !word.empty() && (word[0] != '0' || word.size() == 1) &&
                        std::all_of(word.begin(), word.end(), [](char c) { return c >= '0' && c <= '9'; });
  if (is_count || word == "true" || word == "false") {
    out += word;
  } else {
    JsonWriter{out}.value(parse_double(word));
  }
}

}  // namespace

std::optional<std::int64_t> JsonValue::integer() const {
  if (text.empty()) return std::nullopt;
  const auto value = whole_number<std::int64_t>(text);
  return value ? value : parse_integer(text);
}

std::optional<Duration> JsonValue::microseconds() const {
  const auto count = parse_scaled(text, 3);
  return count ? std::optional{Duration{*count}} : std::nullopt;
}

std::optional<std::uint64_t> JsonValue::address() const {
  if (text.starts_with("0x")) return whole_number<std::uint64_t>(text.substr(2), 16);
  if (const auto value = whole_number<std::uint64_t>(text)) return value;
  return integer();
}

void append_compact(std::string& out, const JsonValue& value) {
  if (value.type == JsonValue::Type::string) return JsonWriter{out}.value(value.text);
  if (value.type != JsonValue::Type::array && !value.is_object()) return append_word(out, value.text);
  out += value.is_object() ? '{' : '[';
  for (const JsonValue& item : value) {
    if (&item != &*value.begin()) out += ',';
    if (value.is_object()) {
      JsonWriter{out}.value(item.key);
      out += ':';
    }
    append_compact(out, item);
  }
  out += value.is_object() ? '}' : ']';
}

}  // namespace warpglass::formats
