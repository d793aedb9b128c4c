#include "signal/estimators/ica.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "signal/estimators/cuda_work.hpp"
#include "signal/estimators/ica_rounds.hpp"

namespace warpglass::dsp {
namespace {

constexpr std::size_t kLeastSamplesPerChannel = 4;

Status check_ica(const MatrixView& mixtures, const IcaOptions& options) {
  if (Status sound = check_numbers(mixtures, "the matrix of mixtures"); !sound) return sound;
  const std::size_t channels = mixtures.rows;
  if (channels < 2) return Error{"there is only one channel", "FastICA needs a channel for each source"};
  if (channels > kMostIcaChannels) {
    return Error{fmt::format("there are {} channels, over the limit of {}", channels, kMostIcaChannels),
                 "each row is a channel"};
  }
  if (const std::size_t sources = options.sources.value_or(channels); sources == 0 || sources > channels)
    return Error{fmt::format("{} channels can give 1 to {} sources, not {}", channels, channels, sources)};
  if (mixtures.columns < kLeastSamplesPerChannel * channels) {
    return Error{fmt::format("too few samples: {} channels need at least {}, and there are {}", channels,
                             kLeastSamplesPerChannel * channels, mixtures.columns)};
  }
  if (!(options.tolerance > 0 && options.tolerance < 1)) return Error{"the tolerance must lie between 0 and 1"};
  if (options.max_rounds > kMostIcaRounds) return Error{fmt::format("there may be {} rounds at most", kMostIcaRounds)};
  return {};
}

gpu::Estimate ica_estimate(const MatrixView& mixtures, const Execution& execution) {
  constexpr double kUsualPasses = 12;
  const double operations = 16 * kUsualPasses * static_cast<double>(mixtures.rows * mixtures.rows * mixtures.columns);
  const auto cores = static_cast<double>(worker_count(1 + mixtures.columns / 8192, execution.threads));
  return {.cpu_seconds = operations / (30e9 * cores),
          .gpu_seconds = 2 * static_cast<double>(mixtures.floats.size_bytes()) / kPageableBytesPerSecond +
                         kUsualPasses * kRoundTripSeconds + operations / 2e12};
}

}  // namespace

Result<Separation> fast_ica(const MatrixView& mixtures, const IcaOptions& options, const Execution& execution) {
  if (const Status sound = check_ica(mixtures, options); !sound) return sound.error();
  const auto solve = [&](const gpu::Device* device) -> Result<Separation> {
    const auto passes = device ? cuda_ica_passes(mixtures, *device) : cpu_ica_passes(mixtures, execution.threads);
    return passes ? run_fast_ica(**passes, mixtures, options, execution) : passes.error();
  };
  return solve_placed<Separation>(execution, ica_estimate(mixtures, execution), solve);
}

}  // namespace warpglass::dsp
