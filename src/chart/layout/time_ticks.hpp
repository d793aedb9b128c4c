#pragma once

#include "chart/layout/ticks.hpp"

namespace warpglass::chart {

// Microseconds since 1970 on the clock that the labels show.
using Moment = std::int64_t;
inline constexpr Moment kDayMoments = 86'400'000'000;

Moment moment_at(double seconds, Duration utc_offset);
Moment moment_of(const Candle& candle, Duration utc_offset);
std::int64_t day_of(Moment moment);
// "Tue 5 Mar 2024 14:30", as exactly as moments that are `step` apart need.
Label written_moment(Moment moment, Moment step);

// Chooses ticks among places whose times rise, evenly or not. A place counts for the largest unit of the calendar that
// begins between it and the one before, and the largest units are given room first. So ticks follow the zoom, and time
// that has no place, as when a market is closed, needs no special care.
class TimeTicks {
 public:
  void clear() { places_.clear(); }
  // The first one added gets no tick of its own.
  void add(int pixel, Moment moment) { places_.push_back({pixel, moment}); }
  // With `exact`, a label has its place's own time rather than the start of the unit.
  void choose(int spacing, bool exact, std::vector<Tick>& ticks);

 private:
  struct Place {
    int pixel;
    Moment moment;
    int unit = -1;
  };

  int finest_unit(int spacing) const;
  void choose_places(int spacing, int finest);

  std::vector<Place> places_;
  std::vector<Place> candidates_;
  std::vector<Place> chosen_;
};

}  // namespace warpglass::chart
