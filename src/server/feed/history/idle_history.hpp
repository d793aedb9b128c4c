#pragma once

#include "analysis/idle/idle_facts.hpp"
#include "server/feed/history/shelf.hpp"
#include "server/feed/history/zoom.hpp"

namespace warpglass::feed {

// A stretch in which a device was idle, or a bucket of them.
struct IdleRow {
  DeviceId device{};
  Time start;
  Duration duration{};
  double covered_ns = 0;
  std::uint32_t count = 1;
  IdleCause cause{};  // that had the most time
};

// There may be as many idle stretches as kernels, so they get a history of their own, as spans with a track for each
// device and cause.
class IdleGathering {
 public:
  explicit IdleGathering(const Catalog& recorded);

  void add(DeviceId device, IdleCause cause, TimeRange stretch);
  SharedHistory finish();

 private:
  Catalog catalog_;
  Shelf shelf_{SIZE_MAX};
  std::vector<Span> growing_;  // by device
};

// By device, then by time.
Result<std::vector<IdleRow>> zoom_idle(const History& idle, const Window& window);

}  // namespace warpglass::feed
