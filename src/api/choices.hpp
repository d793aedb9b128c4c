#pragma once

#include "base/parse_named.hpp"

namespace warpglass::api {

// Reads the options that name an enumerator, and keeps the first error.
class Choices {
 public:
  template <NamedEnum Enum>
  Enum of(std::string_view option, const char* text, Enum usual) {
    if (text == nullptr) return usual;
    const auto chosen = parse_named<Enum>(text);
    if (!chosen && status_) status_ = chosen.error().while_doing(option);
    return chosen ? *chosen : usual;
  }

  const Status& status() const { return status_; }

 private:
  Status status_;
};

}  // namespace warpglass::api
