#pragma once

#include <span>
#include <string_view>

#include "base/result.hpp"

namespace warpglass::dsp {

// Row-major. A complex number is two floats, the real part first. A vector is one row or one column.
struct MatrixView {
  std::span<const float> floats;
  std::size_t rows = 0;
  std::size_t columns = 0;
  bool is_complex = false;

  std::size_t parts() const { return is_complex ? 2 : 1; }
  std::size_t floats_per_row() const { return columns * parts(); }
  const float* row(std::size_t index) const { return floats.data() + index * floats_per_row(); }
};

// Fails when it is empty, or holds NaN or infinity.
Status check_numbers(const MatrixView& matrix, std::string_view name);

}  // namespace warpglass::dsp
