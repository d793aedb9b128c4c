#pragma once

#include "signal/estimators/lasso.hpp"
#include "signal/estimators/lasso_products.hpp"

namespace warpglass::dsp {

// `y` has the parts of the matrix `a`, whose numbers only `products` reads.
Result<LassoSolution> run_fista(LassoProducts& products, const MatrixView& a, std::span<const double> y,
                                const LassoOptions& options, const Execution& execution);

}  // namespace warpglass::dsp
