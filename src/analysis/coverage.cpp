#include "analysis/coverage.hpp"

#include <map>
#include <set>

namespace warpglass {
namespace {

std::set<ProcessId> processes_using(const Catalog& catalog, DeviceId device) {
  std::set<ProcessId> processes;
  for (const Track& track : catalog.tracks) {
    if (track.device == device) processes.insert(track.process);
  }
  return processes;
}

}  // namespace

DeviceCoverage device_coverage(const Catalog& catalog, DeviceId device) {
  const std::set<ProcessId> users = processes_using(catalog, device);
  std::map<SourceId, std::vector<TimeRange>> on;
  std::vector<TimeRange> blind;
  for (const Coverage& coverage : catalog.coverage) {
    const Source& source = catalog.sources[coverage.source];
    if (source.kind != SourceKind::trace || (is_set(source.device) && source.device != device)) continue;
    if (is_set(source.process) && !users.contains(source.process)) continue;
    (coverage.state == CoverageState::on ? on[coverage.source] : blind).push_back(coverage.range);
  }

  DeviceCoverage result;
  for (const auto& entry : on) {
    const Intervals windows{entry.second};
    const std::vector<TimeRange>& ranges = windows.ranges();
    if (ranges.empty()) continue;
    result.start = std::min(result.start.value_or(ranges[0].start), ranges[0].start);
    for (std::size_t at = 1; at < ranges.size(); ++at) blind.push_back({ranges[at - 1].end, ranges[at].start});
  }
  result.blind = Intervals{std::move(blind)};
  return result;
}

}  // namespace warpglass
