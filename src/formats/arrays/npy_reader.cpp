#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "formats/arrays/readers.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostNpyHeaderBytes = 1 << 16;
// A header may promise far more than follows it.
constexpr std::size_t kMostFloatsOnTrust = 1 << 24;

template <class Stored>
void append_npy_numbers(std::string_view bytes, bool is_swapped, std::vector<float>& floats) {
  const std::size_t start = floats.size();
  floats.resize(start + bytes.size() / sizeof(Stored));
  const char* next = bytes.data();
  for (std::size_t at = start; at < floats.size(); ++at, next += sizeof(Stored)) {
    std::array<char, sizeof(Stored)> stored{};
    std::memcpy(stored.data(), next, sizeof(Stored));
    if (is_swapped) std::reverse(stored.begin(), stored.end());
    floats[at] = static_cast<float>(std::bit_cast<Stored>(stored));
  }
}

struct NpyType {
  std::string_view code;
  std::size_t part_bytes;
  void (*append)(std::string_view, bool, std::vector<float>&);
};

template <class Stored>
constexpr NpyType npy_type(std::string_view code) {
  return {code, sizeof(Stored), append_npy_numbers<Stored>};
}

constexpr std::array kNpyTypes{
    npy_type<float>("f4"),         npy_type<double>("f8"),        npy_type<float>("c8"),
    npy_type<double>("c16"),       npy_type<std::int8_t>("i1"),   npy_type<std::int16_t>("i2"),
    npy_type<std::int32_t>("i4"),  npy_type<std::int64_t>("i8"),  npy_type<std::uint8_t>("u1"),
    npy_type<std::uint16_t>("u2"), npy_type<std::uint32_t>("u4"), npy_type<std::uint64_t>("u8"),
    npy_type<std::uint8_t>("b1")};

// The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
Result<std::string> take_npy_header(Input& input) {
  const Error damaged{"its .npy header is cut short or damaged"};
  if (!input.ensure(kNpyMagic.size() + 6)) return damaged;
  const std::size_t length_bytes = input.window()[kNpyMagic.size()] == 1 ? 2 : 4;
  std::size_t length = 0;
  for (std::size_t at = 0; at < length_bytes; ++at)
    length |= std::size_t{static_cast<unsigned char>(input.window()[kNpyMagic.size() + 2 + at])} << 8 * at;
  input.consume(kNpyMagic.size() + 2 + length_bytes);
  if (length > kMostNpyHeaderBytes || !input.ensure(length)) return damaged;
  std::string header{input.window().substr(0, length)};
  input.consume(length);
  std::erase(header, ' ');
  std::replace(header.begin(), header.end(), '"', '\'');
  return header;
}

std::string_view between(std::string_view text, std::string_view opening, char closing) {
  const std::size_t start = text.find(opening);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + opening.size());
  return text.substr(0, text.find(closing));
}

Result<NumberArray> shaped_like(std::string_view shape) {
  std::vector<std::size_t> sizes;
  for (const std::string_view text : split(shape, ',')) {
    if (text.empty()) continue;
    const auto size = parse_integer(text);
    if (!size || *size < 0) return Error{fmt::format("its shape ({}) is damaged", shape)};
    if (static_cast<std::size_t>(*size) > kMostArrayFloats) return array_too_large();
    sizes.push_back(*size);
  }
  if (sizes.empty() || sizes.size() > 2)
    return Error{fmt::format("it has {} dimensions, and must have one or two", sizes.size())};
  return NumberArray{.rows = sizes.size() == 2 ? sizes.front() : 1, .columns = sizes.back()};
}

}  // namespace

Result<NumberArray> read_npy_array(Input& input) {
  const auto header = take_npy_header(input);
  if (!header) return header.error();
  const std::string_view description = between(*header, "'descr':'", '\'');
  const auto* type = std::find_if(kNpyTypes.begin(), kNpyTypes.end(), [&](const NpyType& each) {
    return !description.empty() && description.substr(1) == each.code;
  });
  if (type == kNpyTypes.end())
    return Error{fmt::format("its type '{}' is not a number that we read", description),
                 "save it with .astype('complex64')"};
  auto array = shaped_like(between(*header, "'shape':(", ')'));
  if (!array) return array;
  array->is_complex = type->code.starts_with('c');
  const std::size_t count = array->rows * array->columns * (array->is_complex ? 2 : 1);
  if (count > kMostArrayFloats) return array_too_large();

  array->floats.reserve(std::min(count, kMostFloatsOnTrust));
  const bool is_swapped = description.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  while (array->floats.size() < count) {
    if (!input.ensure(type->part_bytes))
      return Error{fmt::format("it is cut short, after {} of its {} numbers", array->floats.size(), count)};
    const std::size_t bytes =
        std::min(input.window().size() / type->part_bytes, count - array->floats.size()) * type->part_bytes;
    type->append(input.window().substr(0, bytes), is_swapped, array->floats);
    input.consume(bytes);
  }
  if (!contains(*header, "'fortran_order':True")) return array;
  std::swap(array->rows, array->columns);
  return array->transposed();
}

}  // namespace warpglass::formats
