#include "analysis/caveats.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "base/units.hpp"
#include "model/held_range.hpp"

namespace warpglass {
namespace {

constexpr double kNearlyAllTraced = 0.99;

Caveat missing_graph_work(const GraphLaunches& graphs) {
  return {CaveatKind::incomplete, graphs.without_work,
          fmt::format("The trace is incomplete: it holds no work for {} of {}, so the GPU was busier than it shows.",
                      format_count(graphs.without_work), count_of(graphs.count, "graph launch", "graph launches"))};
}

Caveat overruns(const KernelFacts& kernels) {
  std::int64_t count = 0;
  Duration time{};
  for (const Kernel& kernel : kernels.table) {
    count += kernel.overruns;
    add_saturating(time, kernel.overrun_time);
  }
  return {CaveatKind::overrun, count,
          fmt::format("{} ran far past the start of later kernels of the same stream, which is a fault of the tracer. "
                      "The table of kernels leaves that {} out; the time accounting does not.",
                      count_of(count, "kernel", "kernels"), format_duration(time))};
}

Caveat doubtful_bytes(const std::vector<CopyTotals>& copies) {
  std::int64_t bytes = 0;
  for (const CopyTotals& copy : copies) add_saturating(bytes, copy.doubtful_bytes);
  return {CaveatKind::doubtful_bytes, bytes,
          fmt::format("The bytes copied on the device are doubtful by {}: graph launches hold copies of equal size in "
                      "a row, and CUPTI can report one such copy twice.",
                      format_bytes(bytes))};
}

Caveat early_work(const DeviceTotals& device) {
  return {CaveatKind::early_work, device.early_work,
          fmt::format("{} has {} stamped before tracing began, so its clock may be off. All are counted.",
                      label_of(device), count_of(device.early_work, "operation", "operations"))};
}

Caveat sampled_windows(const DeviceTotals& device, bool was_held) {
  const double traced = device.traced_share();
  if (traced <= 0 || traced > kNearlyAllTraced) return {};
  if (was_held) {
    return {CaveatKind::sampled_windows, std::ssize(device.coverage.blind.ranges()),
            fmt::format("{} was traced for {} of the run. Time at a breakpoint's hold counts as unknown, not as idle.",
                        label_of(device), format_percent(traced))};
  }
  return {CaveatKind::sampled_windows, std::ssize(device.coverage.blind.ranges()),
          fmt::format("{} was traced for {} of the run, and every count and total is of that part. Scaled to the whole "
                      "run, an estimate: {} kernels and {} of work, or more if the program ran faster untraced.",
                      label_of(device), format_percent(traced), format_count(device.scaled_kernels()),
                      format_duration(device.scaled_busy()))};
}

Caveat ranges_left_out(std::int64_t count) {
  return {CaveatKind::limit, count,
          fmt::format("The table of ranges leaves out {}: it holds {} names, nested {} deep.", format_count(count),
                      format_count(RangeFold::kMostNodes), RangeFold::kMostDepth)};
}

}  // namespace

std::vector<Caveat> caveats_of(const Totals& totals, const KernelFacts& kernels) {
  std::vector<Caveat> caveats{missing_graph_work(totals.graph_launches), overruns(kernels),
                              doubtful_bytes(totals.copies), ranges_left_out(totals.ranges_left_out)};
  const bool was_held = std::any_of(totals.ranges.begin(), totals.ranges.end(),
                                    [](const RangeTotals& range) { return range.name == kHeldRange; });
  for (const DeviceTotals& device : totals.devices) {
    caveats.push_back(early_work(device));
    caveats.push_back(sampled_windows(device, was_held));
  }
  std::erase_if(caveats, [](const Caveat& caveat) { return caveat.count == 0; });
  return caveats;
}

}  // namespace warpglass
