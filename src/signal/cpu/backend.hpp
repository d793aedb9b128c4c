#pragma once

#include <optional>

#include "signal/backend.hpp"

namespace warpglass::dsp::cpu {

class CpuBackend final : public Backend {
 public:
  CpuBackend(std::size_t threads, Progress& progress) : threads_(threads), progress_(progress) {}

  Result<Matrix> segment_power(const Samples& samples, const SegmentJob& job) override;
  Result<Matrix> wigner_rows(const Samples& samples, const WignerJob& job) override;
  Result<FamCells> correlate(const Samples& samples, const FamJob& job) override;
  Result<std::vector<RunExtent>> extents(const Samples& samples, const Runs& runs) override;
  Result<std::vector<RunPowers>> powers(const Samples& samples, const Runs& runs, const Centring& centring) override;
  Result<std::vector<RunPhase>> phases(const Samples& samples, const Runs& runs) override;
  Result<std::vector<RunShape>> shapes(const Samples& samples, const Runs& runs,
                                       std::span<const PhaseLine> lines) override;

 private:
  std::size_t threads_;
  Progress& progress_;
};

// Calls worker(first, count) for each slice of the items. A thread makes its Worker of the arguments when it first
// needs one, and keeps its scratch memory there.
template <class Worker, class... Arguments>
Status for_each_slice(std::uint64_t items, std::uint64_t slice, std::size_t threads, Arguments&... arguments) {
  const std::size_t tasks = (items + slice - 1) / slice;
  std::vector<std::optional<Worker>> workers(std::min(threads, tasks));
  return try_in_parallel(tasks, workers.size(), [&](std::size_t task, std::size_t thread) -> Status {
    std::optional<Worker>& worker = workers[thread];
    if (!worker) worker.emplace(arguments...);
    return (*worker)(task * slice, static_cast<std::size_t>(std::min(slice, items - task * slice)));
  });
}

}  // namespace warpglass::dsp::cpu
