#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/enum_names.hpp"

namespace warpglass::dsp {

// Kaiser's has a beta of 14.
enum class Window : std::uint8_t { hann, hamming, blackman, kaiser, bartlett, rectangular };
constexpr auto enum_names(Window) {
  return std::array{"hann", "hamming", "blackman", "kaiser", "bartlett", "rectangular"};
}

// SciPy's spectral estimates use periodic windows, and NumPy's are symmetric.
enum class Symmetry : std::uint8_t { periodic, symmetric };

std::vector<double> window_values(Window window, std::size_t length, Symmetry symmetry);

// Kaiser's window, from -1 to 1.
double kaiser(double distance, double beta);

}  // namespace warpglass::dsp
