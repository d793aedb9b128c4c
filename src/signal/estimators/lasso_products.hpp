#pragma once

#include <memory>

#include "gpu/placement.hpp"
#include "signal/estimators/matrix_view.hpp"

namespace warpglass::dsp {

// All the work of LASSO that touches the matrix. Vectors are complex, as pairs of parts, when the matrix is.
class LassoProducts {
 public:
  virtual ~LassoProducts() = default;

  // r = y - Ax, and the correlation Aᴴr.
  virtual Status correlate(std::span<const double> x, std::span<const double> y, std::span<double> residual,
                           std::span<double> correlation) = 0;
};

// The matrix must outlive them.
std::unique_ptr<LassoProducts> cpu_lasso_products(const MatrixView& a, std::size_t threads);
Result<std::unique_ptr<LassoProducts>> cuda_lasso_products(const MatrixView& a, const gpu::Device& device);

}  // namespace warpglass::dsp
