#include <algorithm>
#include <vector>

#include "base/numbers.hpp"
#include "base/parallel.hpp"
#include "signal/estimators/kernels.hpp"
#include "signal/estimators/lasso_products.hpp"

namespace warpglass::dsp {
namespace {

using kernels::kRowsAtOnce;
using kernels::RowGroup;
using kernels::RowValuePair;
using kernels::RowValues;

// Less work than this does not pay for waking a thread.
constexpr std::size_t kLeastFloatsInBand = 1 << 18;
// With fewer nonzeros than one in so many, picking their columns beats a vectorised product.
constexpr std::size_t kSparseRatio = 10;

// Reads the matrix once for both products: each group of rows gives its residuals, and is added to the correlation
// while it is still in the cache. A complex row is a real one of twice the length, which meets one vector for each
// part.
class CpuLassoProducts final : public LassoProducts {
 public:
  CpuLassoProducts(const MatrixView& a, std::size_t threads)
      : a_(a),
        width_(a.floats_per_row()),
        bands_(worker_count(std::min(a.floats.size() / kLeastFloatsInBand, a.rows / kRowsAtOnce), threads)),
        factors_(a.parts() * width_),
        sums_(bands_, std::vector<double>(a.parts() * width_)) {}

  Status correlate(std::span<const double> x, std::span<const double> y, std::span<double> residual,
                   std::span<double> correlation) override {
    set_factors(x);
    const std::size_t band_rows = rounded_up(divided_up(a_.rows, bands_), kRowsAtOnce);
    parallel_for(bands_, bands_, [&](std::size_t band, std::size_t) {
      std::fill(sums_[band].begin(), sums_[band].end(), 0);
      for (std::size_t row = band * band_rows; row < std::min((band + 1) * band_rows, a_.rows); row += kRowsAtOnce)
        add_group(row, y, residual, sums_[band]);
    });
    std::fill(correlation.begin(), correlation.end(), 0);
    for (const std::vector<double>& sums : sums_) add_band(sums, correlation);
    return {};
  }

 private:
  void set_factors(std::span<const double> x) {
    std::copy(x.begin(), x.end(), factors_.begin());
    for (std::size_t at = 0; a_.is_complex && at < width_; at += 2) {
      factors_[at + 1] = -x[at + 1];
      factors_[width_ + at] = x[at + 1];
      factors_[width_ + at + 1] = x[at];
    }
    support_.clear();
    for (std::size_t at = 0; at < width_; at += a_.parts()) {
      if (x[at] == 0 && x[at + a_.parts() - 1] == 0) continue;
      for (std::size_t part = 0; part < a_.parts(); ++part) support_.push_back(at + part);
    }
  }

  RowValuePair dot(const RowGroup& rows) const {
    if (support_.size() * kSparseRatio > width_) {
      return a_.is_complex ? kernels::dot_rows_twice(rows, factors_.data(), width_)
                           : RowValuePair{kernels::dot_rows(rows, factors_)};
    }
    RowValuePair dots{};
    for (std::size_t part = 0; part < a_.parts(); ++part) {
      RowValues sums{};
      for (const std::size_t at : support_) {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < kRowsAtOnce; ++row) sums[row] += rows[row][at] * factors_[part * width_ + at];
      }
      dots[part] = sums;
    }
    return dots;
  }

  void add_group(std::size_t first, std::span<const double> y, std::span<double> residual,
                 std::span<double> sums) const {
    const std::size_t count = std::min(kRowsAtOnce, a_.rows - first);
    RowGroup rows;
    for (std::size_t row = 0; row < kRowsAtOnce; ++row) rows[row] = a_.row(first + std::min(row, count - 1));
    const RowValuePair dots = dot(rows);
    RowValuePair weights{};
    for (std::size_t part = 0; part < a_.parts(); ++part) {
      for (std::size_t row = 0; row < count; ++row) {
        const std::size_t at = (first + row) * a_.parts() + part;
        weights[part][row] = residual[at] = y[at] - dots[part][row];
      }
    }
    // The next group comes from memory while this one is worked on.
    const float* ahead = a_.row(first + 2 * kRowsAtOnce <= a_.rows ? first + kRowsAtOnce : 0);
    if (a_.is_complex) return kernels::add_weighted_rows_twice(rows, weights, sums.data(), width_, ahead);
    kernels::add_weighted_rows(rows, weights[0], sums, ahead);
  }

  void add_band(std::span<const double> sums, std::span<double> correlation) const {
    if (!a_.is_complex) {
      for (std::size_t at = 0; at < width_; ++at) correlation[at] += sums[at];
      return;
    }
    for (std::size_t at = 0; at < width_; at += 2) {
      correlation[at] += sums[at] + sums[width_ + at + 1];
      correlation[at + 1] += sums[width_ + at] - sums[at + 1];
    }
  }

  MatrixView a_;
  std::size_t width_;
  std::size_t bands_;
  std::vector<double> factors_;
  std::vector<std::size_t> support_;
  std::vector<std::vector<double>> sums_;
};

}  // namespace

std::unique_ptr<LassoProducts> cpu_lasso_products(const MatrixView& a, std::size_t threads) {
  return std::make_unique<CpuLassoProducts>(a, threads);
}

}  // namespace warpglass::dsp
