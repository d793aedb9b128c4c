#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/result.hpp"
#include "signal/samples.hpp"

namespace warpglass::scan {

enum class Modulation : std::uint8_t { ask, fsk, bpsk, qpsk, psk8, qam16, qam64, ofdm, am, fm, cw, unknown };
constexpr auto enum_names(Modulation) {
  return std::array{"ask", "fsk", "bpsk", "qpsk", "8psk", "qam16", "qam64", "ofdm", "am", "fm", "cw", "unknown"};
}

// Samples `first` to `first + count` of something that can be read at any place, from several threads at once.
struct Input {
  std::int64_t first = 0;
  std::int64_t count = 0;
  bool is_real = false;
  std::function<Status(std::int64_t first, std::span<std::complex<float>> into)> read;
  std::vector<std::int64_t> breaks;  // samples at which the receiver was retuned or lost data; no burst spans one
};

// What the samples refer to must outlive the input.
Input input_of(const dsp::Samples& samples);

// Frequencies and rates are per sample, and relative to the receiver's tuning.
struct Burst {
  std::int64_t start = 0;
  std::int64_t count = 0;
  double center = 0;
  double bandwidth = 0;  // holds 99 % of the power above the noise
  double snr_db = 0;     // within the bandwidth
  std::optional<double> symbol_rate;
  Modulation modulation = Modulation::unknown;
  double confidence = 0;    // from 0 to 1; 0 for `unknown`
  std::string model_label;  // the class as a user's model names it
};

class Model;

struct Options {
  const Model* model = nullptr;  // classifies in place of the built-in tests
  std::size_t most_bursts = 10'000;
  std::size_t threads = 0;  // 0 is one for each core, up to what the bound on memory allows
  // Gets the share that is done, on the calling thread. Returning false ends the scan with an error.
  std::function<bool(double)> progress;
};

struct Scan {
  std::vector<Burst> bursts;  // in order of start
  bool is_complete = true;    // false when `most_bursts` ended it early
};

Result<Scan> scan(const Input& input, const Options& options = {});

// One point for each symbol of a burst, with timing and carrier recovered and a mean power of 1. A burst that is not
// PSK or QAM gives its samples, moved to 0 Hz and filtered.
Result<std::vector<std::complex<float>>> constellation(const Input& input, const Burst& burst, std::size_t most_points);

}  // namespace warpglass::scan
