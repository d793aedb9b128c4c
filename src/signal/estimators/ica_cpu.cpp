#include <algorithm>

#include "base/numbers.hpp"
#include "base/parallel.hpp"
#include "signal/estimators/ica_passes.hpp"
#include "signal/estimators/kernels.hpp"

namespace warpglass::dsp {
namespace {

using kernels::kBlockSamples;
using kernels::kChannelFloats;

// Tasks are cut by size alone and added in order, so the result does not depend on the number of threads.
constexpr std::size_t kBlocksInTask = 32;

class CpuIcaPasses final : public IcaPasses {
 public:
  CpuIcaPasses(const MatrixView& mixtures, std::size_t threads)
      : mixtures_(mixtures),
        threads_(threads),
        block_count_(divided_up(mixtures.columns, kBlockSamples)),
        channels_(mixtures.rows) {}

  Result<std::vector<std::complex<double>>> channel_sums() override {
    const std::vector<double> parts = sum_over_blocks(2 * channels_, [&](std::size_t block, double* sums) {
      for (std::size_t channel = 0; channel < channels_; ++channel) {
        const float* values = samples_of(channel, block);
        std::array<double, 4> lanes{};
        const std::size_t count = samples_in(block) * mixtures_.parts();
#pragma GCC unroll 4
        for (std::size_t at = 0; at < count; ++at) lanes[at % 4] += values[at];
        sums[2 * channel] += lanes[0] + lanes[2];
        sums[2 * channel + mixtures_.parts() - 1] += lanes[1] + lanes[3];
      }
    });
    std::vector<std::complex<double>> sums;
    for (std::size_t at = 0; at < parts.size(); at += 2) sums.emplace_back(parts[at], parts[at + 1]);
    return sums;
  }

  Result<std::vector<double>> centred_products(std::span<const std::complex<float>> means) override {
    means_.assign(means.begin(), means.end());
    const std::size_t parts = 2 * channels_;
    return sum_over_blocks(parts * parts, [&](std::size_t block, double* sums) {
      const float* centred = centred_block(block);
      std::array<double, kBlockSamples> widened;
      for (std::size_t i = 0; i < parts; ++i) {
        std::copy_n(centred + i * kBlockSamples, kBlockSamples, widened.begin());
        for (std::size_t first = 0; first <= i; first += kernels::kRowsAtOnce) {
          kernels::RowGroup rows;
          for (std::size_t row = 0; row < rows.size(); ++row)
            rows[row] = centred + std::min(first + row, i) * kBlockSamples;
          const kernels::RowValues dots = kernels::dot_rows(rows, widened);
          for (std::size_t j = first; j <= std::min(first + rows.size() - 1, i); ++j)
            sums[i * parts + j] += dots[j - first];
        }
      }
    });
  }

  Status whiten(std::span<const float> weights) override {
    sources_ = weights.size() / (2 * channels_);
    white_ = Matrix{block_count_, sources_ * kChannelFloats};
    sum_over_blocks(0, [&](std::size_t block, double*) {
      const float* centred = centred_block(block);
      for (std::size_t source = 0; source < sources_; ++source)
        kernels::mix_channels(centred, row_of(weights, source), &white_.row(block)[source * kChannelFloats]);
    });
    return {};
  }

  Result<std::vector<double>> contrast_sums(std::span<const float> weights) override {
    const std::size_t count = kernels::contrast_sum_count(sources_);
    return sum_over_blocks(sources_ * count, [&](std::size_t block, double* sums) {
      // Each zero that pads the last block adds g(0) to the last sum, and nothing to the others.
      const double padding = static_cast<double>(kBlockSamples - samples_in(block)) / kernels::kContrastOffset;
      for (std::size_t source = 0; source < sources_; ++source, sums += count) {
        kernels::add_contrast_sums(white_.row(block).data(), row_of(weights, source), sums);
        sums[count - 1] -= padding;
      }
    });
  }

  Result<Matrix> unmix(std::span<const float> weights) override {
    Matrix sources{sources_, mixtures_.floats_per_row()};
    sum_over_blocks(0, [&](std::size_t block, double*) {
      std::array<float, kChannelFloats> mixed;
      for (std::size_t source = 0; source < sources_; ++source) {
        kernels::mix_channels(white_.row(block).data(), row_of(weights, source), mixed.data());
        float* out = &sources.row(source)[block * kBlockSamples * mixtures_.parts()];
        for (std::size_t at = 0, count = samples_in(block); at < count; ++at) {
          *out++ = mixed[at];
          if (mixtures_.is_complex) *out++ = mixed[kBlockSamples + at];
        }
      }
    });
    return sources;
  }

 private:
  std::size_t samples_in(std::size_t block) const {
    return std::min(kBlockSamples, mixtures_.columns - block * kBlockSamples);
  }

  const float* samples_of(std::size_t channel, std::size_t block) const {
    return mixtures_.row(channel) + block * kBlockSamples * mixtures_.parts();
  }

  std::span<const float> row_of(std::span<const float> weights, std::size_t source) const {
    const std::size_t length = weights.size() / sources_;
    return weights.subspan(source * length, length);
  }

  // Lives until this thread's next call.
  const float* centred_block(std::size_t block) const {
    thread_local std::vector<float> centred;
    centred.assign(channels_ * kChannelFloats, 0);
    const std::size_t count = samples_in(block);
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      const float* values = samples_of(channel, block);
      const std::complex<float> mean = means_[channel];
      float* out = &centred[channel * kChannelFloats];
      for (std::size_t at = 0; at < count; ++at) {
        out[at] = *values++ - mean.real();
        if (mixtures_.is_complex) out[kBlockSamples + at] = *values++ - mean.imag();
      }
    }
    return centred.data();
  }

  std::vector<double> sum_over_blocks(std::size_t count, FunctionRef<void(std::size_t, double*)> add_block) const {
    const std::size_t tasks = divided_up(block_count_, kBlocksInTask);
    std::vector<std::vector<double>> of_task(tasks);
    parallel_for(tasks, worker_count(tasks, threads_), [&](std::size_t task, std::size_t) {
      of_task[task].resize(count);
      for (std::size_t block = task * kBlocksInTask; block < std::min((task + 1) * kBlocksInTask, block_count_);
           ++block)
        add_block(block, of_task[task].data());
    });
    std::vector<double> sums(count);
    for (const std::vector<double>& part : of_task)
      std::transform(sums.begin(), sums.end(), part.begin(), sums.begin(), std::plus{});
    return sums;
  }

  MatrixView mixtures_;
  std::size_t threads_;
  std::size_t block_count_;
  std::size_t channels_;
  std::size_t sources_ = 0;
  std::vector<std::complex<float>> means_;
  Matrix white_;  // a row for each block
};

}  // namespace

std::unique_ptr<IcaPasses> cpu_ica_passes(const MatrixView& mixtures, std::size_t threads) {
  return std::make_unique<CpuIcaPasses>(mixtures, threads);
}

}  // namespace warpglass::dsp
