#pragma once

// Complex FastICA, for circular and non-circular sources. docs/estimators.md has the method.

#include <complex>
#include <optional>
#include <vector>

#include "signal/estimators/matrix_view.hpp"
#include "signal/execution.hpp"
#include "signal/matrix.hpp"

namespace warpglass::dsp {

inline constexpr std::size_t kMostIcaChannels = 64;
inline constexpr std::size_t kMostIcaRounds = 10'000;

struct IcaOptions {
  std::optional<std::size_t> sources;  // as many as there are channels unless given
  double tolerance = 1e-8;
  std::size_t max_rounds = 200;
};

// Matrices are row-major. Real mixtures give real results.
struct Separation {
  Matrix sources;  // a row for each, of mean 0 and power 1; complex samples take two columns
  bool is_complex = false;
  std::vector<std::complex<double>> unmixing;  // sources × channels, for mixtures less their means
  std::vector<std::complex<double>> mixing;    // channels × sources
  std::vector<std::complex<double>> means;
  std::size_t rounds = 0;
  bool converged = false;
  Ran ran;
};

// The mixtures have a row for each channel.
Result<Separation> fast_ica(const MatrixView& mixtures, const IcaOptions& options, const Execution& execution = {});

}  // namespace warpglass::dsp
