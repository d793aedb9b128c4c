#pragma once

// The constants of an FFT, for every device.

#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

#include "signal/samples.hpp"

namespace warpglass::dsp {

// exp(-2 pi j * power / order)
inline Complex root_of_unity(std::uint64_t power, std::uint64_t order) {
  const double turns = static_cast<double>(power % order) / static_cast<double>(order);
  return Complex{std::polar(1.0, -2 * std::numbers::pi * turns)};
}

// Bluestein's DFT of any size: X = chirp * IFFT(FFT(chirp * x) * filter), where the two FFTs are longer and unscaled.
struct ChirpTables {
  std::vector<Complex> chirp;
  std::vector<Complex> filter;
};

// `longer` is a size that the CPU transforms without a chirp, of at least 2 * size - 1.
ChirpTables chirp_tables(std::size_t size, std::size_t longer);

}  // namespace warpglass::dsp
