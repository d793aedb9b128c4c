#include "server/signal/fields.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/decimal.hpp"
#include "base/text.hpp"

namespace warpglass::service {
namespace {

std::optional<double> number_in(const JsonValue& value) {
  return value.type == JsonValue::Type::word ? parse_double(value.text) : std::nullopt;
}

std::optional<std::size_t> count_in(const JsonValue& value) {
  const auto number = number_in(value);
  if (!number || *number < 0 || *number > 0x1p53 || *number != std::floor(*number)) return std::nullopt;
  return static_cast<std::size_t>(*number);
}

}  // namespace

Fields::Fields(const JsonValue& object, std::string_view name) : object_(object) {
  if (object.is_given() && !object.is_object()) status_ = Error{fmt::format("{} must be an object", name)};
}

std::nullopt_t Fields::refuse(const JsonValue& value, std::string_view wanted) {
  if (!status_ || !value.is_given()) return std::nullopt;
  std::string seen{value.type == JsonValue::Type::word ? value.text : ""};
  if (seen.empty()) append_compact(seen, value);
  status_ = Error{fmt::format("{} must be {}, not {}", value.key, wanted, shortened(seen, 40))};
  return std::nullopt;
}

std::optional<double> Fields::number(std::string_view key, double least, double most) {
  const auto value = number_in(object_[key]);
  if (value && *value >= least && *value <= most) return value;
  return refuse(object_[key], fmt::format("a number from {:g} to {:g}", least, most));
}

std::optional<std::size_t> Fields::count(std::string_view key, std::size_t least, std::size_t most) {
  const auto value = count_in(object_[key]);
  if (value && *value >= least && *value <= most) return value;
  return refuse(object_[key], fmt::format("a whole number from {} to {}", least, most));
}

std::optional<std::vector<std::size_t>> Fields::counts(std::string_view key) {
  const JsonValue& array = object_[key];
  constexpr std::string_view kWanted = "an array of whole numbers";
  if (array.type != JsonValue::Type::array) return refuse(array, kWanted);
  std::vector<std::size_t> values;
  for (const JsonValue& item : array) {
    const auto value = count_in(item);
    if (!value) return refuse(array, kWanted);
    values.push_back(*value);
  }
  return values;
}

std::optional<bool> Fields::truth(std::string_view key) {
  const JsonValue& value = object_[key];
  if (value.type == JsonValue::Type::word && (value.text == "true" || value.text == "1")) return true;
  if (value.type == JsonValue::Type::word && (value.text == "false" || value.text == "0")) return false;
  return refuse(value, "true or false");
}

std::optional<std::string_view> Fields::text(std::string_view key) {
  const JsonValue& value = object_[key];
  if (value.type == JsonValue::Type::string) return value.text;
  return refuse(value, "a string");
}

std::optional<std::size_t> Fields::index_among(std::string_view key, std::span<const char* const> names) {
  const JsonValue& value = object_[key];
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (value.text == names[index]) return index;
  }
  return refuse(value, fmt::format("one of {}", fmt::join(names, ", ")));
}

}  // namespace warpglass::service
