#include <algorithm>

#include "base/numbers.hpp"
#include "signal/estimators/cuda_work.hpp"
#include "signal/estimators/ica_passes.hpp"
#include "signal/estimators/kernels.hpp"

namespace warpglass::dsp {
namespace {

template <class Job>
constexpr gpu::Kernel<Job> ica_kernel(const char* name) {
  return {embedded::estimator_kernels_ptx, name};
}

// Threads sum in floats, so each takes only so many samples. Fewer than the least would not pay for its warp's sums.
constexpr std::size_t kLeastThreadSamples = 16;
constexpr std::size_t kMostThreadSamples = 256;
constexpr std::size_t kMostGridRows = 65535;

class CudaIcaPasses final : public IcaPasses {
 public:
  CudaIcaPasses(const gpu::Device& device, gpu::Stream stream) : device_(device), stream_(std::move(stream)) {}

  Status prepare(const MatrixView& mixtures) {
    const std::size_t most_sums =
        std::max(4 * mixtures.rows, kernels::contrast_sum_count(mixtures.rows)) * mixtures.rows;
    const auto matrix = upload_matrix(stream_, mixtures);
    if (!matrix) return matrix.error();
    const auto numbers = stream_.scratch<float>(2 * mixtures.rows * (1 + mixtures.rows));
    if (!numbers) return numbers.error();
    const auto sums = stream_.scratch<double>(most_sums);
    if (!sums) return sums.error();
    mixtures_ = *matrix;
    means_ = *numbers;
    weights_ = means_ + 2 * mixtures.rows;
    sums_ = *sums;
    return {};
  }

  Result<std::vector<std::complex<double>>> channel_sums() override {
    const auto parts = sum_with(ica_kernel<estimator_jobs::ChannelSums>("ica_channel_sums"), mixtures_.rows,
                                {mixtures_, sums_}, 2 * mixtures_.rows);
    if (!parts) return parts.error();
    std::vector<std::complex<double>> sums;
    for (std::size_t at = 0; at < parts->size(); at += 2) sums.emplace_back((*parts)[at], (*parts)[at + 1]);
    return sums;
  }

  Result<std::vector<double>> centred_products(std::span<const std::complex<float>> means) override {
    stream_.upload(means_, means.data(), means.size_bytes());
    const std::size_t pairs = mixtures_.rows * mixtures_.rows;
    return sum_with(ica_kernel<estimator_jobs::CentredProducts>("ica_centred_products"), pairs,
                    {mixtures_, means_, sums_}, 4 * pairs);
  }

  Status whiten(std::span<const float> weights) override {
    const std::size_t sources = weights.size() / (2 * mixtures_.rows);
    const auto white = stream_.scratch<float>(2 * sources * mixtures_.columns);
    if (!white) return white.error();
    white_ = {*white, sources, mixtures_.columns, true};
    mix({mixtures_, means_, weights_, *white, true}, weights);
    return {};
  }

  Result<std::vector<double>> contrast_sums(std::span<const float> weights) override {
    stream_.upload(weights_, weights.data(), weights.size_bytes());
    const std::size_t sources = white_.rows;
    return sum_with(ica_kernel<estimator_jobs::Contrast>("ica_contrast"),
                    sources * divided_up<std::size_t>(sources, estimator_jobs::kContrastChannels),
                    {white_, weights_, kernels::kContrastOffset, sums_},
                    sources * kernels::contrast_sum_count(sources));
  }

  Result<Matrix> unmix(std::span<const float> weights) override {
    Matrix sources{white_.rows, white_.columns * (mixtures_.is_complex ? 2 : 1)};
    // The mixtures are no longer needed, and are at least as large.
    auto* output = const_cast<float*>(mixtures_.floats);
    mix({white_, nullptr, weights_, output, mixtures_.is_complex}, weights);
    stream_.download(sources.cells().data(), output, sources.cells().size_bytes());
    if (const Status done = stream_.wait(); !done) return done.error();
    return sources;
  }

 private:
  gpu::Launch shape(std::size_t grid_columns) const {
    const std::size_t slices = divided_up<std::size_t>(mixtures_.columns, estimator_jobs::kThreads);
    const std::size_t rows =
        std::clamp(divided_up(blocks_to_fill(device_), grid_columns), divided_up(slices, kMostThreadSamples),
                   divided_up(slices, kLeastThreadSamples));
    return {{grid_columns, std::min(rows, kMostGridRows)}, {estimator_jobs::kThreads}};
  }

  void mix(const estimator_jobs::Mix& job, std::span<const float> weights) {
    stream_.upload(weights_, weights.data(), weights.size_bytes());
    stream_.launch(ica_kernel<estimator_jobs::Mix>("ica_mix"), shape(white_.rows), job);
  }

  template <class Job>
  Result<std::vector<double>> sum_with(const gpu::Kernel<Job>& kernel, std::size_t grid_columns,
                                       const std::type_identity_t<Job>& job, std::size_t count) {
    std::vector<double> sums(count);
    stream_.fill(sums_, 0, count * sizeof(double));
    stream_.launch(kernel, shape(grid_columns), job);
    stream_.download(sums.data(), sums_, count * sizeof(double));
    if (const Status done = stream_.wait(); !done) return done.error();
    return sums;
  }

  const gpu::Device& device_;
  gpu::Stream stream_;
  estimator_jobs::DeviceMatrix mixtures_{};
  estimator_jobs::DeviceMatrix white_{};
  float* means_ = nullptr;
  float* weights_ = nullptr;
  double* sums_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<IcaPasses>> cuda_ica_passes(const MatrixView& mixtures, const gpu::Device& device) {
  auto stream = device.stream();
  if (!stream) return stream.error();
  auto passes = std::make_unique<CudaIcaPasses>(device, std::move(*stream));
  if (const Status ready = passes->prepare(mixtures); !ready) return ready.error();
  return std::unique_ptr<IcaPasses>{std::move(passes)};
}

}  // namespace warpglass::dsp
