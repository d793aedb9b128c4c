#pragma once

#include <span>
#include <variant>

#include "base/function_ref.hpp"
#include "model/reader.hpp"

namespace warpglass::formats {

// Nothing where a value is absent.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string_view>;

struct PlainColumn {
  std::string_view name;
  std::string_view sql_type;
};

// How a row refers to a row of another table: by its id, or by what a person would call it.
enum class References : std::uint8_t { ids, names };

// The timeline's first, then the catalog's.
std::vector<std::string> plain_table_names();
std::vector<PlainColumn> plain_columns(std::string_view table, References references);
// Stops when the visitor returns false. A sample gives one row for each of its values.
Status for_each_plain_row(const Reader& reader, std::string_view table, References references,
                          FunctionRef<bool(std::span<const Cell>)> visit);

}  // namespace warpglass::formats
