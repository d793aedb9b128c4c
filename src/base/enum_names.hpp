#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace warpglass {

// An enum gets names by declaring `constexpr auto enum_names(TheEnum)` beside it, returning them in order.
template <class Enum>
concept NamedEnum = requires(Enum value) {
  enum_names(value);
};

template <NamedEnum Enum>
constexpr bool is_known(Enum value) {
  return static_cast<std::size_t>(value) < enum_names(value).size();
}

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  return is_known(value) ? enum_names(value)[static_cast<std::size_t>(value)] : "unknown";
}

template <NamedEnum Enum>
constexpr std::optional<Enum> enum_named(std::string_view name) {
  const auto names = enum_names(Enum{});
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (name == names[index]) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace warpglass
