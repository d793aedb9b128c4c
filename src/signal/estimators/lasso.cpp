#include "signal/estimators/lasso.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/parallel.hpp"
#include "signal/estimators/cuda_work.hpp"
#include "signal/estimators/fista.hpp"

namespace warpglass::dsp {
namespace {

Status check_lasso(const MatrixView& a, const MatrixView& y, const LassoOptions& options) {
  if (Status sound = check_numbers(a, "A"); !sound) return sound;
  if (Status sound = check_numbers(y, "y"); !sound) return sound;
  if (y.rows != 1 && y.columns != 1)
    return Error{fmt::format("y is {} by {}, and must be one row or one column", y.rows, y.columns)};
  if (const std::size_t length = y.rows * y.columns; length != a.rows) {
    return Error{fmt::format("A has {} rows, but y has {} values", a.rows, length),
                 length == a.columns ? "A may need transposing" : ""};
  }
  // With no penalty the duality gap never closes.
  if (const double weight = options.lambda.value_or(options.lambda_ratio); !(weight > 0 && std::isfinite(weight)))
    return Error{"lambda must be above 0"};
  if (!(options.tolerance > 0 && options.tolerance < 1)) return Error{"the tolerance must lie between 0 and 1"};
  if (options.max_iterations > kMostLassoIterations)
    return Error{fmt::format("there may be {} iterations at most", kMostLassoIterations)};
  return {};
}

template <class Number>
std::vector<Number> with_parts(const MatrixView& matrix, std::size_t parts) {
  std::vector<Number> numbers(matrix.rows * matrix.columns * parts);
  for (std::size_t at = 0; at < matrix.floats.size(); ++at) numbers[at * parts / matrix.parts()] = matrix.floats[at];
  return numbers;
}

gpu::Estimate lasso_estimate(const MatrixView& a, const Execution& execution) {
  constexpr double kUsualPasses = 100;
  const auto bytes = static_cast<double>(a.floats.size_bytes());
  const auto cores = static_cast<double>(worker_count(8, execution.threads));  // more share the memory's bandwidth
  return {.cpu_seconds = kUsualPasses * bytes / (15e9 * cores),
          .gpu_seconds = bytes / kPageableBytesPerSecond + kUsualPasses * (kRoundTripSeconds + bytes / 500e9)};
}

}  // namespace

Result<LassoSolution> lasso(const MatrixView& a, const MatrixView& y, const LassoOptions& options,
                            const Execution& execution) {
  if (const Status sound = check_lasso(a, y, options); !sound) return sound.error();
  const std::vector<float> widened = y.is_complex && !a.is_complex ? with_parts<float>(a, 2) : std::vector<float>{};
  const MatrixView matrix = widened.empty() ? a : MatrixView{widened, a.rows, a.columns, true};
  const std::vector<double> target = with_parts<double>(y, matrix.parts());

  const auto solve = [&](const gpu::Device* device) -> Result<LassoSolution> {
    const auto products = device ? cuda_lasso_products(matrix, *device) : cpu_lasso_products(matrix, execution.threads);
    return products ? run_fista(**products, matrix, target, options, execution) : products.error();
  };
  return solve_placed<LassoSolution>(execution, lasso_estimate(matrix, execution), solve);
}

}  // namespace warpglass::dsp
