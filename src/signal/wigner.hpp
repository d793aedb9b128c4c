#pragma once

// The Wigner-Ville and Choi-Williams distributions, free of aliasing. docs/transforms.md has the definitions.

#include <optional>

#include "signal/execution.hpp"
#include "signal/matrix.hpp"
#include "signal/samples.hpp"
#include "signal/window.hpp"

namespace warpglass::dsp {

inline constexpr std::size_t kLargestWignerFft = 8192;
inline constexpr std::size_t kWidestSmoothing = 512;

enum class Distribution : std::uint8_t { pseudo_wigner_ville, smoothed_wigner_ville, choi_williams };
constexpr auto enum_names(Distribution) {
  return std::array{"pseudo-wigner-ville", "smoothed-wigner-ville", "choi-williams"};
}

struct WignerOptions {
  Distribution distribution = Distribution::pseudo_wigner_ville;
  double sample_rate_hz = 1;
  std::size_t fft_size = 256;  // odd or even, from 4

  Window lag_window = Window::hamming;  // of 2 * max_lag + 1 points
  std::optional<std::size_t> max_lag;   // (fft_size - 1) / 2 unless given, and never more

  // How many samples to either side are smoothed: unless given, 16 for Wigner-Ville and 64 for Choi-Williams.
  std::optional<std::size_t> smoothing;
  Window time_window = Window::hamming;  // smoothed Wigner-Ville's
  double sigma = 1;                      // Choi-Williams's; less smooths more

  // The times are first_time + i * time_step, in samples, and must lie within the record.
  std::uint64_t first_time = 0;
  std::uint64_t time_step = 1;
  std::optional<std::uint64_t> times;  // to the record's end unless given

  std::optional<std::size_t> max_rows;  // neighbouring times are reduced to one row to stay within it
  Reduction reduction = Reduction::mean;
  // For samples on a GPU, the result may be left there. Its Matrix says whether it was.
  bool may_stay_on_gpu = false;
};

struct TimeFrequency {
  Matrix density;     // signed; a row for each time
  Axis time_s;        // of the middle of a row's times; the last row may have fewer than the others
  Axis frequency_hz;  // ascending, with 0 at fft_size / 2
  std::uint64_t times_per_row = 1;
  Ran ran;
};

// Real samples are made analytic first.
Result<TimeFrequency> wigner(const Samples& samples, const WignerOptions& options, const Execution& execution = {});

}  // namespace warpglass::dsp
