#include "formats/arrays/number_array.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/arrays/readers.hpp"

namespace warpglass::formats {

void NumberArray::drop_imaginary_parts() {
  for (std::size_t at = 0; at < rows * columns; ++at) floats[at] = floats[2 * at];
  floats.resize(rows * columns);
  is_complex = false;
}

NumberArray NumberArray::transposed() const {
  constexpr std::size_t kRowsInCache = 16;
  const std::size_t parts = is_complex ? 2 : 1;
  NumberArray turned{std::vector<float>(floats.size()), columns, rows, is_complex};
  for (std::size_t first = 0; first < rows; first += kRowsInCache) {
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = first; row < std::min(first + kRowsInCache, rows); ++row) {
        for (std::size_t part = 0; part < parts; ++part)
          turned.floats[(column * rows + row) * parts + part] = floats[(row * columns + column) * parts + part];
      }
    }
  }
  return turned;
}

Error array_too_large() {
  return Error{"it holds more than the limit of " + format_count(kMostArrayFloats) + " numbers",
               "each part of a complex number counts"};
}

Result<NumberArray> read_number_array(const std::string& path) {
  auto input = Input::open(path);
  if (!input) return input.error();
  auto array = input->window().starts_with(kNpyMagic) ? read_npy_array(*input) : read_text_array(*input);
  if (!input->status()) return input->status().error().while_doing(path);
  if (!input->damage().empty()) return Error{std::string(input->damage())}.while_doing(path);
  if (!array) return array.error().while_doing(path);
  return array;
}

bool is_number_array_name(std::string_view path) {
  std::string name = lowercased(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  constexpr std::array kEndings{".npy", ".npz", ".csv", ".tsv", ".txt"};
  return std::any_of(kEndings.begin(), kEndings.end(), [&](const char* ending) { return name.ends_with(ending); });
}

}  // namespace warpglass::formats
