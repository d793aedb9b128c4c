#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "formats/json/value.hpp"

namespace warpglass::formats {

// A row of a small table, or an object of JSON. Blank and null fields are left out.
struct NamedNumbers {
  struct Field {
    std::string written;
    std::optional<long double> value;  // wide enough for nanoseconds since 1970
  };

  std::string place;  // for messages: "line 3"
  // Names are in lower case, with underscores between their words: "East (m)" is "east_m".
  std::map<std::string, Field, std::less<>> fields;
};

// Of an array of objects. `item` names one of them.
Result<std::vector<NamedNumbers>> named_numbers_of(const JsonValue& array, std::string_view item);

// Of a table whose header has a column that starts with `key`, or of a JSON array, alone or under `item` and an s.
Result<std::vector<NamedNumbers>> read_named_numbers(const std::string& path, std::string_view item,
                                                     std::string_view key);

}  // namespace warpglass::formats
