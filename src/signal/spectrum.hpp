#pragma once

// Welch's power spectral density and the spectrogram. docs/transforms.md has the definitions.

#include <optional>
#include <vector>

#include "signal/execution.hpp"
#include "signal/matrix.hpp"
#include "signal/samples.hpp"
#include "signal/window.hpp"

namespace warpglass::dsp {

inline constexpr std::size_t kLargestSpectrum = std::size_t{1} << 20;

enum class Detrend : std::uint8_t { none, constant };
constexpr auto enum_names(Detrend) { return std::array{"none", "constant"}; }

// Power for each hertz, or the power of a tone.
enum class Scaling : std::uint8_t { density, spectrum };
constexpr auto enum_names(Scaling) { return std::array{"density", "spectrum"}; }

enum class Average : std::uint8_t { mean, median };
constexpr auto enum_names(Average) { return std::array{"mean", "median"}; }

struct SegmentOptions {
  double sample_rate_hz = 1;
  std::size_t length = 1024;
  std::optional<std::size_t> overlap;   // in samples; half the length unless given
  std::optional<std::size_t> fft_size;  // the length unless given, and never less
  Window window = Window::hann;
  Symmetry symmetry = Symmetry::periodic;
  Detrend detrend = Detrend::none;
  Scaling scaling = Scaling::density;
  bool one_sided = false;  // for real samples only
};

struct WelchOptions {
  SegmentOptions segments;
  Average average = Average::mean;  // the median holds every segment's spectrum, so kMostCells limits it
};

struct Spectrum {
  std::vector<float> power;  // linear
  Axis frequency_hz;         // ascending, with 0 at fft_size / 2 unless one-sided
  std::uint64_t segments = 0;
  Ran ran;
};

Result<Spectrum> welch(const Samples& samples, const WelchOptions& options, const Execution& execution = {});

struct SpectrogramOptions {
  SegmentOptions segments;
  std::optional<std::size_t> max_rows;  // neighbouring segments are reduced to one row to stay within it
  Reduction reduction = Reduction::mean;
  // For samples on a GPU, the result may be left there. Its Matrix says whether it was.
  bool may_stay_on_gpu = false;
};

struct Spectrogram {
  Matrix power;  // linear; a row for each time
  Axis time_s;   // of the middle of a row's segments; the last row may have fewer than the others
  Axis frequency_hz;
  std::uint64_t segments = 0;
  std::uint64_t segments_per_row = 1;
  Ran ran;
};

Result<Spectrogram> spectrogram(const Samples& samples, const SpectrogramOptions& options,
                                const Execution& execution = {});

}  // namespace warpglass::dsp
