#pragma once

// Parsers for the signal commands' options.

#include "base/enum_names.hpp"
#include "base/near_name.hpp"
#include "cli/command.hpp"

namespace warpglass::cli {

std::function<Result<std::size_t>(std::string_view)> count_between(std::size_t least, std::size_t most);

template <NamedEnum Enum>
Result<Enum> one_of(std::string_view text) {
  if (const auto value = enum_named<Enum>(text)) return *value;
  const auto names = enum_names(Enum{});
  return Error{"'" + std::string{text} + "' is not one of its choices",
               suggestion_for(text, std::vector<std::string_view>{names.begin(), names.end()})};
}

}  // namespace warpglass::cli
