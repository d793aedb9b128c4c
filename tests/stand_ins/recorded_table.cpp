#include "stand_ins/recorded_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass::stand_in {

std::string recorded_file(const std::string& name) { return *read_file(STAND_IN_RECORDINGS "/" + name); }

RecordedTable::RecordedTable(const std::string& name) {
  const std::string text = recorded_file(name);
  const auto lines = split(trimmed(text), '\n');
  for (const std::string_view column : split(lines.front(), ',')) columns_.emplace_back(column);
  for (std::size_t line = 1; line < lines.size(); ++line) {
    std::vector<double>& row = rows_.emplace_back();
    for (const std::string_view cell : split(lines[line], ',')) row.push_back(parse_double(cell).value_or(NAN));
  }
}

std::optional<std::size_t> RecordedTable::column_named(std::string_view name) const {
  const auto found = std::find(columns_.begin(), columns_.end(), name);
  if (found == columns_.end()) return std::nullopt;
  return found - columns_.begin();
}

}  // namespace warpglass::stand_in
