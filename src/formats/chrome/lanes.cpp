#include "formats/chrome/lanes.hpp"

namespace warpglass::formats {
namespace {

// Past the kernel's largest pid.
constexpr std::int64_t kFirstSpare = 5'000'000;
constexpr std::int64_t kLargestId = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t kPidScope = -1;
// Each span tries every lane. Past so many, spans share the last.
constexpr std::size_t kMostLanes = 256;

}  // namespace

Lanes::Lanes(const Catalog& catalog)
    : catalog_(catalog), next_spare_(kFirstSpare), device_pids_(1), lanes_(catalog.tracks.id_limit()) {
  for (const Device& device : catalog.devices) device_pids_.push_back(claim(kPidScope, device.index));
  process_pids_.push_back(claim(kPidScope, kFirstSpare));
  for (const Process& process : catalog.processes) process_pids_.push_back(claim(kPidScope, process.pid));
}

std::int64_t Lanes::claim(std::int64_t scope, std::int64_t wanted) {
  while (wanted < 0 || wanted > kLargestId || !claimed_.emplace(scope, wanted).second) wanted = ++next_spare_;
  return wanted;
}

std::int64_t Lanes::pid_of(ProcessId process, DeviceId device) const {
  return is_set(device) ? device_pids_[index_of(device)] : process_pids_[index_of(process)];
}

Lanes::Lane& Lanes::add_lane(TrackId track, OnNewLane on_new_lane) {
  const Track& row = catalog_.tracks[track];
  std::vector<Lane>& lanes = lanes_[index_of(track)];
  const std::int64_t pid = pid_of(row.process, row.device);
  lanes.push_back({{pid, claim(pid, row.number)}});
  on_new_lane(lanes.back().place, lanes.size() - 1);
  return lanes.back();
}

Place Lanes::first_lane(TrackId track, OnNewLane on_new_lane) {
  std::vector<Lane>& lanes = lanes_[index_of(track)];
  return (lanes.empty() ? add_lane(track, on_new_lane) : lanes.front()).place;
}

Place Lanes::place(const Span& span, OnNewLane on_new_lane) {
  std::vector<Lane>& lanes = lanes_[index_of(span.track)];
  const auto found = std::find_if(lanes.begin(), lanes.end(), [&](Lane& lane) {
    while (!lane.open_ends.empty() && lane.open_ends.back() <= span.start) lane.open_ends.pop_back();
    return lane.open_ends.empty() || lane.open_ends.back() >= span.end();
  });
  if (found == lanes.end() && lanes.size() >= kMostLanes) return lanes.back().place;
  Lane& lane = found == lanes.end() ? add_lane(span.track, on_new_lane) : *found;
  lane.open_ends.push_back(span.end());
  return lane.place;
}

}  // namespace warpglass::formats
