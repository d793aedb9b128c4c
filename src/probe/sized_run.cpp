#include "probe/sized_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/near_name.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass::probe {

Result<SizedKernel> sized_kernel_named(std::string_view name) {
  constexpr std::size_t kWidestName = 40;
  std::vector<std::string_view> names;
  for (const SizedKernel& kernel : kSizedKernels) {
    if (kernel.name == name) return kernel;
    names.push_back(kernel.name);
  }
  const std::string shown = shortened(printable(name), kWidestName);
  return Error{fmt::format("there is no probe kernel '{}'", shown), suggestion_for(shown, names)};
}

Status check_size(const SizedKernel& kernel, std::int64_t size) {
  if (size >= 1 && size <= kernel.largest_size) return {};
  return Error{fmt::format("the size for {} must be from 1 to {} {}", kernel.name, format_count(kernel.largest_size),
                           kernel.unit)};
}

Result<SizedRun> run_sized(const Workload& workload, double units) {
  constexpr Duration kShortPiece = std::chrono::milliseconds{15};
  SizedRun run;
  std::int64_t left = std::llround(std::ceil(units / workload.units_per_round));
  for (std::int64_t piece = 1; left > 0 && run.time < kLongestSizedRun;) {
    const std::int64_t rounds = std::min({piece, left, workload.most_rounds});
    const auto time = workload.run(rounds);
    if (!time) return time.error();
    left -= rounds;
    run.units += static_cast<double>(rounds) * workload.units_per_round;
    run.time += *time;
    if (*time < kShortPiece) piece = 2 * rounds;
  }
  run.is_cut_short = left > 0;
  return run;
}

Result<std::string> run_sized(const FoundDevice& device, const SizedKernel& kernel, std::int64_t size) {
  const auto bench = device.open();
  if (!bench) return bench.error();
  const Workloads workloads = (*bench)->prepare(kernel.ceiling);
  if (!workloads) return workloads.error();
  const auto run = run_sized(workloads->front(), static_cast<double>(size) * kernel.units_per_size);
  if (!run) return run.error();
  const std::string_view unit = kCeilings[index_of(kernel.ceiling)].unit;
  const double per_second = run->units / seconds(std::max(run->time, Duration{1}));
  return fmt::format("{} {} in {}: {}{}", format_count(std::llround(run->units / kernel.units_per_size)), kernel.unit,
                     format_duration(run->time), format_si(per_second, unit.empty() ? "/s" : unit),
                     run->is_cut_short ? ", cut short at the limit of time" : "");
}

}  // namespace warpglass::probe
