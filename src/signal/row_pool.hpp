#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/result.hpp"
#include "signal/matrix.hpp"

namespace warpglass::dsp {

// How inputs, which are segments or times, are reduced to rows.
struct Pooling {
  std::uint64_t inputs = 0;
  std::uint64_t per_row = 1;
  Reduction reduction = Reduction::mean;

  // Fails when the rows would pass kMostCells.
  static Result<Pooling> within(std::optional<std::size_t> max_rows, std::uint64_t inputs, std::size_t columns,
                                Reduction reduction);

  std::size_t rows() const { return (inputs + per_row - 1) / per_row; }
  // The end of the row that holds this input.
  std::uint64_t row_end(std::uint64_t input) const { return std::min(inputs, (input / per_row + 1) * per_row); }
  // The times of the rows, from those of the inputs.
  Axis axis(double first_input, double input_step) const;
};

// Joins the parts of rows that threads and devices finish, in any order.
class RowPool {
 public:
  RowPool(const Pooling& pooling, std::size_t columns) : pooling_(pooling), matrix_(pooling.rows(), columns) {}

  // `part` is the mean or the maximum of `inputs` inputs from `first` on, all of one row. Thread-safe.
  void add(std::uint64_t first, std::uint64_t inputs, std::span<const float> part);
  // Whole rows may also be written here directly.
  Matrix& matrix() { return matrix_; }

 private:
  struct OpenRow {
    std::vector<double> cells;
    std::uint64_t inputs = 0;
  };

  Pooling pooling_;
  Matrix matrix_;
  std::mutex mutex_;
  std::map<std::size_t, OpenRow> open_;
};

}  // namespace warpglass::dsp
