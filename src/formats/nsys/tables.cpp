#include "formats/nsys/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace warpglass::formats {

int NsysRow::position_of(std::string_view column) const {
  return static_cast<int>(std::find(columns_.begin(), columns_.end(), column) - columns_.begin());
}

void NsysTables::note(const Status& status) {
  if (status_) status_ = status;
}

std::vector<std::string> NsysTables::columns_of(std::string_view table) {
  std::vector<std::string> names;
  auto select = database_.prepare(fmt::format("PRAGMA table_info({})", table));
  note(select ? select->run([&] { names.emplace_back(select->bytes(1)); }) : select.error());
  return names;
}

void NsysTables::for_each(std::string_view table, const std::vector<std::string_view>& columns,
                          FunctionRef<void(const NsysRow&)> visit) {
  const std::vector<std::string> present = columns_of(table);
  if (present.empty()) return;
  const bool has_strings = has("StringIds");

  std::vector<std::string> selected;
  std::string joins;
  for (const std::string_view column : columns) {
    const bool is_string = column.starts_with('*');
    const std::string_view name = column.substr(is_string ? 1 : 0);
    if (std::find(present.begin(), present.end(), name) == present.end() || (is_string && !has_strings)) {
      selected.emplace_back("NULL");
    } else if (is_string) {
      selected.push_back(fmt::format("of_{}.value", name));
      joins += fmt::format(" LEFT JOIN StringIds AS of_{0} ON of_{0}.id = source.{0}", name);
    } else {
      selected.push_back(fmt::format("source.\"{}\"", name));
    }
  }
  // The last is what a column that was not asked for reads as.
  auto select =
      database_.prepare(fmt::format("SELECT {}, NULL FROM {} AS source{}", joined(selected, ", "), table, joins));
  note(select ? select->run([&] { visit(NsysRow{*select, columns}); }) : select.error());
}

}  // namespace warpglass::formats
