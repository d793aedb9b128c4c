// The host's side of signal_sums.cu.

#include <algorithm>

#include "base/numbers.hpp"
#include "signal/cuda/backend.hpp"
#include "signal/cuda/flight.hpp"
#include "signal/cuda/kernels.hpp"

namespace warpglass::dsp::cuda {
namespace {

// The kernels write their few sums straight to the host, which saves the latency of a copy.
template <class Sums>
Result<std::vector<Sums>> sum_runs(Fleet& fleet, const gpu::Kernel<RunsJob>& kernel, const Samples& samples,
                                   const Runs& runs, const Centring& centring = {},
                                   std::span<const PhaseLine> lines = {}) {
  std::vector<Sums> sums(runs.count());
  const std::size_t per_chunk = std::max<std::size_t>(fleet.chunk_samples(samples) / runs.run_length, 1);
  fleet.progress().begin_stage(sums.size());
  const Status status = fleet.fly(divided_up(sums.size(), per_chunk), [&](std::size_t chunk, Flight& flight) {
    const std::size_t first_run = chunk * per_chunk;
    const std::size_t count = std::min(per_chunk, sums.size() - first_run);
    const std::uint64_t first = std::max<std::uint64_t>(runs.first(first_run), 1) - 1;
    const auto own_lines = lines.empty() ? lines : lines.subspan(first_run, count);
    const auto [uploaded_lines] = flight.upload(std::vector<PhaseLine>(own_lines.begin(), own_lines.end()));
    Sums* const results = flight.pinned<Sums>(count).get();
    flight.launch(kernel, {{count}, {kPlainThreads}},
                  RunsJob{.samples = flight.load(samples.slice(first, runs.first(first_run + count) + 1 - first)),
                          .first_sample = first,
                          .runs = runs,
                          .first_run = first_run,
                          .centring = centring,
                          .lines = uploaded_lines,
                          .sums = results});
    flight.on_landing([&, results, first_run, count] {
      std::copy_n(results, count, &sums[first_run]);
      return fleet.progress().add(count);
    });
  });
  if (!status) return status.error();
  return sums;
}

}  // namespace

Result<std::vector<RunExtent>> CudaBackend::extents(const Samples& samples, const Runs& runs) {
  return sum_runs<RunExtent>(fleet_, kExtents, samples, runs);
}

Result<std::vector<RunPowers>> CudaBackend::powers(const Samples& samples, const Runs& runs, const Centring& centring) {
  return sum_runs<RunPowers>(fleet_, kPowers, samples, runs, centring);
}

Result<std::vector<RunPhase>> CudaBackend::phases(const Samples& samples, const Runs& runs) {
  return sum_runs<RunPhase>(fleet_, kPhases, samples, runs);
}

Result<std::vector<RunShape>> CudaBackend::shapes(const Samples& samples, const Runs& runs,
                                                  std::span<const PhaseLine> lines) {
  return sum_runs<RunShape>(fleet_, kShapes, samples, runs, {}, lines);
}

}  // namespace warpglass::dsp::cuda
