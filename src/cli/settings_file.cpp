#include "cli/settings_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <toml++/toml.h>

#include "base/files.hpp"
#include "base/near_name.hpp"
#include "base/text.hpp"

namespace warpglass::cli {
namespace {

// toml++ recurses once for each part of a dotted key.
constexpr std::size_t kLargestFile = 16 << 10;

std::string_view key_of(const Option& option) {
  return std::string_view{option.names}.substr(option.names.rfind("--") + 2);
}

// The line itself is not quoted, since it may hold a webhook's secret.
std::string fix_for(const toml::parse_error& error, std::string_view text) {
  if (contains(error.description(), "cannot redefine"))
    return R"(give each setting once, and several as a list, such as alert = ["...", "..."])";
  const auto lines = split(text, '\n');
  const std::string_view line = lines[std::clamp<std::size_t>(error.source().begin.line, 1, lines.size()) - 1];
  if (std::any_of(line.begin(), line.end(), [](unsigned char byte) { return byte > 0x7F; }))
    return "type the line again: it has a character that is not ASCII, perhaps a curly quote or a no-break space";
  return R"(write TOML, such as port = 9400 and before = "90s")";
}

// No shell has seen the file.
std::string with_home(const Option& option, const std::string& text) {
  const auto home = environment_variable("HOME");
  const bool is_path = option.value_name == "FILE" || option.value_name == "FOLDER";
  return is_path && home && (text == "~" || text.starts_with("~/")) ? *home + text.substr(1) : text;
}

Result<toml::table> parse_file(const std::string& path) {
  const auto text = read_file(path, kLargestFile + 1);
  if (!text) return text.error();
  if (text->size() > kLargestFile) return Error{path + " is larger than the 16 KiB that settings may take"};
  if (!is_valid_utf8(*text) || contains(*text, {"\0", 1}))
    return Error{path + " is not UTF-8 text", "save it as UTF-8"};
  try {
    return toml::parse(*text);
  } catch (const toml::parse_error& error) {
    return Error{fmt::format("{}, line {}: {}", path, error.source().begin.line, error.description()),
                 fix_for(error, *text)};
  }
}

Status apply(const Option& option, const toml::node& value, bool is_in_list = false) {
  if (option.value_name.empty()) {
    if (!value.is_boolean()) return Error{"it must be true or false, without quotes"};
    return value.value_or(false) ? option.set("") : Status{};
  }
  if (const auto* text = value.as_string()) return option.set(with_home(option, text->get()));
  if (const auto* integer = value.as_integer()) return option.set(std::to_string(integer->get()));
  if (const auto* number = value.as_floating_point()) return option.set(fmt::format("{}", number->get()));
  if (!value.is_array() || !option.repeats || is_in_list)
    return Error{option.repeats ? "it must be text, or a list of texts" : "it must be one text or number"};
  for (const toml::node& item : *value.as_array()) {
    if (Status status = apply(option, item, true); !status) return status;
  }
  return {};
}

}  // namespace

Status read_settings_file(const std::string& path, const std::vector<Option>& options,
                          const std::set<std::string>& given) {
  const auto table = parse_file(path);
  if (!table) return table.error();
  std::vector<std::string_view> keys(options.size());
  std::transform(options.begin(), options.end(), keys.begin(), key_of);
  for (const auto& [key, value] : *table) {
    const std::string place = fmt::format("{}, line {}", path, key.source().begin.line);
    const std::size_t at = std::find(keys.begin(), keys.end(), key.str()) - keys.begin();
    if (at == keys.size()) {
      return Error{
          fmt::format("{}: unknown setting '{}'", place, key.str()),
          value.is_table() ? "put the settings at the top, under no [heading]" : suggestion_for(key.str(), keys)};
    }
    if (given.contains(options[at].names)) continue;
    if (const Status status = apply(options[at], value); !status)
      return status.error().while_doing(fmt::format("{}: {}", place, key.str()));
  }
  return {};
}

}  // namespace warpglass::cli
