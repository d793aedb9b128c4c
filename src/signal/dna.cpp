#include "signal/dna.hpp"

#include <fmt/format.h>

#include <cmath>

#include "signal/checks.hpp"
#include "signal/dispatch.hpp"

namespace warpglass::dsp {
namespace {

// Unwraps the phase across the runs, and fits one line to all of it.
std::vector<PhaseLine> phase_lines(const Runs& runs, std::span<const RunPhase> phases) {
  const auto count = static_cast<double>(runs.samples);
  const auto start_of = [&](std::size_t run) { return static_cast<double>(runs.first(run)) - (count - 1) / 2; };
  std::vector<PhaseLine> lines(phases.size());
  double turns = 0;
  double sum = 0;
  double sum_by_index = 0;
  for (std::size_t run = 0; run < phases.size(); ++run) {
    const auto length = static_cast<double>(runs.length(run));
    const double offset = lines[run].offset = kTurn * turns;
    const double run_sum = phases[run].sum + offset * length;
    sum += run_sum;
    sum_by_index += start_of(run) * run_sum + phases[run].sum_by_index + offset * length * (length - 1) / 2;
    turns += phases[run].turns;
  }
  const double slope = sum_by_index / (count * (count * count - 1) / 12);
  for (std::size_t run = 0; run < lines.size(); ++run) {
    lines[run] = {.offset = lines[run].offset - sum / count - slope * start_of(run), .slope = slope};
  }
  return lines;
}

Moments joined_runs(const Runs& runs, std::span<const RunShape> shapes, int domain, std::size_t first,
                    std::size_t count) {
  Moments all;
  for (std::size_t run = first; run < first + count; ++run) {
    all.join(Moments::of(shapes[run].domains[domain], runs.length(run)));
  }
  return all;
}

void append_features(const Moments& moments, double scale, std::vector<double>& features) {
  constexpr double kLeastVariance = 1e-10;
  const double variance = moments.m2 / moments.count * scale * scale;
  const double per_deviation = scale / std::sqrt(variance + kLeastVariance);
  const double cubed = per_deviation * per_deviation * per_deviation;
  features.insert(features.end(), {variance, moments.m3 / moments.count * cubed,
                                   moments.m4 / moments.count * cubed * per_deviation - 3});
}

}  // namespace

Result<Fingerprint> rf_dna(const Samples& samples, const DnaOptions& options, const Execution& execution) {
  constexpr std::uint64_t kShortestRegion = 4;
  constexpr double kSecondsPerSample = 4e-9;
  const std::size_t regions = options.regions;
  for (const Status& status : {check_range("the number of regions", regions, 1, kMostRegions),
                               check_count(samples, kShortestRegion * regions,
                                           fmt::format("a fingerprint of {} regions", regions), "use fewer regions")}) {
    if (!status) return status.error();
  }

  // The runs cover the tail too, which counts towards the mean amplitude and the line.
  const Runs runs = Runs::of(samples.count(), samples.count() / regions);
  const int stages = options.normalised ? 2 : 1;
  const Cost cost{.core_seconds = stages * kSecondsPerSample * static_cast<double>(samples.count()), .stages = stages};
  std::vector<RunShape> shapes;
  auto ran = run_on_device(samples, execution, cost, [&](Backend& backend) -> Status {
    if (!options.normalised) return keep(backend.shapes(samples, runs, {}), shapes);
    const auto phases = backend.phases(samples, runs);
    if (!phases) return phases.error();
    return keep(backend.shapes(samples, runs, phase_lines(runs, *phases)), shapes);
  });
  if (!ran) return ran.error();

  const double mean_amplitude = options.normalised ? joined_runs(runs, shapes, 0, 0, shapes.size()).mean : 1;
  if (mean_amplitude <= 0) return Error{"the samples are all 0, so their amplitude cannot be normalised"};
  Fingerprint fingerprint{.region_length = runs.region_length, .ran = std::move(*ran)};
  for (int domain = 0; domain < kDnaDomains; ++domain) {
    for (std::size_t region = 0; region < regions; ++region) {
      append_features(joined_runs(runs, shapes, domain, region * runs.per_region(), runs.per_region()),
                      domain == 0 ? 1 / mean_amplitude : 1, fingerprint.features);
    }
  }
  return fingerprint;
}

}  // namespace warpglass::dsp
