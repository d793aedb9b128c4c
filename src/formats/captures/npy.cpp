#include "formats/captures/npy.hpp"

#include <fmt/core.h>

#include "base/numbers.hpp"

namespace warpglass::formats {
namespace {

std::string npy_of(std::string_view type, std::span<const std::byte> values, const std::vector<std::size_t>& shape) {
  constexpr std::string_view kMagicAndVersion{"\x93NUMPY\1\0", 8};
  constexpr std::size_t kPreambleBytes = kMagicAndVersion.size() + 2;
  constexpr std::size_t kAlignment = 64;
  std::string sizes;
  for (const std::size_t size : shape) sizes += fmt::format("{},", size);
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, sizes);
  header.resize(rounded_up(kPreambleBytes + header.size() + 1, kAlignment) - kPreambleBytes, ' ');
  header.back() = '\n';

  std::string file{kMagicAndVersion};
  file += {static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  file += header;
  return file.append(reinterpret_cast<const char*>(values.data()), values.size());
}

}  // namespace

std::string npy_file(std::span<const float> values, const std::vector<std::size_t>& shape) {
  return npy_of("<f4", std::as_bytes(values), shape);
}
std::string npy_file(std::span<const double> values, const std::vector<std::size_t>& shape) {
  return npy_of("<f8", std::as_bytes(values), shape);
}
std::string npy_file(std::span<const std::complex<float>> values, const std::vector<std::size_t>& shape) {
  return npy_of("<c8", std::as_bytes(values), shape);
}
std::string npy_file(std::span<const std::complex<double>> values, const std::vector<std::size_t>& shape) {
  return npy_of("<c16", std::as_bytes(values), shape);
}

}  // namespace warpglass::formats
