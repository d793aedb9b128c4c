#pragma once

#include <set>

#include "base/function_ref.hpp"
#include "model/catalog.hpp"
#include "model/timeline.hpp"

namespace warpglass::formats {

// Where an event is drawn.
struct Place {
  std::int64_t pid = 0;
  std::int64_t tid = 0;
};

// Gives processes, devices and tracks the pids and tids of a Chrome trace: their own numbers, unless those clash.
// Viewers drop spans of one tid that overlap without nesting, so a track gets as many lanes as that takes.
class Lanes {
 public:
  using OnNewLane = FunctionRef<void(Place, std::size_t lane)>;

  explicit Lanes(const Catalog& catalog);

  std::int64_t pid_of(ProcessId process, DeviceId device) const;
  // Give each track's spans in order of start.
  Place place(const Span& span, OnNewLane on_new_lane);
  Place first_lane(TrackId track, OnNewLane on_new_lane);

 private:
  struct Lane {
    Place place;
    std::vector<Time> open_ends;
  };

  std::int64_t claim(std::int64_t scope, std::int64_t wanted);
  Lane& add_lane(TrackId track, OnNewLane on_new_lane);

  const Catalog& catalog_;
  std::set<std::pair<std::int64_t, std::int64_t>> claimed_;
  std::int64_t next_spare_;
  std::vector<std::int64_t> device_pids_;
  std::vector<std::int64_t> process_pids_;
  std::vector<std::vector<Lane>> lanes_;
};

}  // namespace warpglass::formats
