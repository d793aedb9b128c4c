#pragma once

#include <span>
#include <vector>

#include "base/enum_names.hpp"
#include "server/signal/request.hpp"

namespace warpglass::service {

// Typed members of a JSON object. One that is absent or null is empty. So is one that is wrong, and `status` then names
// the first of those.
class Fields {
 public:
  Fields(const JsonValue& object, std::string_view name);

  std::optional<double> number(std::string_view key, double least, double most);
  std::optional<std::size_t> count(std::string_view key, std::size_t least, std::size_t most);
  std::optional<std::vector<std::size_t>> counts(std::string_view key);
  std::optional<bool> truth(std::string_view key);
  std::optional<std::string_view> text(std::string_view key);

  template <NamedEnum Enum>
  std::optional<Enum> choice(std::string_view key) {
    const auto index = index_among(key, enum_names(Enum{}));
    return index ? std::optional{static_cast<Enum>(*index)} : std::nullopt;
  }

  const Status& status() const { return status_; }

 private:
  std::optional<std::size_t> index_among(std::string_view key, std::span<const char* const> names);
  std::nullopt_t refuse(const JsonValue& value, std::string_view wanted);

  const JsonValue& object_;
  Status status_;
};

}  // namespace warpglass::service
