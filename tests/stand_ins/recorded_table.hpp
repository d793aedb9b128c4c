#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpglass::stand_in {

// The bytes of a file in tests/fixtures/h100.
std::string recorded_file(const std::string& name);

// One of those files that holds a header and rows of numbers.
class RecordedTable {
 public:
  explicit RecordedTable(const std::string& name);

  std::size_t row_count() const { return rows_.size(); }
  std::optional<std::size_t> column_named(std::string_view name) const;
  // Past the last row, it starts again.
  double at(std::size_t row, std::string_view column) const {
    return rows_[row % rows_.size()][column_named(column).value()];
  }

 private:
  std::vector<std::string> columns_;
  std::vector<std::vector<double>> rows_;
};

}  // namespace warpglass::stand_in
