#pragma once

// Rows of any table to columns and back, as `for_each_column` describes them.

#include <span>

#include "base/numbers.hpp"
#include "model/columns.hpp"
#include "store/column_codec.hpp"

namespace warpglass {

template <class Field>
auto to_cell(const Field& field) {
  if constexpr (std::is_same_v<Field, std::string> || std::is_same_v<Field, double>) {
    return field;
  } else if constexpr (std::is_same_v<Field, std::optional<std::int64_t>>) {
    // Zero must mean absent, as a missing column does, so values from zero up move one up.
    return !field ? 0 : wrapping_sum(*field, *field >= 0 ? 1 : 0);
  } else if constexpr (requires { field.time_since_epoch(); }) {
    return nanoseconds(field);
  } else if constexpr (requires { field.count(); }) {
    return field.count();
  } else {
    return static_cast<std::int64_t>(field);
  }
}

template <class Field, class Cell>
Field from_cell(Cell&& cell) {
  if constexpr (std::is_same_v<Field, std::optional<std::int64_t>>) {
    return cell == 0 ? Field{} : Field{cell > 0 ? cell - 1 : cell};
  } else if constexpr (requires { typename Field::period; }) {
    return Field{Duration{cell}};
  } else {
    return static_cast<Field>(std::forward<Cell>(cell));
  }
}

// Calls visit(name, field_of) for each column, where field_of(row) is that column's field in any row.
template <class Row, class Visit>
void for_each_field(Visit&& visit) {
  const Row example{};
  for_each_column(example, [&]<class Field>(const char* name, const Field& field) {
    const std::ptrdiff_t offset = reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&example);
    visit(
        name, [offset]<class AnyRow>(AnyRow & row) -> auto& {
          constexpr bool kIsConst = std::is_const_v<AnyRow>;
          using Byte = std::conditional_t<kIsConst, const char, char>;
          using Result = std::conditional_t<kIsConst, const Field, Field>;
          return *reinterpret_cast<Result*>(reinterpret_cast<Byte*>(&row) + offset);
        });
  });
}

template <class Row>
void write_rows(std::span<const Row> rows, ColumnWriter& writer) {
  for_each_field<Row>([&](const char* name, auto field_of) {
    std::vector<decltype(to_cell(field_of(rows.front())))> cells(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) cells[row] = to_cell(field_of(rows[row]));
    writer.add(name, cells);
  });
}

template <class Row>
Status read_rows(const ColumnReader& reader, std::vector<Row>& rows) {
  Status status;
  for_each_field<Row>([&](const char* name, auto field_of) {
    using Field = std::remove_reference_t<decltype(field_of(rows.front()))>;
    std::vector<decltype(to_cell(Field{}))> cells;
    if (status) status = reader.read(name, cells);
    if (!status) return;
    for (std::size_t row = 0; row < cells.size(); ++row) field_of(rows[row]) = from_cell<Field>(std::move(cells[row]));
  });
  return status;
}

}  // namespace warpglass
