#include "signal/estimators/matrix_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "signal/estimators/kernels.hpp"

namespace warpglass::dsp {

Status check_numbers(const MatrixView& matrix, std::string_view name) {
  if (matrix.floats.empty()) return Error{fmt::format("{} is empty", name)};
  if (kernels::are_finite(matrix.floats)) return {};
  const auto bad =
      std::find_if_not(matrix.floats.begin(), matrix.floats.end(), [](float x) { return std::isfinite(x); });
  const std::size_t index = static_cast<std::size_t>(bad - matrix.floats.begin()) / matrix.parts();
  return Error{fmt::format("{} holds {} at row {}, column {}", name, std::isnan(*bad) ? "NaN" : "infinity",
                           index / matrix.columns, index % matrix.columns),
               "rows and columns count from 0, and numbers must fit a 32-bit float"};
}

}  // namespace warpglass::dsp
