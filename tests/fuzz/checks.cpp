#include "fuzz/checks.hpp"

#include <boost/json/parse.hpp>

#include <stdexcept>

#include "base/decimal.hpp"
#include "base/text.hpp"

namespace warpglass::fuzz {

std::vector<std::string_view> parts_of(std::string_view input) {
  constexpr std::string_view kSeparator = "\n%%\n";
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = input.find(kSeparator)) != std::string_view::npos;) {
    parts.push_back(input.substr(0, end));
    input.remove_prefix(end + kSeparator.size());
  }
  parts.push_back(input);
  return parts;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::int64_t take_number(std::string_view& text) {
  const std::string_view word = take_until(text, ' ');
  return word == "-9223372036854775808" ? INT64_MIN : parse_integer(word).value_or(0);
}

std::string tame_name(std::string_view name) {
  constexpr std::size_t kLongestName = 100;
  std::string tame{name.substr(0, kLongestName)};
  std::erase_if(tame, [](char c) { return std::isalnum(c & 0xFF) == 0 && !contains("_-+.", {&c, 1}); });
  return tame.find_first_not_of('.') == std::string::npos ? "file" : tame;
}

void require(bool holds, std::string_view promise) {
  if (!holds) throw std::logic_error("a promise is broken: " + std::string(promise));
}

bool is_json(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = 256;
  boost::json::error_code error;
  boost::json::parse(text, error, {}, options);
  return !error;
}

void require_json(std::string_view text) { require(is_json(text), "JSON is valid"); }

void require_printable(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) require(printable(line) == line, "text is safe to print");
}

}  // namespace warpglass::fuzz
