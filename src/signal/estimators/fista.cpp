#include "signal/estimators/fista.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpglass::dsp {
namespace {

constexpr int kPowerIterations = 12;
// Power iteration approaches ‖A‖² from below.
constexpr double kLipschitzMargin = 1.1;
// A shorter step, relative to x, shows only rounding in the correlations.
constexpr double kShortestJudgedStep = 1e-9;

double inner_product(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

// The correlation Aᴴ(y - Ax) is minus the gradient, and is linear in x. So that of FISTA's extrapolated point is the
// same extrapolation of the last two, and one pass over the matrix gives both the step and the exact duality gap.
struct Iterate {
  std::vector<double> x;
  std::vector<double> correlation;

  explicit Iterate(std::size_t size) : x(size), correlation(size) {}
};

class Fista {
 public:
  Fista(LassoProducts& products, const MatrixView& a, std::span<const double> y)
      : products_(products),
        parts_(a.parts()),
        y_(y),
        residual_(y.size()),
        current_(a.floats_per_row()),
        next_(current_),
        ahead_(current_) {}

  Status start(const LassoOptions& options) {
    if (Status found = estimate_lipschitz(); !found) return found;
    if (Status done = products_.correlate(current_.x, y_, residual_, current_.correlation); !done) return done;
    ahead_ = current_;
    solution_.lambda_max = largest_modulus(current_.correlation);
    solution_.lambda = options.lambda.value_or(options.lambda_ratio * solution_.lambda_max);
    measure_gap();
    return {};
  }

  Status step(bool may_restart) {
    do {
      shrink();
      if (Status done = products_.correlate(next_.x, y_, residual_, next_.correlation); !done) return done;
    } while (raise_lipschitz_if_overshot());

    if (may_restart && momentum_points_uphill()) t_ = 1;
    const double next_t = (1 + std::sqrt(1 + 4 * t_ * t_)) / 2;
    const double momentum = (t_ - 1) / next_t;
    for (std::size_t at = 0; at < next_.x.size(); ++at) {
      ahead_.x[at] = next_.x[at] + momentum * (next_.x[at] - current_.x[at]);
      ahead_.correlation[at] = next_.correlation[at] + momentum * (next_.correlation[at] - current_.correlation[at]);
    }
    t_ = next_t;
    std::swap(current_, next_);
    ++solution_.iterations;
    measure_gap();
    return {};
  }

  const LassoSolution& solution() const { return solution_; }
  std::vector<double> take_x() { return std::move(current_.x); }

 private:
  double squared_modulus(const double* value) const {
    return value[0] * value[0] + (parts_ == 2 ? value[1] * value[1] : 0);
  }

  double largest_modulus(std::span<const double> values) const {
    double largest = 0;
    for (std::size_t at = 0; at < values.size(); at += parts_)
      largest = std::max(largest, squared_modulus(&values[at]));
    return std::sqrt(largest);
  }

  Status estimate_lipschitz() {
    const std::vector<double> zeros(y_.size());
    std::vector<double>& vector = next_.x;
    // A chirp, as it is far from orthogonal to what common dictionaries hold.
    for (std::size_t at = 0; at < vector.size(); ++at) vector[at] = 0.1 + std::cos(static_cast<double>(at * at % 1009));
    double norm = std::sqrt(inner_product(vector, vector));
    for (int count = 0; count < kPowerIterations && norm > 0; ++count) {
      for (double& value : vector) value /= norm;
      if (Status done = products_.correlate(vector, zeros, residual_, next_.correlation); !done) return done;
      std::swap(vector, next_.correlation);
      norm = std::sqrt(inner_product(vector, vector));
    }
    solution_.lipschitz = norm > 0 ? kLipschitzMargin * norm : 1;
    return {};
  }

  void shrink() {
    const double step = 1 / solution_.lipschitz;
    const double threshold = solution_.lambda * step;
    std::vector<double>& x = next_.x;
    for (std::size_t at = 0; at < x.size(); ++at) x[at] = ahead_.x[at] + step * ahead_.correlation[at];
    for (std::size_t at = 0; at < x.size(); at += parts_) {
      const double squared = squared_modulus(&x[at]);
      const double kept = squared > threshold * threshold ? 1 - threshold / std::sqrt(squared) : 0;
      for (std::size_t part = at; part < at + parts_; ++part) x[part] = kept > 0 ? kept * x[part] : 0;
    }
  }

  // A step d is sound when ‖Ad‖² ≤ Λ‖d‖², so an estimate of Λ that is too low costs a pass and never the result.
  bool raise_lipschitz_if_overshot() {
    double length = 0;
    double image = 0;
    for (std::size_t at = 0; at < next_.x.size(); ++at) {
      const double step = next_.x[at] - ahead_.x[at];
      length += step * step;
      image += step * (ahead_.correlation[at] - next_.correlation[at]);
    }
    const bool overshot = image > solution_.lipschitz * length &&
                          length > kShortestJudgedStep * kShortestJudgedStep * inner_product(next_.x, next_.x);
    if (overshot) solution_.lipschitz = kLipschitzMargin * image / length;
    return overshot;
  }

  // O'Donoghue and Candès's gradient test.
  bool momentum_points_uphill() const {
    double slope = 0;
    for (std::size_t at = 0; at < next_.x.size(); ++at)
      slope += (ahead_.x[at] - next_.x[at]) * (next_.x[at] - current_.x[at]);
    return slope > 0;
  }

  void measure_gap() {
    double penalty = 0;
    solution_.nonzeros = 0;
    for (std::size_t at = 0; at < current_.x.size(); at += parts_) {
      const double squared = squared_modulus(&current_.x[at]);
      if (squared == 0) continue;
      penalty += solution_.lambda * std::sqrt(squared);
      ++solution_.nonzeros;
    }
    const double misfit = inner_product(residual_, residual_) / 2;
    const double largest = largest_modulus(current_.correlation);
    const double scale = largest > solution_.lambda ? solution_.lambda / largest : 1;
    solution_.objective = misfit + penalty;
    solution_.gap = std::max(solution_.objective - scale * inner_product(residual_, y_) + scale * scale * misfit, 0.0);
  }

  LassoProducts& products_;
  std::size_t parts_;
  std::span<const double> y_;
  std::vector<double> residual_;
  Iterate current_;
  Iterate next_;
  Iterate ahead_;
  double t_ = 1;
  LassoSolution solution_;
};

}  // namespace

Result<LassoSolution> run_fista(LassoProducts& products, const MatrixView& a, std::span<const double> y,
                                const LassoOptions& options, const Execution& execution) {
  Fista fista{products, a, y};
  if (const Status started = fista.start(options); !started) return started.error();
  const LassoSolution& state = fista.solution();
  const double first_gap = state.gap;
  const double wanted_gap = options.tolerance * inner_product(y, y) / 2;
  double share = 0;
  while (state.gap > wanted_gap && state.iterations < options.max_iterations) {
    // The gap falls about geometrically.
    share = std::max({share, std::log(first_gap / state.gap) / std::log(first_gap / wanted_gap),
                      static_cast<double>(state.iterations) / static_cast<double>(options.max_iterations)});
    if (execution.progress && !execution.progress(share)) return Error{kCancelled};
    if (const Status stepped = fista.step(options.restart); !stepped) return stepped.error();
  }
  if (execution.progress) execution.progress(1);

  LassoSolution solution = state;
  solution.x = fista.take_x();
  solution.is_complex = a.is_complex;
  solution.converged = solution.gap <= wanted_gap;
  return solution;
}

}  // namespace warpglass::dsp
