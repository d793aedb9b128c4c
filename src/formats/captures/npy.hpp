#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

namespace warpglass::formats {

// The bytes of a NumPy .npy file. The values are in C order, and the shape multiplies to their count.
std::string npy_file(std::span<const float> values, const std::vector<std::size_t>& shape);
std::string npy_file(std::span<const double> values, const std::vector<std::size_t>& shape);
std::string npy_file(std::span<const std::complex<float>> values, const std::vector<std::size_t>& shape);
std::string npy_file(std::span<const std::complex<double>> values, const std::vector<std::size_t>& shape);

}  // namespace warpglass::formats
