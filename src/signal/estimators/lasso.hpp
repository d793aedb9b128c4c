#pragma once

// Minimises ½‖Ax - y‖² + λ Σ|x_i| by FISTA. docs/estimators.md has the method.

#include <optional>
#include <vector>

#include "signal/estimators/matrix_view.hpp"
#include "signal/execution.hpp"

namespace warpglass::dsp {

inline constexpr std::size_t kMostLassoIterations = 1'000'000;

struct LassoOptions {
  std::optional<double> lambda;
  double lambda_ratio = 0.1;  // without a lambda: its share of ‖Aᴴy‖∞, from which on the solution is 0
  double tolerance = 1e-6;    // of the duality gap, as a share of ½‖y‖²
  std::size_t max_iterations = 10'000;
  bool restart = true;  // drops the momentum whenever it points uphill
};

struct LassoSolution {
  std::vector<double> x;  // pairs of parts when A or y is complex
  bool is_complex = false;
  std::size_t nonzeros = 0;
  double lambda = 0;
  double lambda_max = 0;
  double objective = 0;
  double gap = 0;  // the objective is at most this far above its minimum
  double lipschitz = 0;
  std::size_t iterations = 0;
  bool converged = false;
  Ran ran;
};

Result<LassoSolution> lasso(const MatrixView& a, const MatrixView& y, const LassoOptions& options,
                            const Execution& execution = {});

}  // namespace warpglass::dsp
