#include "server/signal/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/json/scanner.hpp"
#include "server/signal/limits.hpp"

namespace warpglass::service {
namespace {

using formats::after_spaces;

bool take_mark(std::string_view& text, char mark) {
  const std::string_view rest = after_spaces(text);
  if (!rest.starts_with(mark)) return false;
  text = rest.substr(1);
  return true;
}

// With its quotation marks, or all that is left.
std::string_view take_string(std::string_view& text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  const std::string_view string = text.substr(0, end + 1);
  text.remove_prefix(string.size());
  return string;
}

// From after the opening bracket.
Result<DecimalText> take_decimal_text(std::string_view& text) {
  DecimalText array{.is_nested = after_spaces(text).starts_with('[')};
  do {
    if (array.is_nested && !take_mark(text, '[')) return Error{"an array mixes rows and numbers"};
    if (array.rows.size() == kMostDecimalRows) return Error{fmt::format("an array has over {} rows", kMostDecimalRows)};
    const std::size_t end = text.find(']');
    if (end == std::string_view::npos) return Error{"it ends inside an array"};
    array.rows.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  } while (array.is_nested && take_mark(text, ','));
  if (array.is_nested && !take_mark(text, ']')) return Error{"an array of rows is not closed"};
  return array;
}

// The parser forgives any bare word. NaN and Infinity pass here too, as Python writes them, and fail where they are
// used.
const JsonValue* first_stray_word(const JsonValue& root) {
  const JsonValue* end = &root + root.extent;
  const JsonValue* found = std::find_if(&root, end, [](const JsonValue& value) {
    if (value.type != JsonValue::Type::word || value.text == "true" || value.text == "false" || value.text == "null")
      return false;
    double number = 0;
    return value.text.empty() || std::from_chars(value.text.begin(), value.text.end(), number).ptr != value.text.end();
  });
  return found == end ? nullptr : found;
}

}  // namespace

// The text with each array of samples replaced by [its index].
Result<std::string> Request::outline_of(std::string_view text) {
  std::string outline;
  while (!text.empty() && outline.size() <= kMostOutlineBytes) {
    if (text.front() != '"') {
      const char mark = text.front();
      outline += mark;
      text.remove_prefix(1);
      if (mark == ',' && (take_mark(text, '}') || take_mark(text, ']'))) return Error{"a comma has nothing after it"};
      continue;
    }
    const std::string_view string = take_string(text);
    outline += string.substr(0, kMostOutlineBytes + 1);
    std::string_view rest = text;
    const bool names_numbers = string.ends_with("_real\"") || string.ends_with("_imag\"");
    if (!names_numbers || !take_mark(rest, ':') || !take_mark(rest, '[')) continue;
    auto array = take_decimal_text(rest);
    if (!array) return array.error();
    outline += fmt::format(":[{}]", arrays_.size());
    arrays_.push_back(std::move(*array));
    text = rest;
  }
  if (outline.size() <= kMostOutlineBytes) return outline;
  return Error{fmt::format("apart from its samples it is over the limit of {}", format_bytes(kMostOutlineBytes))};
}

Status Request::parse() {
  std::string_view text = message_.empty() ? "" : message_.front().bytes;
  text = without_byte_order_mark(text);
  if (!after_spaces(text).starts_with('{')) return Error{"a request is one object, in the first frame"};
  const auto outline = outline_of(text);
  if (!outline) return outline.error();
  const JsonValue* parsed = parser_.parse_text(*outline);
  if (parsed == nullptr) return Error{"the object is cut short, damaged or nested too deeply"};
  if (!after_spaces(std::string_view{*outline}.substr(parser_.bytes_parsed())).empty())
    return Error{"more text follows the object"};
  if (const JsonValue* word = first_stray_word(*parsed))
    return Error{word->text.empty() ? "a value is missing"
                                    : fmt::format("{} is not a value", word->text.substr(0, 40))};
  json_ = parsed;
  return {};
}

const DecimalText* Request::decimal_text(const JsonValue& value) const {
  if (value.type != JsonValue::Type::array || !value.holds_any()) return nullptr;
  const auto index = static_cast<std::size_t>((*value.begin()).integer().value_or(-1));
  return index < arrays_.size() ? &arrays_[index] : nullptr;
}

}  // namespace warpglass::service
