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
                 R"(write TOML, such as port = 9400 and before = "90s")"};
  }
}

Status apply(const Option& option, const toml::node& value, bool is_in_list = false) {
  if (option.value_name.empty()) {
    if (!value.is_boolean()) return Error{"it must be true or false, without quotes"};
    return value.value_or(false) ? option.set("") : Status{};
  }
  if (const auto* text = value.as_string()) return option.set(text->get());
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
