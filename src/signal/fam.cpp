#include "signal/fam.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/numbers.hpp"
#include "signal/checks.hpp"
#include "signal/dispatch.hpp"
#include "signal/window.hpp"

namespace warpglass::dsp {
namespace {

// The channels of a stretch are held whole, in 128 MiB at most.
constexpr std::size_t kMostChannelCells = std::size_t{1} << 24;

std::vector<float> unit_hamming(std::size_t length) {
  const std::vector<double> window = window_values(Window::hamming, length, Symmetry::symmetric);
  const double norm = std::sqrt(std::inner_product(window.begin(), window.end(), window.begin(), 0.0));
  std::vector<float> scaled(length);
  for (std::size_t index = 0; index < length; ++index) scaled[index] = static_cast<float>(window[index] / norm);
  return scaled;
}

Status check_fam_options(const FamOptions& options) {
  for (const Status& status : {check_sample_rate(options.sample_rate_hz),
                               check_range("the number of channels", options.channels, 8, kMostChannels)}) {
    if (!status) return status;
  }
  if (options.max_rows == 0) return Error{"the number of rows must be at least 1"};
  if (!(options.alpha_max > 0 && options.alpha_max <= 1)) {
    return Error{fmt::format("the largest cycle frequency must be over 0 and at most 1 times the sample rate, not {:g}",
                             options.alpha_max)};
  }
  if (!options.hop) return {};
  // With a shorter hop, no stretch would have the blocks that one bin to either side of a pair needs.
  const std::size_t channels = std::bit_ceil(options.channels);
  const std::size_t least = std::max<std::size_t>(1, 4 * channels * channels / kMostChannelCells);
  if (std::has_single_bit(*options.hop) && *options.hop >= least && *options.hop <= options.channels / 4) return {};
  return Error{fmt::format("the hop must be a power of two from {} to {}, a quarter of the channels, not {}", least,
                           options.channels / 4, *options.hop)};
}

FamGrid grid_of(const FamOptions& options, std::size_t cycles_per_rate) {
  FamGrid grid{.channels = static_cast<int>(std::bit_ceil(options.channels)),
               .columns = static_cast<int>(options.channels),
               .max_cycle = static_cast<int>(options.alpha_max * static_cast<double>(cycles_per_rate)),
               .conjugate = options.conjugate,
               .coherence = options.coherence};
  grid.band = static_cast<int>(cycles_per_rate) / grid.channels;
  const int most_rows = static_cast<int>(std::min<std::size_t>(options.max_rows, grid.cycles()));
  const int odd_rows = most_rows - 1 + most_rows % 2;
  grid.per_row = divided_up(grid.cycles(), odd_rows) | 1;
  grid.side_rows = (grid.max_cycle + grid.per_row / 2) / grid.per_row;
  return grid;
}

Result<FamJob> fam_job(const Samples& samples, const FamOptions& options) {
  if (auto status = check_fam_options(options); !status) return status.error();
  const std::size_t length = options.channels;
  const std::size_t channels = std::bit_ceil(length);
  const std::size_t hop = options.hop.value_or(std::bit_floor(length / 4));
  if (auto status = check_count(samples, length + channels, fmt::format("a correlation of {} channels", length),
                                "use fewer channels");
      !status) {
    return status.error();
  }

  FamJob job{.window = unit_hamming(length), .hop = hop, .all_blocks = 1 + (samples.count() - length) / hop};
  job.stretches = divided_up<std::uint64_t>(job.all_blocks, std::min(kMostBlocks, kMostChannelCells / channels));
  job.blocks = divided_up(job.all_blocks, job.stretches);
  job.padded_blocks = std::bit_ceil(job.blocks);
  job.density = static_cast<float>(1 / (static_cast<double>(job.blocks) * options.sample_rate_hz));
  job.grid = grid_of(options, job.padded_blocks * hop);
  const auto fits = Pooling::within(std::nullopt, job.grid.rows(), length, Reduction::max);
  if (!fits) return fits.error();
  return job;
}

Cost fam_cost(const FamJob& job) {
  const FamGrid& grid = job.grid;
  double pairs = 0;
  for (int diagonal = grid.first_diagonal(); diagonal <= grid.last_diagonal(); ++diagonal) {
    pairs += grid.last_upper(diagonal) - grid.first_upper(diagonal) + 1;
  }
  return {.core_seconds = static_cast<double>(job.stretches) * pairs * fft_seconds(job.padded_blocks),
          .result_bytes = static_cast<double>(grid.rows() * grid.columns + grid.cycles()) * sizeof(float)};
}

Axis centred_axis(int count, double step) {
  const int side = count / 2;
  return {.first = -step * side, .step = step, .count = static_cast<std::size_t>(count)};
}

}  // namespace

Result<SpectralCorrelation> fam(const Samples& samples, const FamOptions& options, const Execution& execution) {
  const auto job = fam_job(samples, options);
  if (!job) return job.error();
  FamCells cells;
  auto ran = run_on_device(samples, execution, fam_cost(*job),
                           [&](Backend& backend) { return keep(backend.correlate(samples, *job), cells); });
  if (!ran) return ran.error();
  const std::uint64_t used = job->first_sample(job->stretches - 1) + job->stretch_samples();
  if (auto status = check_samples(samples.slice(used, samples.count())); !status) return status.error();

  const FamGrid& grid = job->grid;
  const double cycle_step = options.sample_rate_hz / static_cast<double>(job->padded_blocks * job->hop);
  return SpectralCorrelation{.surface = std::move(cells.surface),
                             .cycle_hz = centred_axis(grid.rows(), cycle_step * grid.per_row),
                             .frequency_hz = frequency_axis(options.channels, options.sample_rate_hz),
                             .profile = std::move(cells.profile),
                             .profile_cycle_hz = centred_axis(grid.cycles(), cycle_step),
                             .blocks = job->blocks,
                             .stretches = job->stretches,
                             .ran = std::move(*ran)};
}

}  // namespace warpglass::dsp
