#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

namespace warpglass::formats {

// 1 GiB of them.
inline constexpr std::size_t kMostArrayFloats = std::size_t{1} << 28;

// Row-major. A complex number is two floats, the real part first. A vector is one row or one column.
struct NumberArray {
  std::vector<float> floats;
  std::size_t rows = 0;
  std::size_t columns = 0;
  bool is_complex = false;

  void drop_imaginary_parts();
  NumberArray transposed() const;
};

// A NumPy .npy file of one or two dimensions, or rows of numbers as text, told apart by content. Either may be gzipped.
Result<NumberArray> read_number_array(const std::string& path);
// Whether its name says that it is such a file, and not a capture.
bool is_number_array_name(std::string_view path);

}  // namespace warpglass::formats
