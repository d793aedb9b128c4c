#include <algorithm>

#include "base/numbers.hpp"
#include "signal/estimators/cuda_work.hpp"
#include "signal/estimators/lasso_products.hpp"

namespace warpglass::dsp {
namespace {

constexpr gpu::Kernel<estimator_jobs::Residual> kLassoResidual{embedded::estimator_kernels_ptx, "lasso_residual"};
constexpr gpu::Kernel<estimator_jobs::Correlation> kLassoCorrelation{embedded::estimator_kernels_ptx,
                                                                     "lasso_correlation"};

// Fewer would spend more on the atomic sum than on the rows.
constexpr std::size_t kLeastBandRows = 32;

// The matrix stays on the device. The vectors lie in one block there and one here, in the order correlation, residual,
// nonzeros of x, so that an iteration needs one copy of them each way.
class CudaLassoProducts final : public LassoProducts {
 public:
  explicit CudaLassoProducts(gpu::Stream stream) : stream_(std::move(stream)) {}

  Status prepare(const MatrixView& a, const gpu::Device& device) {
    const std::size_t doubles = (2 * a.columns + a.rows) * a.parts();
    const auto matrix = upload_matrix(stream_, a);
    if (!matrix) return matrix.error();
    const auto vectors = stream_.scratch<double>(doubles);
    if (!vectors) return vectors.error();
    const auto support = stream_.scratch<std::uint32_t>(a.columns);
    if (!support) return support.error();
    const auto staged = stream_.pinned<double>(doubles);
    if (!staged) return staged.error();
    const auto staged_support = stream_.pinned<std::uint32_t>(a.columns);
    if (!staged_support) return staged_support.error();
    a_ = *matrix;
    vectors_ = *vectors;
    support_ = *support;
    staged_ = staged->data();
    staged_support_ = staged_support->data();
    column_blocks_ = divided_up<std::size_t>(a.columns, estimator_jobs::kThreads);
    band_rows_ = std::max(kLeastBandRows, divided_up(a.rows, divided_up(blocks_to_fill(device), column_blocks_)));
    return {};
  }

  Status correlate(std::span<const double> x, std::span<const double> y, std::span<double> residual,
                   std::span<double> correlation) override {
    using estimator_jobs::kThreads;
    const std::size_t parts = a_.is_complex ? 2 : 1;
    double* staged_y = staged_ + x.size();
    double* end = std::copy(y.begin(), y.end(), staged_y);
    std::size_t nonzeros = 0;
    for (std::size_t column = 0; column < a_.columns; ++column) {
      if (x[column * parts] == 0 && x[column * parts + parts - 1] == 0) continue;
      staged_support_[nonzeros++] = static_cast<std::uint32_t>(column);
      end = std::copy_n(&x[column * parts], parts, end);
    }

    double* device_y = vectors_ + x.size();
    stream_.upload(device_y, staged_y, (end - staged_y) * sizeof(double));
    stream_.fill(vectors_, 0, x.size_bytes());
    if (nonzeros > 0) {
      stream_.upload(support_, staged_support_, nonzeros * sizeof(std::uint32_t));
      stream_.launch(kLassoResidual, {{divided_up<std::size_t>(a_.rows, estimator_jobs::kResidualRows)}, {kThreads}},
                     {a_, support_, device_y + y.size(), nonzeros, device_y});
    }
    stream_.launch(kLassoCorrelation, {{column_blocks_, divided_up(a_.rows, band_rows_)}, {kThreads}},
                   {a_, device_y, band_rows_, vectors_});
    stream_.download(staged_, vectors_, x.size_bytes() + y.size_bytes());
    if (Status done = stream_.wait(); !done) return done;
    std::copy_n(staged_, x.size(), correlation.begin());
    std::copy_n(staged_y, y.size(), residual.begin());
    return {};
  }

 private:
  gpu::Stream stream_;
  estimator_jobs::DeviceMatrix a_{};
  double* vectors_ = nullptr;
  double* staged_ = nullptr;
  std::uint32_t* support_ = nullptr;
  std::uint32_t* staged_support_ = nullptr;
  std::size_t column_blocks_ = 0;
  std::size_t band_rows_ = 0;
};

}  // namespace

Result<std::unique_ptr<LassoProducts>> cuda_lasso_products(const MatrixView& a, const gpu::Device& device) {
  auto stream = device.stream();
  if (!stream) return stream.error();
  auto products = std::make_unique<CudaLassoProducts>(std::move(*stream));
  if (const Status ready = products->prepare(a, device); !ready) return ready.error();
  return std::unique_ptr<LassoProducts>{std::move(products)};
}

}  // namespace warpglass::dsp
