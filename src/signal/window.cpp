#include "signal/window.hpp"

#include <cmath>
#include <numbers>

namespace warpglass::dsp {
namespace {

// `place` runs from 0 to 1 over the window.
double window_at(Window window, double place) {
  constexpr double kKaiserBeta = 14;
  const double cosine = std::cos(2 * std::numbers::pi * place);
  switch (window) {
    case Window::hann:
      return 0.5 - 0.5 * cosine;
    case Window::hamming:
      return 0.54 - 0.46 * cosine;
    case Window::blackman:
      return 0.42 - 0.5 * cosine + 0.08 * (2 * cosine * cosine - 1);
    case Window::kaiser:
      return kaiser(2 * place - 1, kKaiserBeta);
    case Window::bartlett:
      return 1 - std::abs(2 * place - 1);
    case Window::rectangular:
      break;
  }
  return 1;
}

// Several times as fast as std::cyl_bessel_i.
double bessel_i0(double x) {
  double sum = 1;
  double term = 1;
  for (int order = 1; term > 1e-17 * sum; ++order) {
    term *= x * x / (4.0 * order * order);
    sum += term;
  }
  return sum;
}

}  // namespace

double kaiser(double distance, double beta) {
  return bessel_i0(beta * std::sqrt(1 - distance * distance)) / bessel_i0(beta);
}

std::vector<double> window_values(Window window, std::size_t length, Symmetry symmetry) {
  std::vector<double> values(length, 1.0);
  if (length < 2) return values;
  const std::size_t period = symmetry == Symmetry::periodic ? length : length - 1;
  for (std::size_t index = 0; index < length; ++index) {
    const bool mirrors = index > period / 2;
    values[index] =
        mirrors ? values[period - index] : window_at(window, static_cast<double>(index) / static_cast<double>(period));
  }
  return values;
}

}  // namespace warpglass::dsp
