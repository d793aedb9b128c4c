#pragma once

#include <vector>

#include "base/enum_names.hpp"
#include "base/near_name.hpp"
#include "base/result.hpp"
#include "base/text.hpp"

namespace warpglass {

// An enumerator from its name, in either case. The error suggests one.
template <NamedEnum Enum>
Result<Enum> parse_named(std::string_view text) {
  if (const auto value = enum_named<Enum>(lowercased(text))) return *value;
  const auto names = enum_names(Enum{});
  return Error{"'" + printable(text) + "' is not known",
               suggestion_for(text, std::vector<std::string_view>(names.begin(), names.end()))};
}

}  // namespace warpglass
