#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "gpu/placement.hpp"
#include "signal/estimators/matrix_view.hpp"
#include "signal/matrix.hpp"

namespace warpglass::dsp {

// All the work of FastICA that touches the samples, in the order of its use. Weights have a row for each output and a
// column for each input, in pairs of parts.
class IcaPasses {
 public:
  virtual ~IcaPasses() = default;

  virtual Result<std::vector<std::complex<double>>> channel_sums() = 0;
  // Subtracts the means. Gives the sums of products of every two parts, where channel c has parts 2c and 2c + 1; only
  // the lower triangle is set.
  virtual Result<std::vector<double>> centred_products(std::span<const std::complex<float>> means) = 0;
  // Replaces the channels by as many mixtures of them as there are rows of weights.
  virtual Status whiten(std::span<const float> weights) = 0;
  // Those of kernels::add_contrast_sums, for each row of weights.
  virtual Result<std::vector<double>> contrast_sums(std::span<const float> weights) = 0;
  // Real when the mixtures were.
  virtual Result<Matrix> unmix(std::span<const float> weights) = 0;
};

// The mixtures must outlive them.
std::unique_ptr<IcaPasses> cpu_ica_passes(const MatrixView& mixtures, std::size_t threads);
Result<std::unique_ptr<IcaPasses>> cuda_ica_passes(const MatrixView& mixtures, const gpu::Device& device);

}  // namespace warpglass::dsp
