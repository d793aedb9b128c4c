#include <algorithm>
#include <array>
#include <cmath>

#include "base/function_ref.hpp"
#include "signal/checks.hpp"
#include "signal/cpu/backend.hpp"
#include "signal/cpu/kernels.hpp"
#include "signal/cpu/sample_reader.hpp"

namespace warpglass::dsp::cpu {
namespace {

// The sample before a run and the one after it can be read too, where the record has them.
struct RunView {
  std::size_t run;
  const Complex* samples;
  std::size_t count;
  bool ends_record;
};

class RunWorker {
 public:
  RunWorker(const Samples& samples, const Runs& runs, SampleReader::Check check,
            FunctionRef<void(const RunView&)> visit, Progress& progress)
      : runs_(runs), reader_(samples, check), visit_(visit), progress_(progress) {}

  Status operator()(std::size_t first_run, std::size_t count) {
    const std::uint64_t first = std::max<std::uint64_t>(runs_.first(first_run), 1) - 1;
    const std::uint64_t end = std::min(runs_.first(first_run + count) + 1, runs_.samples);
    const auto samples = reader_.view(first, end - first);
    if (!samples) return samples.error();
    for (std::size_t run = first_run; run < first_run + count; ++run) {
      visit_({run, *samples + (runs_.first(run) - first), runs_.length(run), runs_.first(run + 1) == runs_.samples});
    }
    return progress_.add(count);
  }

 private:
  const Runs& runs_;
  SampleReader reader_;
  FunctionRef<void(const RunView&)> visit_;
  Progress& progress_;
};

template <class Sums, class Sum>
Result<std::vector<Sums>> sum_each_run(const Samples& samples, const Runs& runs, std::size_t threads,
                                       Progress& progress, SampleReader::Check check, const Sum& sum) {
  constexpr std::size_t kSliceSamples = 8192;
  std::vector<Sums> sums(runs.count());
  const auto visit = [&](const RunView& view) { sums[view.run] = sum(view); };
  progress.begin_stage(sums.size());
  const Status status =
      for_each_slice<RunWorker>(sums.size(), std::max<std::size_t>(1, kSliceSamples / runs.run_length), threads,
                                samples, runs, check, visit, progress);
  if (!status) return status.error();
  return sums;
}

// Walks a run in blocks that stay in the first-level cache.
class PolarBlocks {
 public:
  static constexpr std::size_t kLength = 1280;
  using Values = std::array<float, kLength + 2 * kMostLanes>;

  PolarBlocks(const Kernels& kernels, const RunView& view) : kernels_(kernels), view_(view) {}

  bool next() {
    start_ += count_;
    count_ = std::min(kLength, view_.count - start_);
    if (count_ == 0) return false;
    kernels_.polar(samples(), steps() + 1, amplitudes.data(), phases.data());
    return true;
  }

  std::size_t start() const { return start_; }
  std::size_t count() const { return count_; }
  const Complex* samples() const { return view_.samples + start_; }
  // The samples that another follows.
  std::size_t steps() const { return view_.ends_record && start_ + count_ == view_.count ? count_ - 1 : count_; }

  alignas(64) Values amplitudes;
  alignas(64) Values phases;  // with that of the sample after the block

 private:
  const Kernels& kernels_;
  const RunView& view_;
  std::size_t start_ = 0;
  std::size_t count_ = 0;
};

RunPhase phase_of_run(const Kernels& kernels, const RunView& view) {
  RunPhase sums{};
  int turns = 0;
  for (PolarBlocks block{kernels, view}; block.next();) {
    const std::size_t steps = block.steps();
    for (std::size_t index = 0; index < block.count(); ++index) {
      const double phase = block.phases[index] + kTurn * turns;
      sums.sum += phase;
      sums.sum_by_index += phase * static_cast<int>(block.start() + index);
      if (index < steps) turns += turns_between(block.phases[index], block.phases[index + 1]);
    }
  }
  sums.turns = turns;
  return sums;
}

// Replaces the phases by what is left of them without the line, less the first of those, which it returns.
double take_out_line(PolarBlocks& block, const PhaseLine& line, int& turns, float* frequencies) {
  const double start = block.phases[0] + kTurn * turns + line.offset - line.slope * static_cast<double>(block.start());
  const double first_phase = block.phases[0];
  const int first_turns = turns;
  const std::size_t steps = block.steps();
  for (std::size_t index = 0; index < block.count(); ++index) {
    const float phase = block.phases[index];
    block.phases[index] =
        static_cast<float>(phase - first_phase + kTurn * (turns - first_turns) - line.slope * static_cast<int>(index));
    if (index == steps) break;
    frequencies[index] = unwrapped_step(phase, block.phases[index + 1]);
    turns += turns_between(phase, block.phases[index + 1]);
  }
  return start;
}

// The record's last sample repeats the step that led to it.
float step_before(const Kernels& kernels, const Complex* last, bool unwrapped) {
  std::array<float, kMostLanes> amplitudes{}, values{};
  if (!unwrapped) {
    kernels.phase_steps(last - 1, 1, values.data());
    return values[0];
  }
  kernels.polar(last - 1, 2, amplitudes.data(), values.data());
  return unwrapped_step(values[0], values[1]);
}

RunShape shape_of_run(const Kernels& kernels, const RunView& view, const PhaseLine* line) {
  Moments moments[kDnaDomains];
  alignas(64) PolarBlocks::Values frequencies;
  int turns = 0;
  for (PolarBlocks block{kernels, view}; block.next();) {
    const std::size_t steps = block.steps();
    const double phase_offset = line ? take_out_line(block, *line, turns, frequencies.data()) : 0;
    if (!line) kernels.phase_steps(block.samples(), steps, frequencies.data());
    if (steps < block.count()) frequencies[steps] = step_before(kernels, block.samples() + steps, line != nullptr);

    float* const sequences[kDnaDomains] = {block.amplitudes.data(), block.phases.data(), frequencies.data()};
    for (int domain = 0; domain < kDnaDomains; ++domain) {
      PivotSums sums = kernels.pivot_sums(sequences[domain], block.count());
      if (domain == 1) sums.pivot += phase_offset;
      moments[domain].join(Moments::of(sums, block.count()));
    }
  }
  RunShape shape{};
  for (int domain = 0; domain < kDnaDomains; ++domain) {
    const Moments& each = moments[domain];
    shape.domains[domain] = {each.mean, {0, each.m2, each.m3, each.m4}};
  }
  return shape;
}

}  // namespace

Result<std::vector<RunExtent>> CpuBackend::extents(const Samples& samples, const Runs& runs) {
  const Kernels& kernels = chosen_kernels();
  auto extents = sum_each_run<RunExtent>(samples, runs, threads_, progress_, SampleReader::Check::elsewhere,
                                         [&](const RunView& view) { return kernels.extent(view.samples, view.count); });
  if (!extents) return extents;
  // A bad sample shows in its run's extent, which saves a pass over the good ones.
  for (std::size_t run = 0; run < extents->size(); ++run) {
    const RunExtent& extent = (*extents)[run];
    const double farthest = std::abs(extent.pivot_re) + std::abs(extent.pivot_im) + extent.reach;
    if (farthest < kLargestSample / 2 && std::isfinite(extent.sum_re + extent.sum_im)) continue;
    if (Status status = check_samples(samples.slice(runs.first(run), runs.length(run))); !status) return status.error();
  }
  return extents;
}

Result<std::vector<RunPowers>> CpuBackend::powers(const Samples& samples, const Runs& runs, const Centring& centring) {
  const Kernels& kernels = chosen_kernels();
  return sum_each_run<RunPowers>(
      samples, runs, threads_, progress_, SampleReader::Check::elsewhere,
      [&](const RunView& view) { return kernels.powers(view.samples, view.count, centring); });
}

Result<std::vector<RunPhase>> CpuBackend::phases(const Samples& samples, const Runs& runs) {
  const Kernels& kernels = chosen_kernels();
  return sum_each_run<RunPhase>(samples, runs, threads_, progress_, SampleReader::Check::values,
                                [&](const RunView& view) { return phase_of_run(kernels, view); });
}

Result<std::vector<RunShape>> CpuBackend::shapes(const Samples& samples, const Runs& runs,
                                                 std::span<const PhaseLine> lines) {
  const Kernels& kernels = chosen_kernels();
  return sum_each_run<RunShape>(
      samples, runs, threads_, progress_, SampleReader::Check::values,
      [&](const RunView& view) { return shape_of_run(kernels, view, lines.empty() ? nullptr : &lines[view.run]); });
}

}  // namespace warpglass::dsp::cpu
