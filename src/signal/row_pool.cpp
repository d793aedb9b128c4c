#include "signal/row_pool.hpp"

#include <fmt/format.h>

#include <limits>

#include "base/numbers.hpp"

namespace warpglass::dsp {

Result<Pooling> Pooling::within(std::optional<std::size_t> max_rows, std::uint64_t inputs, std::size_t columns,
                                Reduction reduction) {
  if (max_rows == 0U) return Error{"the number of rows must be at least 1"};
  const std::uint64_t most_rows = std::min<std::uint64_t>(max_rows.value_or(inputs), inputs);
  const Pooling pooling{.inputs = inputs, .per_row = divided_up(inputs, most_rows), .reduction = reduction};
  if (pooling.rows() > kMostCells / columns) {
    return Error{
        fmt::format("{} rows of {} frequencies are over the limit of {} cells", pooling.rows(), columns, kMostCells),
        fmt::format("ask for at most {} rows, or take fewer samples", kMostCells / columns)};
  }
  return pooling;
}

Axis Pooling::axis(double first_input, double input_step) const {
  const auto span = static_cast<double>(per_row);
  return {.first = first_input + input_step * (span - 1) / 2, .step = input_step * span, .count = rows()};
}

void RowPool::add(std::uint64_t first, std::uint64_t inputs, std::span<const float> part) {
  const std::size_t index = first / pooling_.per_row;
  const std::uint64_t whole = pooling_.row_end(first) - index * pooling_.per_row;
  const std::span<float> row = matrix_.row(index);
  if (inputs == whole) {
    std::copy_n(part.begin(), row.size(), row.begin());
    return;
  }

  const std::lock_guard lock{mutex_};
  OpenRow& open = open_[index];
  if (pooling_.reduction == Reduction::mean) {
    open.cells.resize(row.size());
    const double weight = static_cast<double>(inputs) / static_cast<double>(whole);
    for (std::size_t column = 0; column < row.size(); ++column) open.cells[column] += weight * part[column];
  } else {
    open.cells.resize(row.size(), std::numeric_limits<double>::lowest());
    for (std::size_t column = 0; column < row.size(); ++column) {
      open.cells[column] = std::max<double>(open.cells[column], part[column]);
    }
  }
  open.inputs += inputs;
  if (open.inputs < whole) return;
  std::transform(open.cells.begin(), open.cells.end(), row.begin(),
                 [](double cell) { return static_cast<float>(cell); });
  open_.erase(index);
}

}  // namespace warpglass::dsp
