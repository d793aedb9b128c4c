#include "base/wall_clock.hpp"

#include <algorithm>
#include <utility>

namespace warpglass {
namespace {

constexpr Duration kSmallestJump = std::chrono::microseconds{200};
constexpr std::size_t kErasKept = 8;
// A device's idea of the wall clock may be a little ahead of the latest observation.
constexpr Duration kMostLead = std::chrono::milliseconds{20};

Duration offset_of(ClockPair pair) { return pair.wall.time_since_epoch() - pair.time.time_since_epoch(); }

}  // namespace

ClockPair read_clocks() {
  // The tightest of three, so that being descheduled between two reads does not look like a jump.
  ClockPair best;
  Duration tightest = Duration::max();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Time before = now();
    const WallTime wall = wall_now();
    const Duration width = now() - before;
    if (width < tightest) {
      tightest = width;
      best = {before + width / 2, wall};
    }
  }
  return best;
}

WallClockBridge::WallClockBridge(ClockPair first) : eras_{{{.end = first.time}, offset_of(first)}} {}

bool WallClockBridge::observe(ClockPair latest) {
  const Time previous = std::exchange(eras_.back().range.end, latest.time);
  if (std::chrono::abs(offset_of(latest) - eras_.back().offset) < kSmallestJump) return false;
  if (eras_.size() == kErasKept) eras_.erase(eras_.begin());
  // The jump fell somewhere between the two observations, so both eras claim that stretch.
  eras_.push_back({{previous, latest.time}, offset_of(latest)});
  return true;
}

Time WallClockBridge::to_time(WallTime stamp) const {
  Time best;
  Duration least_miss = Duration::max();
  for (const Era& era : eras_) {
    const Time time{stamp.time_since_epoch() - era.offset};
    const Time end = era.range.end + (&era == &eras_.back() ? kMostLead : Duration{});
    const Duration miss = std::max({era.range.start - time, time - end, Duration{}});
    if (miss <= least_miss) {
      least_miss = miss;
      best = time;
    }
  }
  return best;
}

}  // namespace warpglass
