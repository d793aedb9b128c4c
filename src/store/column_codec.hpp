#pragma once

// Named columns as bytes. docs/recording.md describes the layout.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace warpglass {

using Integers = std::vector<std::int64_t>;
using Texts = std::vector<std::string>;

// Integers that are all zero, and texts that are all empty, are left out, since that is how a missing column reads.
class ColumnWriter {
 public:
  void add(std::string_view name, const Integers& values);
  void add(std::string_view name, const std::vector<double>& values);
  void add(std::string_view name, const Texts& values);
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Columns that nobody asks for are never decoded, which is how a reader skips those of a later version.
class ColumnReader {
 public:
  // The bytes must outlive the reader.
  static Result<ColumnReader> open(std::string_view bytes, std::size_t rows);

  std::vector<std::string_view> names() const;
  // Each leaves the values empty when the column is missing.
  Status read(std::string_view name, Integers& values) const;
  Status read(std::string_view name, std::vector<double>& values) const;
  Status read(std::string_view name, Texts& values) const;

 private:
  std::map<std::string_view, std::string_view> columns_;
  std::size_t rows_ = 0;
};

// Whether each has its checksum.
bool are_columns_intact(std::string_view bytes);

Error damaged_chunk(std::string_view what);

}  // namespace warpglass
