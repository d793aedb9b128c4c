// The host's side of signal_fam.cu.

#include <algorithm>
#include <mutex>

#include "base/numbers.hpp"
#include "signal/cuda/backend.hpp"
#include "signal/cuda/flight.hpp"
#include "signal/cuda/group_plan.hpp"
#include "signal/cuda/kernels.hpp"

namespace warpglass::dsp::cuda {
namespace {

// Every GPU has the shared memory for it.
constexpr std::size_t kLongestPart = 4096;

// Gives the surface and then the profile.
std::shared_ptr<float[]> correlate_stretch(Flight& flight, const Samples& stretch, const FamJob& job,
                                           const GroupPlan& first_plan, const GroupPlan& second_plan) {
  const FamGrid& grid = job.grid;
  const auto channel_count = static_cast<std::size_t>(grid.channels);
  const std::size_t surface_cells = static_cast<std::size_t>(grid.rows()) * grid.columns;
  const std::size_t cell_count = surface_cells + grid.cycles();
  const auto [first_constants, second_constants, window] =
      flight.upload(first_plan.constants(), second_plan.constants(), job.window);
  auto* const cells = flight.zeroed_scratch<float>(cell_count + 1);
  if (!cells) return nullptr;

  const ChannelsJob channels{.samples = flight.load(stretch),
                             .hop = static_cast<int>(job.hop),
                             .length = static_cast<int>(job.window.size()),
                             .window = window,
                             .blocks = static_cast<int>(job.blocks),
                             .fft = first_plan.tables(first_constants),
                             .channels = flight.scratch<Pair>(channel_count * job.blocks),
                             .norms = flight.scratch<float>(channel_count),
                             .strongest = cells + cell_count};
  flight.launch(kChannels, first_plan.launch(job.blocks), channels);
  flight.launch(kChannelNorms, {{channel_count}, {kPlainThreads}}, channels);

  const std::size_t parts = divided_up(job.padded_blocks, second_plan.points());
  const int diagonals = grid.last_diagonal() - grid.first_diagonal() + 1;
  gpu::Launch shape = second_plan.launch(divided_up<std::size_t>(channel_count, kPairsEach));
  shape.blocks = {static_cast<std::size_t>(diagonals), shape.blocks.x, parts};
  flight.launch(kChannelPairs, shape,
                PairsJob{.channels = channels.channels,
                         .norms = channels.norms,
                         .strongest = channels.strongest,
                         .blocks = channels.blocks,
                         .padded_blocks = static_cast<int>(job.padded_blocks),
                         .parts = static_cast<int>(parts),
                         .density = job.density,
                         .grid = grid,
                         .fft = second_plan.tables(second_constants),
                         .surface = cells,
                         .profile = cells + surface_cells});
  return flight.download(cells, cell_count);
}

void join_stretch(const FamGrid& grid, const std::shared_ptr<float[]>& stretch, FamCells& all) {
  const Matrix surface{static_cast<std::size_t>(grid.rows()), static_cast<std::size_t>(grid.columns), stretch};
  const std::span<const float> profile{stretch.get() + surface.cells().size(), static_cast<std::size_t>(grid.cycles())};
  if (all.profile.empty()) {
    all = {surface, {profile.begin(), profile.end()}};
    return;
  }
  const auto raise = [](std::span<const float> others, std::span<float> cells) {
    for (std::size_t index = 0; index < cells.size(); ++index) cells[index] = std::max(cells[index], others[index]);
  };
  raise(surface.cells(), all.surface.cells());
  raise(profile, all.profile);
}

}  // namespace

Result<FamCells> CudaBackend::correlate(const Samples& samples, const FamJob& job) {
  constexpr std::size_t kMostThreads = kLongestPart / kPointsEach;
  const auto first_plan = GroupPlan::of_size(job.grid.channels, kMostThreads, fleet_.devices());
  if (!first_plan) return first_plan.error();
  const auto second_plan = GroupPlan::of_size(std::clamp<std::size_t>(job.padded_blocks, kPointsEach, kLongestPart),
                                              kMostThreads, fleet_.devices());
  if (!second_plan) return second_plan.error();

  std::mutex mutex;
  FamCells all;
  fleet_.progress().begin_stage(job.stretches);
  const Status status = fleet_.fly(job.stretches, [&](std::size_t index, Flight& flight) {
    const Samples stretch = samples.slice(job.first_sample(index), job.stretch_samples());
    flight.on_landing([&, cells = correlate_stretch(flight, stretch, job, **first_plan, **second_plan)] {
      const std::lock_guard lock{mutex};
      join_stretch(job.grid, cells, all);
      return fleet_.progress().add(1);
    });
  });
  if (!status) return status.error();
  return all;
}

}  // namespace warpglass::dsp::cuda
