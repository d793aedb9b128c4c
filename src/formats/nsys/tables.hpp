#pragma once

#include <span>
#include <vector>

#include "base/sqlite.hpp"

namespace warpglass::formats {

// One row, by the names of the columns that were asked for.
class NsysRow {
 public:
  NsysRow(const Statement& statement, std::span<const std::string_view> columns)
      : statement_(statement), columns_(columns) {}

  bool has(std::string_view column) const { return !statement_.is_null(position_of(column)); }
  // 0 or empty when absent.
  std::int64_t operator[](std::string_view column) const { return statement_.integer(position_of(column)); }
  std::string_view text(std::string_view column) const { return statement_.bytes(position_of(column)); }

 private:
  int position_of(std::string_view column) const;

  const Statement& statement_;
  std::span<const std::string_view> columns_;
};

// An export has only the tables that got rows, and its columns vary by version. What is missing reads as absent.
class NsysTables {
 public:
  explicit NsysTables(Database& database) : database_(database) {}

  bool has(std::string_view table) { return !columns_of(table).empty(); }
  // A column given as "*nameId" holds an id of `StringIds`, and reads as that string.
  void for_each(std::string_view table, const std::vector<std::string_view>& columns,
                FunctionRef<void(const NsysRow&)> visit);
  // Why the first table that could not be read to its end could not.
  const Status& status() const { return status_; }

 private:
  std::vector<std::string> columns_of(std::string_view table);
  void note(const Status& status);

  Database& database_;
  Status status_;
};

}  // namespace warpglass::formats
